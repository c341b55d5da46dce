#include "host_analyzer/run/dump_copy.h"

#include <fmt/format.h>

#include "host_analyzer/base/words.h"

namespace npusan {

DumpCopy::DumpCopy(const std::string& path, bool readAgain) {
  if (!path.empty()) files_.emplace_back(path);
  if (readAgain && (files_.empty() || !files_.front().isRegular())) {
    const Stream scratch(std::tmpfile());
    if (!scratch) failWithErrno("cannot make a temporary file for the records");
    files_.emplace_back(fmt::format("/proc/self/fd/{}", fileno(scratch.get())));
  }
  for (OutputFile& file : files_) {
    file.write(dumpHeader());
    file.commit();
  }
}

void DumpCopy::write(const Chunk& chunk) {
  if (failure_) return;
  try {
    for (OutputFile& file : files_) file.write(chunk.bytes);
  } catch (const UsageError& error) {
    fmt::print(stderr, "npusan: warning: {}; the check goes on without it\n", printable(error.what()));
    failure_ = std::current_exception();
  }
}

void DumpCopy::throwIfFailed() const {
  if (failure_) std::rethrow_exception(failure_);
}

}  // namespace npusan
