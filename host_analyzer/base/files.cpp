#include "host_analyzer/base/files.h"

#include <fmt/format.h>
#include <sys/stat.h>

#include <cerrno>
#include <cstring>
#include <filesystem>

namespace npusan {

void failWithErrno(const std::string& what) {
  throw UsageError(fmt::format("{}: {}", what, std::strerror(errno)));
}

std::optional<FileId> fileIdOf(const std::string& path) {
  struct stat status{};
  if (stat(path.c_str(), &status) != 0) return std::nullopt;
  return FileId(status.st_dev, status.st_ino);
}

std::string pathOfDescriptor(int fd) { return fmt::format("/proc/self/fd/{}", fd); }

void writeAll(int fd, std::string_view bytes, const std::string& name) {
  while (!bytes.empty()) {
    const ssize_t written = TEMP_FAILURE_RETRY(write(fd, bytes.data(), bytes.size()));
    if (written < 0) failWithErrno("cannot write " + name);
    bytes.remove_prefix(written);
  }
}

std::string readHead(const std::string& path, size_t bytes) {
  const Stream file(isRegularFile(path) ? std::fopen(path.c_str(), "re") : nullptr);
  std::string head(bytes, '\0');
  head.resize(file ? std::fread(head.data(), 1, bytes, file.get()) : 0);
  return head;
}

std::string readFile(const std::string& path) {
  const Stream file(std::fopen(path.c_str(), "re"));
  std::string text;
  for (char block[BUFSIZ]; file && std::feof(file.get()) == 0 && std::ferror(file.get()) == 0;)
    text.append(block, std::fread(block, 1, sizeof block, file.get()));
  if (!file || std::ferror(file.get()) != 0) failWithErrno("cannot read " + path);
  return text;
}

std::string temporaryFolder() {
  const char* folder = std::getenv("TMPDIR");
  return folder != nullptr && *folder != '\0' ? folder : "/tmp";
}

bool isRegularFile(const std::string& path) {
  std::error_code absent;
  return std::filesystem::is_regular_file(path, absent);
}

bool isTerminal(std::FILE* stream) {
  const char* type = std::getenv("TERM");
  return isatty(fileno(stream)) != 0 && (type == nullptr || std::string_view(type) != "dumb");
}

}  // namespace npusan
