// Files as the commands use them. Failures throw UsageError, whose text names the file and the cause.
#pragma once

#include <unistd.h>

#include <cstdio>
#include <functional>
#include <memory>
#include <optional>
#include <stdexcept>
#include <string>
#include <utility>
#include <vector>

#include "recorder/chunk.h"

namespace npusan {

// Bad usage or unreadable input.
class UsageError : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

// Throws with the text of errno after `what`.
[[noreturn]] void failWithErrno(const std::string& what);

class FileDescriptor {
 public:
  explicit FileDescriptor(int fd = -1) : fd_(fd) {}
  FileDescriptor(FileDescriptor&& other) noexcept : fd_(std::exchange(other.fd_, -1)) {}
  FileDescriptor& operator=(FileDescriptor&& other) noexcept { return std::swap(fd_, other.fd_), *this; }
  ~FileDescriptor() {
    if (fd_ >= 0) close(fd_);
  }

  int get() const { return fd_; }

 private:
  int fd_;
};

struct CloseStream {
  void operator()(std::FILE* stream) const { std::fclose(stream); }
};
using Stream = std::unique_ptr<std::FILE, CloseStream>;

// A file that has no name until commit(), so that it appears whole or not at all. Its folder is made
// if need be. A device, a pipe or a link is written in place.
class OutputFile {
 public:
  explicit OutputFile(std::string path);
  OutputFile(const OutputFile&) = delete;
  OutputFile& operator=(const OutputFile&) = delete;
  ~OutputFile();

  bool isRegular() const { return !draft_.empty(); }
  // Reaches what was written here, even if another run has replaced the file since.
  std::string ownPath() const;
  void write(std::string_view bytes);
  // Writing may go on afterwards.
  void commit();

 private:
  std::string path_;
  std::string draft_;  // the name that it has just before its own; empty if it is written in place
  bool hasDraftName_ = false;
  FileDescriptor file_;
};

std::string readFile(const std::string& path);
bool isRegularFile(const std::string& path);
// One that understands escape sequences.
bool isTerminal(std::FILE* stream);

// The files among `paths`, and the *.npurec under the folders among them, each once.
std::vector<std::string> findDumps(const std::vector<std::string>& paths);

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
