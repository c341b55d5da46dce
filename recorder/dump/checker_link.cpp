#include "recorder/dump/checker_link.h"

#include <fcntl.h>
#include <fmt/format.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <unistd.h>

#include <cerrno>
#include <fstream>
#include <sstream>
#include <utility>

#include "recorder/dump/messages.h"

namespace npusan {
namespace {

struct Lineage {
  std::string name;  // empty if it cannot be read
  pid_t parent = 0;
};

Lineage lineageOf(pid_t process) {
  std::string line;
  std::getline(std::ifstream(fmt::format("/proc/{}/stat", process)), line, '\0');
  const size_t start = line.find('(') + 1;
  const size_t end = line.rfind(')');
  if (end == line.npos) return {};
  Lineage lineage{line.substr(start, end - start)};
  char state = 0;
  std::istringstream(line.substr(end + 1)) >> state >> lineage.parent;
  return lineage;
}

// The socket never takes the number of a closed standard stream, which the program would print into.
int connectTo(const sockaddr_un& address) {
  int link = socket(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0);
  if (link >= 0 && link <= STDERR_FILENO)
    close(std::exchange(link, fcntl(link, F_DUPFD_CLOEXEC, STDERR_FILENO + 1)));
  if (link >= 0 &&
      TEMP_FAILURE_RETRY(connect(link, reinterpret_cast<const sockaddr*>(&address), sizeof address)) != 0)
    close(std::exchange(link, -1));
  return link;
}

// Anyone can bind an abstract name, so the listener has to be the analyzer itself.
int knockAt(pid_t analyzer, std::string& settings) {
  int link = connectTo(doorOf(analyzer));
  ucred peer{};
  socklen_t size = sizeof peer;
  if (link < 0) return link;
  if (getsockopt(link, SOL_SOCKET, SO_PEERCRED, &peer, &size) == 0 && peer.pid == analyzer) {
    char block[BUFSIZ];
    for (ssize_t got = 0; (got = TEMP_FAILURE_RETRY(read(link, block, sizeof block))) > 0;)
      settings.append(block, got);
  }
  if (settings.empty()) close(std::exchange(link, -1));
  return link;
}

int enterByDoor(std::string& settings) {
  std::vector<pid_t> candidates = ancestorsOf(getpid());
  // /proc may hide the ancestors, and cannot be read with no descriptor to spare.
  const char* named = std::getenv(environment::kAnalyzer);
  const auto analyzer = static_cast<pid_t>(named != nullptr ? std::strtol(named, nullptr, 10) : 0);
  if (analyzer > 0) candidates.push_back(analyzer);
  for (const pid_t candidate : candidates) {
    if (const int link = knockAt(candidate, settings); link >= 0) return link;
  }
  const int cause = errno;
  for (const pid_t candidate : candidates) {
    const std::string name = lineageOf(candidate).name;
    if (name == kAnalyzerName || (name.empty() && candidate == analyzer))
      sigqueue(candidate, kAlarmSignal, {.sival_int = kAlarmValue});
  }
  errno = cause;
  return -1;
}

}  // namespace

sockaddr_un socketAddress(std::string_view path) {
  sockaddr_un address{.sun_family = AF_UNIX, .sun_path = {}};
  path.copy(address.sun_path, sizeof address.sun_path - 1);
  return address;
}

// Containers may share the network, and so these names, while their process ids repeat.
sockaddr_un doorOf(pid_t analyzer) {
  struct stat space{};
  stat("/proc/self/ns/pid", &space);
  return socketAddress(fmt::format("{}npusan-run-{}-{}", '\0', space.st_ino, analyzer));
}

std::vector<pid_t> ancestorsOf(pid_t process) {
  std::vector<pid_t> ancestors;
  while ((process = lineageOf(process).parent) > 0) ancestors.push_back(process);
  return ancestors;
}

bool findChecker() {
  const char* path = std::getenv(environment::kSocket);
  if (path != nullptr && faccessat(AT_FDCWD, path, W_OK, AT_EACCESS) == 0) return true;
  std::string settings;
  const int link = enterByDoor(settings);
  if (link < 0) return false;
  close(link);
  std::istringstream entries(settings);
  for (std::string name, value; std::getline(entries, name, '=') && std::getline(entries, value, '\0');)
    setenv(name.c_str(), value.c_str(), 0);
  return true;
}

int connectToChecker() {
  const char* path = std::getenv(environment::kSocket);
  const int link = path != nullptr && *path != '\0' ? connectTo(socketAddress(path)) : -1;
  std::string settings;
  return link >= 0 ? link : enterByDoor(settings);
}

}  // namespace npusan
