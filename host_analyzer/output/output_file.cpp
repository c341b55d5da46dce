#include "host_analyzer/output/output_file.h"

#include <fcntl.h>
#include <fmt/format.h>
#include <fnmatch.h>
#include <sys/sendfile.h>
#include <sys/stat.h>
#include <sys/xattr.h>

#include <algorithm>

#include "host_analyzer/output/console.h"
#include "host_analyzer/output/contents.h"

namespace npusan {
namespace {

namespace fs = std::filesystem;

// Tells a rerun of one command, whose file is out of date, from the next program of a suite.
constexpr const char* kCommandAttribute = "user.npusan.command";
// Tells the FILE.previous that npusan made from the user's own.
constexpr const char* kAsideAttribute = "user.npusan.aside";
constexpr const char* kAsideEnding = ".previous";
constexpr std::string_view kSharingAdvice = "put %p in the name to give each process its own";

// Empty if the file does not say.
std::string commandThatWrote(const fs::path& path) {
  std::string command(2 * sizeof(size_t), '\0');
  command.resize(
      std::max<ssize_t>(getxattr(path.c_str(), kCommandAttribute, command.data(), command.size()), 0));
  return command.find_first_not_of("0123456789abcdef") == command.npos ? command : "";
}

template <class Name>
fs::path firstUnused(Name name) {
  std::error_code absent;
  fs::path path = name("");
  for (int number = 2; exists(symlink_status(path, absent)); ++number)
    path = name(fmt::format("-{}", number));
  return path;
}

}  // namespace

void OutputFile::abandon() {
  try {
    if (kind_ != kDumpKind) withdrawEarlier();
  } catch (const UsageError& error) {
    say("error", error.what());
  }
  if (aside_.empty() || !isRegularFile(aside_)) return;
  say("note", fmt::format("{} was not written; that of an earlier run is kept as {}", destination_.name,
                          aside_.filename().native()));
}

void OutputFile::open() {
  if (replaces()) {
    const Draft trial(destination_);
    return;
  }
  stream_ = FileDescriptor(destination_.way == Destination::Way::Descriptor
                               ? fcntl(destination_.descriptor, F_DUPFD_CLOEXEC, STDERR_FILENO + 1)
                               : ::open(destination_.path.c_str(),
                                        O_WRONLY | O_CREAT | O_APPEND | O_NOCTTY | O_CLOEXEC, DEFFILEMODE));
  if (stream_.get() < 0) failWithErrno("cannot write " + destination_.name);
}

// Such as report.MARK.json, which the same patterns match.
fs::path OutputFile::nameWith(const std::string& mark) const {
  const fs::path& path = destination_.path;
  return fs::path(path).replace_extension().concat("." + mark).concat(path.extension().native());
}

// Another run may have moved it just now.
void OutputFile::moveTo(const fs::path& path) const {
  if (rename(destination_.path.c_str(), path.c_str()) != 0 && errno != ENOENT)
    failWithErrno("cannot replace " + destination_.name);
}

// Those in the file's folder. `rest` is a shell pattern.
std::vector<fs::path> OutputFile::namesLike(const std::string& start, const std::string& rest) const {
  std::vector<fs::path> paths;
  std::error_code unlisted;
  for (fs::directory_iterator entry(destination_.path.parent_path(), unlisted), end; entry != end;
       entry.increment(unlisted)) {
    const std::string& path = entry->path().native();
    if (path.starts_with(start) && fnmatch(rest.c_str(), path.c_str() + start.size(), 0) == 0)
      paths.emplace_back(path);
  }
  return paths;
}

// Where this command's files went when another program had the name.
std::vector<fs::path> OutputFile::markedFiles() const {
  std::string mark = ".";
  for (size_t digit = 0; digit < command_.size(); ++digit) mark += "[0-9a-f]";
  std::vector<fs::path> paths = namesLike(fs::path(destination_.path).replace_extension(), mark + "*");
  std::erase_if(paths, [this](const fs::path& path) {
    return (destination_.path.has_extension() && path.extension() != destination_.path.extension()) ||
           commandThatWrote(path) != command_;
  });
  return paths;
}

std::vector<fs::path> OutputFile::filesSetAside() const {
  std::vector<fs::path> paths = namesLike(destination_.path.native() + kAsideEnding, "*");
  std::erase_if(paths, [](const fs::path& path) {
    std::string name(PATH_MAX, '\0');
    name.resize(std::max<ssize_t>(lgetxattr(path.c_str(), kAsideAttribute, name.data(), name.size()), 0));
    return name != path.filename();
  });
  return paths;
}

void OutputFile::noteEarlier(const std::map<FileId, std::string>& inputs) {
  if (!replaces()) return;
  toWithdraw_ = true;
  // First, as another run may move it among the marked files at any time.
  if (FileDescriptor held(::open(destination_.path.c_str(), O_PATH | O_CLOEXEC));
      !shared_ || commandThatWrote(pathOfDescriptor(held.get())) == command_)
    earlier_.push_back(std::move(held));
  for (const std::vector<fs::path>& paths : {markedFiles(), filesSetAside()}) {
    for (const fs::path& path : paths) {
      if (const std::optional<FileId> id = fileIdOf(path); id && !inputs.contains(*id))
        earlier_.emplace_back(::open(path.c_str(), O_PATH | O_CLOEXEC));
    }
  }
}

bool OutputFile::isEarlier(const fs::path& path) const {
  return isRegularFile(path) &&
         std::ranges::any_of(earlier_, [id = fileIdOf(path)](const FileDescriptor& held) {
           return fileIdOf(pathOfDescriptor(held.get())) == id;
         });
}

void OutputFile::withdrawEarlier() {
  if (!std::exchange(toWithdraw_, false)) return;
  const fs::path& path = destination_.path;
  if (isEarlier(path)) {
    if (shared_) {
      say("note", fmt::format("{} of an earlier run of this command is replaced; {}", destination_.name,
                              kSharingAdvice));
    }
    if (servesAsInput(kind_) || !isOwnReport(path) || unlink(path.c_str()) != 0) setAside();
  } else if (shared_ && isRegularFile(path)) {
    keepOthersFile();
  }
  for (const fs::path& marked : markedFiles()) {
    if (isEarlier(marked)) unlink(marked.c_str());
  }
}

void OutputFile::setAside() {
  deleteEarlier();
  const fs::path aside = firstUnused(
      [this](const std::string& number) { return destination_.path.native() + kAsideEnding + number; });
  moveTo(aside);
  const std::string name = aside.filename();
  setxattr(aside.c_str(), kAsideAttribute, name.data(), name.size(), 0);
  aside_ = aside;
}

void OutputFile::keepOthersFile() {
  const std::string command = commandThatWrote(destination_.path);
  const fs::path kept = firstUnused([&](const std::string& number) {
    return nameWith((command.empty() ? std::to_string(getpid()) : command) + number);
  });
  moveTo(kept);
  say("note", fmt::format("another program has written {}, and its file is kept as {}; {}", destination_.name,
                          kept.filename().native(), kSharingAdvice));
}

void OutputFile::beginDraft() {
  draft_ = std::make_unique<Draft>(destination_);
  // Where the file system has no attributes, every earlier file counts as another program's.
  fsetxattr(draft_->fd(), kCommandAttribute, command_.data(), command_.size(), 0);
}

void OutputFile::write(std::string_view bytes) {
  if (replaces() && !draft_) beginDraft();
  writeAll(replaces() ? draft_->fd() : stream_.get(), bytes, destination_.name);
  size_ += static_cast<off_t>(bytes.size());
}

void OutputFile::publish() {
  if (!replaces()) return;
  withdrawEarlier();
  while (!draft_->publishAs(destination_.path)) keepOthersFile();
  fcntl(draft_->fd(), F_SETFL, O_APPEND);  // so that its size shows if anyone else has written to it
  published_ = true;
}

void OutputFile::restoreEarlier() {
  if (std::exchange(published_, false)) unlink(destination_.path.c_str());
  if (aside_.empty() || rename(aside_.c_str(), destination_.path.c_str()) != 0) return;
  removexattr(destination_.path.c_str(), kAsideAttribute);
  aside_.clear();
}

void OutputFile::deleteEarlier() {
  if (!replaces()) return;
  if (!aside_.empty()) unlink(std::exchange(aside_, {}).c_str());
  for (const fs::path& path : filesSetAside()) {
    if (isEarlier(path)) unlink(path.c_str());
  }
}

// A file that has lost its last name cannot get another, so it is copied.
void OutputFile::republish() {
  struct stat status{};
  fstat(draft_->fd(), &status);
  if (status.st_size != size_)
    throw UsageError(fmt::format("{} was overwritten while the program ran", destination_.name));
  const std::optional<FileId> holder = fileIdOf(destination_.path);
  // A later run that took the name has kept this file under another.
  if (holder == fileIdOf(ownPath()) || (holder && status.st_nlink > 0)) return;
  const std::unique_ptr<Draft> original = std::move(draft_);
  beginDraft();
  for (off_t offset = 0; offset < size_;) {
    if (sendfile(draft_->fd(), original->fd(), &offset, size_ - offset) <= 0)
      failWithErrno("cannot write " + destination_.name);
  }
  if (!holder) return publish();
  fs::path own;
  do {
    own = firstUnused([this](const std::string& number) { return nameWith(command_ + number); });
  } while (!draft_->publishAs(own));
  say("note", fmt::format("another program has written {}, so this run's is {}; {}", destination_.name,
                          own.filename().native(), kSharingAdvice));
}

void OutputFile::commit() {
  if (replaces() && !draft_) beginDraft();
  // A file that was opened for npusan, as by 3<>FILE, may have held more.
  if (destination_.way == Destination::Way::Descriptor && !destination_.isStandardStream() &&
      S_ISREG(destination_.mode) && (fcntl(stream_.get(), F_GETFL) & O_APPEND) == 0 &&
      ftruncate(stream_.get(), lseek(stream_.get(), 0, SEEK_CUR)) != 0)
    failWithErrno("cannot write " + destination_.name);
  // NFS tells of a full disk when a descriptor is closed.
  if (close(dup(replaces() ? draft_->fd() : stream_.get())) != 0)
    failWithErrno("cannot write " + destination_.name);
  if (published_) {
    republish();
  } else {
    publish();
  }
  deleteEarlier();
}

}  // namespace npusan
