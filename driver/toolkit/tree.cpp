#include "driver/toolkit/tree.h"

#include <fcntl.h>
#include <llvm/Support/MemoryBuffer.h>
#include <llvm/Support/raw_ostream.h>
#include <sys/file.h>
#include <unistd.h>

#include <algorithm>

namespace fs = std::filesystem;

namespace npusan::toolkit {

bool Tree::claim(const Path& name) const {
  Path folder = root_;
  for (const Path& step : name.parent_path()) {
    folder /= step;
    // A link may lead out of the tree.
    const fs::file_status status = fs::symlink_status(folder);
    if (fs::exists(status) ? !fs::is_directory(status) : !fs::create_directory(folder)) return false;
  }
  return !fs::exists(fs::symlink_status(root_ / name));
}

void Tree::addFolder(const Path& name) const {
  if (claim(name)) fs::create_directory(root_ / name);
}

void Tree::write(const Path& name, std::string_view text) const {
  if (claim(name)) writeFile(root_ / name, text);
}

void Tree::link(const Path& name, const Path& target) const {
  if (!claim(name)) return;
  const Path from = (root_ / name).parent_path();
  fs::create_symlink(target.is_absolute() ? target : (root_ / target).lexically_relative(from), root_ / name);
}

void Tree::linkEach(const Path& name, const Path& folder) const {
  for (const Path& file : filesUnder(root_ / folder)) link(name / file, folder / file);
}

void Tree::copy(const Path& name, const Path& source, const Path& part) const {
  for (const Path& file : filesUnder(source / part)) {
    const Path original = source / part / file;
    const Path copied = name / part / file;
    if (fs::is_symlink(original) && fs::exists(original) && liesIn(fs::canonical(original), source / part)) {
      link(copied, name / fs::canonical(original).lexically_relative(source));
    } else if (fs::is_regular_file(original) && claim(copied)) {
      writeFile(root_ / copied, readFile(original));  // fs::copy_file hides why it fails
      fs::permissions(root_ / copied, fs::status(original).permissions());
    }
  }
}

std::vector<fs::path> filesUnder(const fs::path& folder) {
  std::vector<fs::path> files;
  if (!fs::is_directory(folder)) return files;
  for (const fs::directory_entry& entry : fs::recursive_directory_iterator(folder)) {
    if (entry.is_symlink() || !entry.is_directory()) files.push_back(entry.path().lexically_relative(folder));
  }
  return files;
}

bool liesIn(const fs::path& path, const fs::path& folder) {
  const fs::path relative = path.lexically_relative(folder);
  return !relative.empty() && *relative.begin() != "..";
}

std::string readFile(const fs::path& path) {
  const auto buffer = llvm::MemoryBuffer::getFile(path.native());
  if (!buffer) throw fs::filesystem_error("cannot read", path, buffer.getError());
  return (*buffer)->getBuffer().str();
}

void writeFile(const fs::path& path, std::string_view text) {
  std::error_code error;
  llvm::raw_fd_ostream out(path.native(), error);
  if (!error) {
    out << text;
    out.close();
    error = out.error();
    out.clear_error();
  }
  if (error) throw fs::filesystem_error("cannot write", path, error);
}

FolderLock::FolderLock(const fs::path& folder)
    : descriptor_(open(folder.c_str(), O_RDONLY | O_DIRECTORY | O_CLOEXEC)) {
  if (descriptor_ < 0 || flock(descriptor_, LOCK_EX) != 0)
    throw fs::filesystem_error("cannot lock", folder, {errno, std::generic_category()});
}

FolderLock::~FolderLock() { close(descriptor_); }

}  // namespace npusan::toolkit
