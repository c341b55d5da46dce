#include "host_analyzer/run/kept_input.h"

#include <fcntl.h>
#include <poll.h>
#include <sys/stat.h>

#include <array>
#include <climits>
#include <csignal>

namespace npusan {
namespace {

struct PipeEnds {
  PipeEnds() {
    std::array<int, 2> ends{};
    if (pipe2(ends.data(), O_CLOEXEC) != 0) failWithErrno("cannot keep standard input for --confirm");
    out = FileDescriptor(ends[0]);
    in = FileDescriptor(ends[1]);
  }

  FileDescriptor out;
  FileDescriptor in;
};

FileDescriptor duplicate(int fd) { return FileDescriptor(fcntl(fd, F_DUPFD_CLOEXEC, STDERR_FILENO + 1)); }

// False if it is told to stop first.
bool await(int fd, short event, int stop) {
  std::array<pollfd, 2> watched = {{{fd, event, 0}, {stop, POLLIN, 0}}};
  return TEMP_FAILURE_RETRY(poll(watched.data(), watched.size(), -1)) > 0 && watched[1].revents == 0;
}

// A pipe that has room takes PIPE_BUF bytes at once.
void copyInput(int from, int to, int kept, int stop) {
  std::array<char, PIPE_BUF> bytes;
  while (await(to, POLLOUT, stop) && await(from, POLLIN, stop)) {
    const ssize_t size = read(from, bytes.data(), bytes.size());
    if (size <= 0 || write(to, bytes.data(), size) != size) return;
    std::ignore = write(kept, bytes.data(), size);  // a full disk must not disturb the first run
  }
}

}  // namespace

KeptInput::KeptInput() {
  struct stat input{};
  fstat(STDIN_FILENO, &input);
  if (!S_ISFIFO(input.st_mode) && !S_ISSOCK(input.st_mode)) {
    start_ = lseek(STDIN_FILENO, 0, SEEK_CUR);
    kept_ = start_ >= 0 ? duplicate(STDIN_FILENO) : FileDescriptor(open("/dev/null", O_RDONLY | O_CLOEXEC));
    return;
  }
  const Stream file(std::tmpfile());
  if (!file) failWithErrno("cannot keep standard input for --confirm");
  kept_ = duplicate(fileno(file.get()));
  FileDescriptor source = duplicate(STDIN_FILENO);
  PipeEnds feed;
  PipeEnds stop;
  dup2(feed.out.get(), STDIN_FILENO);
  stop_ = std::move(stop.in);

  // Signals are for the main thread.
  sigset_t all;
  sigset_t original;
  sigfillset(&all);
  pthread_sigmask(SIG_BLOCK, &all, &original);
  copier_ = std::thread([source = std::move(source), to = std::move(feed.in), stop = std::move(stop.out),
                         kept = kept_.get()] { copyInput(source.get(), to.get(), kept, stop.get()); });
  pthread_sigmask(SIG_SETMASK, &original, nullptr);
}

void KeptInput::stopCopying() {
  stop_ = FileDescriptor();
  if (copier_.joinable()) copier_.join();
}

void KeptInput::rewind() {
  stopCopying();
  lseek(kept_.get(), start_, SEEK_SET);
  dup2(kept_.get(), STDIN_FILENO);
}

}  // namespace npusan
