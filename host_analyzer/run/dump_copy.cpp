#include "host_analyzer/run/dump_copy.h"

#include <fcntl.h>

#include "host_analyzer/output/console.h"

namespace npusan {

DumpCopy::DumpCopy(OutputFile* dump, bool readAgain) : dump_(dump) {
  if (readAgain && (dump_ == nullptr || !dump_->replaces())) {
    std::string name = temporaryFolder() + "/npusan-XXXXXX";
    scratch_.reset(fdopen(mkostemp(name.data(), O_CLOEXEC), "w"));
    if (!scratch_) failWithErrno("cannot make a temporary file for the records");
    unlink(name.c_str());
  }
  append(dumpHeader());
  if (dump_ != nullptr) dump_->publish();
}

DumpCopy::~DumpCopy() {
  if (dump_ != nullptr && !started_) dump_->restoreEarlier();
}

void DumpCopy::noteStart() {
  started_ = true;
  if (dump_ != nullptr) dump_->deleteEarlier();
}

void DumpCopy::append(std::string_view bytes) {
  if (scratch_) writeAll(fileno(scratch_.get()), bytes, "the temporary file for the records");
  if (dump_ != nullptr) dump_->write(bytes);
}

template <class Step>
void DumpCopy::attempt(Step step) {
  if (failure_) return;
  try {
    step();
  } catch (const UsageError& error) {
    say("warning", std::string(error.what()) + "; the check goes on without it");
    failure_ = std::current_exception();
  }
}

void DumpCopy::write(const Chunk& chunk) {
  attempt([&] { append(chunk.bytes); });
}

void DumpCopy::finish() {
  if (dump_ != nullptr) attempt([this] { dump_->commit(); });
}

void DumpCopy::throwIfFailed() const {
  if (failure_) std::rethrow_exception(failure_);
}

std::string DumpCopy::pathToRead() const {
  if (scratch_) return pathOfDescriptor(fileno(scratch_.get()));
  return dump_ != nullptr && dump_->replaces() ? dump_->ownPath() : "";
}

}  // namespace npusan
