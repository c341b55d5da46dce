#include "host_analyzer/output/destination.h"

#include <sys/stat.h>

#include <cerrno>
#include <charconv>

namespace npusan {
namespace {

namespace fs = std::filesystem;

// Stops at a link to one of this process's descriptors, which stands for more than its file.
fs::path followLinks(fs::path path, const fs::path& descriptors) {
  constexpr int kMaxLinks = 40;
  std::error_code absent;
  for (int links = 0; links < kMaxLinks; ++links) {
    const fs::path folder = fs::weakly_canonical(path.parent_path(), absent);
    if (!absent) path = folder / path.filename();
    if (folder == descriptors || !fs::is_symlink(path, absent)) break;
    path = folder / fs::read_symlink(path, absent);
  }
  return path;
}

}  // namespace

Destination::Destination(std::string given) : name(std::move(given)) {
  if (name.empty()) throw UsageError("the name of an output is empty");
  const fs::path start = fs::absolute(name == "-" ? pathOfDescriptor(STDOUT_FILENO) : name);
  const fs::path descriptors = fs::canonical("/proc/self/fd");
  path = followLinks(start, descriptors);
  if (path.parent_path() == descriptors) {
    const std::string number = path.filename();
    std::from_chars(number.data(), number.data() + number.size(), descriptor);
    way = Way::Descriptor;
    if (isStandardStream()) name = descriptor == STDOUT_FILENO ? "standard output" : "standard error";
  }

  struct stat status{};
  // The first says whether the links may be followed. The second finds absent/../FILE.
  if (stat(start.c_str(), &status) == 0 || (errno == ENOENT && stat(path.c_str(), &status) == 0)) {
    id = FileId(status.st_dev, status.st_ino);
    mode = status.st_mode;
    owner = status.st_uid;
    group = status.st_gid;
  } else if (errno != ENOENT || way == Way::Descriptor) {
    failWithErrno("cannot write " + name);
  }
  const fs::path last = path.filename();
  if (S_ISDIR(mode) || last.empty() || last == "." || last == "..")
    throw UsageError("cannot write " + name + ": Is a directory");
  if (way == Way::Replace && id && !S_ISREG(mode)) {
    way = Way::InPlace;
    path = start;
  }
}

}  // namespace npusan
