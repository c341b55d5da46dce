#include "runtime/ipc/shared_file.h"

#include <fcntl.h>
#include <fmt/format.h>
#include <sys/mman.h>
#include <sys/socket.h>
#include <sys/un.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <atomic>
#include <cinttypes>
#include <cstring>
#include <filesystem>
#include <map>
#include <random>

namespace npusan::model {

struct alignas(4096) SharedFile::Header {
  u64 identity;
  u64 bytes;
  std::array<std::atomic<pid_t>, 1000> holders;
};

namespace {

// By tag. Guarded by the process's lock.
std::map<u64, std::weak_ptr<SharedFile>>& openFiles() {
  static auto& files = *new std::map<u64, std::weak_ptr<SharedFile>>;  // outlives the program's destructors
  return files;
}

u64 randomNumber() {
  std::random_device source;
  return std::uniform_int_distribution<u64>(1)(source);
}

std::string fileName(u64 tag) { return fmt::format("npusan-{}-{:016x}", getuid(), tag); }

// Running on without the data would give wrong results.
template <class Byte, class Transfer>
void transferAll(std::span<Byte> data, u64 offset, Transfer transfer) {
  while (!data.empty()) {
    const ssize_t done = TEMP_FAILURE_RETRY(transfer(data.data(), data.size(), static_cast<off_t>(offset)));
    if (done <= 0) {
      fmt::print(stderr, "npusan: cannot pass data between ranks: {}\n", std::strerror(errno));
      std::abort();
    }
    data = data.subspan(done);
    offset += done;
  }
}

}  // namespace

std::shared_ptr<SharedFile> SharedFile::create(u64 bytes) { return create(bytes, randomNumber()); }

std::shared_ptr<SharedFile> SharedFile::create(u64 bytes, u64 tag) {
  const int fd = memfd_create(fileName(tag).c_str(), MFD_CLOEXEC);
  const std::array<u64, 2> start = {randomNumber(), bytes};
  const bool made = fd >= 0 && pwrite(fd, &start, sizeof start, 0) == sizeof start &&
                    ftruncate(fd, static_cast<off_t>(sizeof(Header) + bytes)) == 0;
  if (!made && fd >= 0) close(fd);
  return made ? map(fd, tag, bytes) : nullptr;
}

std::shared_ptr<SharedFile> SharedFile::map(int fd, u64 tag, u64 bytes) {
  void* mapping = mmap(nullptr, sizeof(Header) + bytes, PROT_READ | PROT_WRITE, MAP_SHARED, fd, 0);
  if (mapping == MAP_FAILED) return close(fd), nullptr;
  std::shared_ptr<SharedFile> file(new SharedFile(fd, tag, static_cast<Header*>(mapping)));
  openFiles()[tag] = file;
  file->enrol();
  return file;
}

std::shared_ptr<SharedFile> SharedFile::open(pid_t holder, u64 tag) {
  if (const auto held = openFiles().find(tag); held != openFiles().end()) {
    std::shared_ptr<SharedFile> file = held->second.lock();
    file->enrol();  // it may have been inherited
    return file;
  }
  const std::string target = fmt::format("/memfd:{} (deleted)", fileName(tag));
  std::error_code error;
  for (std::filesystem::directory_iterator link(fmt::format("/proc/{}/fd", holder), error), end; link != end;
       link.increment(error)) {
    if (read_symlink(link->path(), error) != target) continue;
    const int fd = ::open(link->path().c_str(), O_RDWR | O_CLOEXEC);
    std::array<u64, 2> start{};
    if (fd < 0 || pread(fd, &start, sizeof start, 0) != sizeof start) return nullptr;
    return map(fd, tag, start[1]);
  }
  return nullptr;
}

// Whoever binds the name first holds the file, and a connection tells the others who that is.
std::shared_ptr<SharedFile> SharedFile::meet(std::string_view name, u64 bytes) {
  const u64 tag = std::hash<std::string_view>()(name);
  if (openFiles().contains(tag)) return open(getpid(), tag);
  sockaddr_un address{.sun_family = AF_UNIX, .sun_path = {}};
  fileName(tag).copy(address.sun_path + 1, sizeof address.sun_path - 1);
  const auto* abstractName = reinterpret_cast<const sockaddr*>(&address);
  const int point = socket(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0);
  std::shared_ptr<SharedFile> file;
  constexpr int kAttempts = 1000;  // the holder may be between bind and listen
  for (int attempt = 0; attempt < kAttempts && !file; ++attempt) {
    if (bind(point, abstractName, sizeof address) == 0) {
      file = create(bytes, tag);
      if (!file || listen(point, SOMAXCONN) != 0) break;
      file->meetingPoint_ = point;
      file->public_ = true;
      return file;
    }
    if (connect(point, abstractName, sizeof address) != 0) {
      usleep(1000);
      continue;
    }
    ucred holder{};
    socklen_t size = sizeof holder;
    getsockopt(point, SOL_SOCKET, SO_PEERCRED, &holder, &size);
    if (holder.uid == getuid()) file = open(holder.pid, tag);
    if (!file) break;
    file->public_ = true;
  }
  close(point);
  return file;
}

std::string SharedFile::key(u64 number) {
  public_ = true;
  return fmt::format("npusan:{:x}:{:x}:{:x}", getpid(), tag_, number);
}

std::pair<std::shared_ptr<SharedFile>, u64> SharedFile::open(std::string_view key) {
  unsigned holder = 0;
  u64 tag = 0;
  u64 number = 0;
  if (std::sscanf(std::string(key).c_str(), "npusan:%x:%" SCNx64 ":%" SCNx64, &holder, &tag, &number) != 3)
    return {};
  std::shared_ptr<SharedFile> file = open(static_cast<pid_t>(holder), tag);
  if (file) file->public_ = true;
  return {file, number};
}

SharedFile::~SharedFile() {
  openFiles().erase(tag_);
  munmap(header_, sizeof(Header) + header_->bytes);
  close(fd_);
  if (meetingPoint_ >= 0) close(meetingPoint_);
}

void SharedFile::enrol() {
  const pid_t self = getpid();
  for (std::atomic<pid_t>& holder : header_->holders) {
    pid_t present = 0;
    if (holder.compare_exchange_strong(present, self) || present == self) return;
  }
}

bool SharedFile::anyPublic() {
  return std::ranges::any_of(openFiles(), [](const auto& entry) { return entry.second.lock()->public_; });
}

std::set<pid_t> SharedFile::partners() {
  std::set<pid_t> all;
  for (const auto& [tag, file] : openFiles()) {
    for (const pid_t holder : file.lock()->header_->holders) {
      if (holder == 0) break;
      all.insert(holder);
    }
  }
  all.erase(getpid());
  return all;
}

u64 SharedFile::identity() const { return header_->identity; }

std::span<u8> SharedFile::bytes() const { return {reinterpret_cast<u8*>(header_ + 1), header_->bytes}; }

bool SharedFile::tryLock() const { return lockf(fd_, F_TLOCK, 0) == 0; }

void SharedFile::lock() const {
  if (TEMP_FAILURE_RETRY(lockf(fd_, F_LOCK, 0)) == 0) return;
  fmt::print(stderr, "npusan: cannot lock memory that processes share: {}\n", std::strerror(errno));
  std::abort();
}

void SharedFile::unlock() const { std::ignore = lockf(fd_, F_ULOCK, 0); }

void SharedFile::write(u64 offset, std::span<const std::byte> data) const {
  transferAll(data, offset,
              [this](const void* from, size_t size, off_t at) { return pwrite(fd_, from, size, at); });
}

void SharedFile::read(u64 offset, std::span<std::byte> data) const {
  transferAll(data, offset, [this](void* to, size_t size, off_t at) { return pread(fd_, to, size, at); });
}

}  // namespace npusan::model
