#include "driver/toolkit/destination.h"

#include <fmt/format.h>
#include <llvm/ADT/ScopeExit.h>
#include <llvm/ADT/StringExtras.h>
#include <llvm/Support/xxhash.h>
#include <unistd.h>

#include <csignal>
#include <set>

#include "driver/library/library.h"

namespace fs = std::filesystem;

namespace npusan::toolkit {
namespace {

// A line "HASH NAME" for each file that npusan wrote.
using Manifest = std::set<std::string>;

// Empty for what is neither a file nor a link.
std::string manifestLine(const fs::path& folder, const fs::path& name) {
  const fs::path path = folder / name;
  const fs::file_status status = fs::symlink_status(path);
  if (!fs::is_symlink(status) && !fs::is_regular_file(status)) return "";
  const std::string contents =
      fs::is_symlink(status) ? "-> " + fs::read_symlink(path).native() : readFile(path);
  return fmt::format("{:016x} {}", llvm::xxh3_64bits(contents), name.native());
}

Manifest readManifest(const fs::path& folder) {
  Manifest manifest;
  if (!fs::exists(folder / driver::kToolkitManifest)) return manifest;
  const std::string text = readFile(folder / driver::kToolkitManifest);
  for (const llvm::StringRef line : llvm::split(text, '\n')) {
    if (!line.empty()) manifest.insert(line.str());
  }
  return manifest;
}

class Replacement {
 public:
  Replacement(fs::path folder, fs::path draft)
      : folder_(std::move(folder)), draft_(std::move(draft)), earlier_(readManifest(folder_)) {
    plan("");
  }

  // Until the last step the manifest covers both toolkits, so that a run that is killed can be repeated.
  void carryOut() const {
    Manifest both = earlier_;
    both.insert(written_.begin(), written_.end());
    publish(both);
    for (const fs::path& name : displaced_) fs::remove_all(folder_ / name);
    for (const fs::path& name : moves_) fs::rename(draft_ / name, folder_ / name);
    for (const std::string& line : earlier_) {
      if (!written_.contains(line)) removeIfUnchanged(line);
    }
    publish(written_);
  }

 private:
  void plan(const fs::path& subfolder) {
    for (const fs::directory_entry& entry : fs::directory_iterator(draft_ / subfolder)) {
      const fs::path name = subfolder / entry.path().filename();
      const fs::file_status present = fs::symlink_status(folder_ / name);
      const bool isFolder = fs::is_directory(entry.symlink_status());
      if (!fs::exists(present)) {
        planMove(name, isFolder);
      } else if (isFolder && fs::is_directory(present)) {
        plan(name);
      } else {
        planOverwrite(name, isFolder);
      }
    }
  }

  void planMove(const fs::path& name, bool isFolder) {
    if (const fs::path parent = (folder_ / name).parent_path(); access(parent.c_str(), W_OK) != 0)
      throw fs::filesystem_error("cannot write to", parent, {errno, std::generic_category()});
    moves_.push_back(name);
    if (!isFolder) {
      written_.insert(manifestLine(draft_, name));
      return;
    }
    for (const fs::path& file : filesUnder(draft_ / name)) written_.insert(manifestLine(draft_, name / file));
  }

  // A file that is right already keeps its time, so that builds stay up to date, and its owner.
  void planOverwrite(const fs::path& name, bool isFolder) {
    const std::string line = manifestLine(folder_, name);
    const bool isOurs = earlier_.contains(line);
    if (!isFolder && line == manifestLine(draft_, name)) {
      if (isOurs) written_.insert(line);
    } else if (isOurs && !isFolder) {
      planMove(name, false);
    } else if (isOurs || holdsOnlyOurs(name)) {  // a file becomes a folder, or the reverse
      displaced_.push_back(name);
      planMove(name, isFolder);
    } else {
      throw std::runtime_error(fmt::format(
          "'{}' is in the way: npusan did not write it, or it has been changed since. Move it, or choose "
          "another folder",
          (folder_ / name).native()));
    }
  }

  bool holdsOnlyOurs(const fs::path& name) const {
    return !earlier_.empty() && fs::is_directory(fs::symlink_status(folder_ / name)) &&
           llvm::all_of(filesUnder(folder_ / name), [&](const fs::path& file) {
             return earlier_.contains(manifestLine(folder_, name / file));
           });
  }

  void removeIfUnchanged(const std::string& line) const {
    const fs::path name = line.substr(line.find(' ') + 1);
    const fs::path parent = (folder_ / name).parent_path();
    std::error_code gone;
    const bool isInside = fs::canonical(parent, gone) == parent && liesIn(parent, folder_);
    if (isInside && manifestLine(folder_, name) == line) fs::remove(folder_ / name);
  }

  void publish(const Manifest& manifest) const {
    writeFile(draft_ / driver::kToolkitManifest, llvm::join(manifest, "\n") + "\n");
    fs::rename(draft_ / driver::kToolkitManifest, folder_ / driver::kToolkitManifest);
  }

  fs::path folder_;
  fs::path draft_;
  Manifest earlier_;
  Manifest written_;
  std::vector<fs::path> displaced_;
  std::vector<fs::path> moves_;
};

// An interruption takes effect when the result is destroyed.
auto deferInterruptions() {
  sigset_t deferred;
  sigset_t before;
  sigemptyset(&deferred);
  for (const int signal : {SIGINT, SIGTERM, SIGHUP}) sigaddset(&deferred, signal);
  sigprocmask(SIG_BLOCK, &deferred, &before);
  return llvm::make_scope_exit([before] { sigprocmask(SIG_SETMASK, &before, nullptr); });
}

}  // namespace

void replaceToolkit(const fs::path& folder, const std::function<void(const Tree&)>& fill) {
  const bool isNew = fs::create_directories(folder);
  const FolderLock lock(folder);
  const auto deferral = deferInterruptions();
  // Inside the folder, which may be a mount point or the only one that the user can write to.
  const fs::path draft = folder / fmt::format("{}.draft", driver::kToolkitManifest);
  const auto tidy = llvm::make_scope_exit([&] {
    std::error_code ignored;
    fs::remove_all(draft, ignored);
    if (isNew) fs::remove(folder, ignored);  // only if it is still empty
  });
  fs::remove_all(draft);
  fs::create_directory(draft);
  fill(Tree(draft));
  Replacement(folder, draft).carryOut();
}

}  // namespace npusan::toolkit
