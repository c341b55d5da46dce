#include "host_analyzer/output/console.h"

#include <fcntl.h>

#include "host_analyzer/base/files.h"
#include "host_analyzer/base/words.h"

namespace npusan {

void occupyStandardDescriptors() {
  for (const int fd : {STDIN_FILENO, STDOUT_FILENO, STDERR_FILENO}) {
    // A new descriptor has the lowest free number.
    if (fcntl(fd, F_GETFD) < 0 && open("/dev/null", O_RDONLY) < 0) failWithErrno("cannot open /dev/null");
  }
}

bool takesNoWrites(int fd) {
  const int flags = fcntl(fd, F_GETFL);
  return flags < 0 || (flags & O_ACCMODE) == O_RDONLY;
}

void say(std::string_view text) { std::fwrite(text.data(), 1, text.size(), stderr); }

void say(std::string_view label, std::string_view text) {
  say(fmt::format("npusan: {}: {}\n", label, printable(text)));
}

void requireConsoleWritten() {
  if (std::fflush(stdout) != 0) failWithErrno("cannot write standard output");
  if (std::ferror(stdout) != 0) throw UsageError("cannot write standard output");
  if (std::ferror(stderr) != 0 && !takesNoWrites(STDERR_FILENO))
    throw UsageError("cannot write standard error");
}

}  // namespace npusan
