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

}  // namespace npusan
