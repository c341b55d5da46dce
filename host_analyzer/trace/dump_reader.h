// Cuts a dump into chunks.
#pragma once

#include "host_analyzer/base/files.h"
#include "recorder/dump/chunk.h"

namespace npusan {

// Reads a dump as far as it is whole.
class DumpReader {
 public:
  explicit DumpReader(std::string path);

  // Passes the next few chunks to `consume`, which may throw MalformedData. False once it has ended.
  bool readSome(const std::function<void(const Chunk&)>& consume);
  // What has been read turns out to make no sense.
  void stopAtDamage(std::string_view cause);
  void stop(std::optional<std::string> reason);

  bool ended() const { return file_.get() < 0; }
  const std::optional<std::string>& damage() const { return damage_; }

 private:
  std::string path_;
  FileDescriptor file_;
  ChunkReader chunks_;
  u64 offset_ = kDumpHeaderBytes;
  bool atRunEnd_ = false;
  std::optional<std::string> damage_;
};

// Passes each chunk of a dump to `consume`. Returns the damage, if any.
std::optional<std::string> readDump(const std::string& path,
                                    const std::function<void(const Chunk&)>& consume);

}  // namespace npusan
