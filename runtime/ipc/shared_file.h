// Memory that the processes of a job share. It is a file with no name, which others reach through
// its holder's entry in /proc, so it goes away with its last holder however that ends.
#pragma once

#include <sys/types.h>

#include <memory>
#include <optional>
#include <set>
#include <span>
#include <string>

#include "recorder/base/reflection.h"

namespace npusan::model {

class SharedFile {
 public:
  // Its first `bytes` are mapped and zero. The rest is sparse, and is reached by read and write.
  // Each returns null on failure.
  static std::shared_ptr<SharedFile> create(u64 bytes);
  // The file that is opened under this name anywhere on the machine, while its first holder keeps it.
  static std::shared_ptr<SharedFile> meet(std::string_view name, u64 bytes);

  // Text for another process, which names the file and carries one number.
  std::string key(u64 number);
  static std::pair<std::shared_ptr<SharedFile>, u64> open(std::string_view key);

  // Whether this process has given out or used a key or a name.
  static bool anyPublic();
  // The other processes that have opened any file that this one holds.
  static std::set<pid_t> partners();

  SharedFile(const SharedFile&) = delete;
  SharedFile& operator=(const SharedFile&) = delete;
  ~SharedFile();

  // Random, and the same for every holder.
  u64 identity() const;
  std::span<u8> bytes() const;
  template <class Layout>
  Layout& as() const {
    return *reinterpret_cast<Layout*>(bytes().data());
  }

  // Keeps other processes out. The system lets go when the holder dies.
  bool tryLock() const;
  void lock() const;
  void unlock() const;

  void write(u64 offset, std::span<const std::byte> data) const;
  void read(u64 offset, std::span<std::byte> data) const;

 private:
  struct Header;

  SharedFile(int fd, u64 tag, Header* header) : fd_(fd), tag_(tag), header_(header) {}
  static std::shared_ptr<SharedFile> create(u64 bytes, u64 tag);
  static std::shared_ptr<SharedFile> open(pid_t holder, u64 tag);
  static std::shared_ptr<SharedFile> map(int fd, u64 tag, u64 bytes);
  void enrol();

  int fd_;
  u64 tag_;  // in the name that /proc shows
  Header* header_;
  int meetingPoint_ = -1;
  bool public_ = false;
};

}  // namespace npusan::model
