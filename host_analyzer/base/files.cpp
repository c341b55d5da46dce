#include "host_analyzer/base/files.h"

#include <fcntl.h>
#include <fmt/format.h>

#include <cerrno>
#include <cstring>
#include <filesystem>
#include <random>

namespace npusan {

void failWithErrno(const std::string& what) {
  throw UsageError(fmt::format("{}: {}", what, std::strerror(errno)));
}

OutputFile::OutputFile(std::string path) : path_(std::move(path)) {
  constexpr mode_t kReadWrite = 0666;
  const std::filesystem::path folder = std::filesystem::absolute(path_).parent_path();
  std::error_code absent;
  const std::filesystem::file_status existing = std::filesystem::symlink_status(path_, absent);
  if (exists(existing) && !is_regular_file(existing)) {
    file_ = FileDescriptor(open(path_.c_str(), O_WRONLY | O_CREAT | O_TRUNC | O_CLOEXEC, kReadWrite));
  } else {
    // Process ids repeat across the containers that share a folder.
    draft_ = folder / fmt::format(".npusan-{:08x}.part", std::random_device()());
    std::filesystem::create_directories(folder, absent);
    file_ = FileDescriptor(open(folder.c_str(), O_WRONLY | O_TMPFILE | O_CLOEXEC, kReadWrite));
    // NFS, for one, has no nameless files.
    if (file_.get() < 0) {
      file_ = FileDescriptor(open(draft_.c_str(), O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, kReadWrite));
      hasDraftName_ = file_.get() >= 0;
    }
  }
  if (file_.get() < 0) failWithErrno("cannot write " + path_);
}

OutputFile::~OutputFile() {
  if (hasDraftName_) unlink(draft_.c_str());
}

std::string OutputFile::ownPath() const { return fmt::format("/proc/self/fd/{}", file_.get()); }

void OutputFile::write(std::string_view bytes) {
  while (!bytes.empty()) {
    const ssize_t written = TEMP_FAILURE_RETRY(::write(file_.get(), bytes.data(), bytes.size()));
    if (written < 0) failWithErrno("cannot write " + path_);
    bytes.remove_prefix(written);
  }
}

void OutputFile::commit() {
  if (!isRegular()) return;
  hasDraftName_ =
      hasDraftName_ || linkat(AT_FDCWD, ownPath().c_str(), AT_FDCWD, draft_.c_str(), AT_SYMLINK_FOLLOW) == 0;
  if (!hasDraftName_ || rename(draft_.c_str(), path_.c_str()) != 0) failWithErrno("cannot write " + path_);
  hasDraftName_ = false;
}

std::string readFile(const std::string& path) {
  const Stream file(std::fopen(path.c_str(), "re"));
  std::string text;
  for (char block[BUFSIZ]; file && std::feof(file.get()) == 0 && std::ferror(file.get()) == 0;)
    text.append(block, std::fread(block, 1, sizeof block, file.get()));
  if (!file || std::ferror(file.get()) != 0) failWithErrno("cannot read " + path);
  return text;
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
