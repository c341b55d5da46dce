#include "host_analyzer/cli/files.h"

#include <fcntl.h>
#include <fmt/format.h>

#include <cerrno>
#include <cstring>
#include <filesystem>
#include <random>
#include <set>

#include "recorder/messages.h"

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

std::vector<std::string> findDumps(const std::vector<std::string>& paths) {
  namespace fs = std::filesystem;
  std::vector<std::string> dumps;
  std::set<fs::path> seen;
  std::error_code absent;
  for (const std::string& path : paths) {
    std::set<fs::path> files = {path};
    if (fs::is_directory(path, absent)) {
      files.clear();
      for (const fs::directory_entry& entry : fs::recursive_directory_iterator(path)) {
        if (entry.path().extension() == ".npurec" && !entry.is_directory()) files.insert(entry);
      }
      // A shard that left nothing behind must not pass as clean.
      if (files.empty()) throw UsageError("there is no *.npurec file under " + path);
    }
    for (const fs::path& file : files) {
      // A pipe has no path of its own, and neither has an open file that was deleted.
      const fs::path real = fs::canonical(file, absent);
      if (absent || !isRegularFile(file) || seen.insert(real).second) dumps.push_back(file);
    }
  }
  return dumps;
}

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
    if (chunks_.fill(file_.get())) {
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
