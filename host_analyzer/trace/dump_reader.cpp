#include "host_analyzer/trace/dump_reader.h"

#include <fcntl.h>
#include <fmt/format.h>

#include "recorder/dump/messages.h"

namespace npusan {

DumpReader::DumpReader(std::string path)
    : path_(std::move(path)), file_(open(path_.c_str(), O_RDONLY | O_CLOEXEC)) {
  std::string header(kDumpHeaderBytes, '\0');
  size_t size = 0;
  // A pipe may deliver it in pieces.
  for (ssize_t got = 1; got > 0 && size < header.size(); size += got) {
    got = file_.get() < 0 ? -1 : read(file_.get(), &header[size], header.size() - size);
    if (got < 0) failWithErrno("cannot read " + path_);
  }
  header.resize(size);
  try {
    checkDumpHeader(header);
  } catch (const MalformedData& error) {
    throw UsageError(fmt::format("{}: {}", path_, error.what()));
  }
}

bool DumpReader::readSome(const std::function<void(const Chunk&)>& consume) {
  if (ended()) return false;
  try {
    if (chunks_.fill(file_.get()) > 0) {
      while (const std::optional<Chunk> chunk = chunks_.next()) {
        consume(*chunk);
        offset_ += chunk->bytes.size();
        atRunEnd_ = chunk->tag == RunEnd::kTag;
      }
      return true;
    }
    const bool whole = atRunEnd_ && !chunks_.insideChunk();
    stop(whole ? std::nullopt
               : std::optional(
                     fmt::format("{} is truncated; only its first {} bytes were read", path_, offset_)));
  } catch (const MalformedData& error) {
    stopAtDamage(error.what());
  }
  return true;
}

void DumpReader::stopAtDamage(std::string_view cause) {
  stop(fmt::format("{} is damaged at byte {} ({}); only what comes before was read", path_, offset_, cause));
}

void DumpReader::stop(std::optional<std::string> reason) {
  if (!damage_) damage_ = std::move(reason);
  file_ = FileDescriptor();
  chunks_ = {};
}

std::optional<std::string> readDump(const std::string& path,
                                    const std::function<void(const Chunk&)>& consume) {
  DumpReader reader(path);
  while (reader.readSome(consume)) {
  }
  return reader.damage();
}

}  // namespace npusan
