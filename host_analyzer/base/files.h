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

// What all the names of one file share.
using FileId = std::pair<dev_t, ino_t>;

// Nothing if there is no such file. Links are followed.
std::optional<FileId> fileIdOf(const std::string& path);
// A name for an open file, even if it has no other.
std::string pathOfDescriptor(int fd);

// `name` is for the error.
void writeAll(int fd, std::string_view bytes, const std::string& name);
// Up to `bytes` from the start of a regular file. Empty for anything else, and if it cannot be read.
std::string readHead(const std::string& path, size_t bytes);
std::string readFile(const std::string& path);
// $TMPDIR, or else /tmp.
std::string temporaryFolder();
bool isRegularFile(const std::string& path);
// One that understands escape sequences.
bool isTerminal(std::FILE* stream);

}  // namespace npusan
