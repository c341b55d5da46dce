// Short copies from GM wait here while the host fetches their bytes, so that it fetches for several at once.
#pragma once

#include <array>
#include <cstring>

#include "recorder/chip/hardware.h"

namespace npusan::model {

class HeldCopies {
 public:
  static constexpr u64 kMostBytes = 1024;

  bool empty() const { return first_ == end_; }

  void add(u8* to, const u8* from, u64 size) {
    for (u64 at = 0; at < size; at += kCacheLineBytes) __builtin_prefetch(from + at);
    if (end_ - first_ == copies_.size()) finishOldest();
    copies_[end_++ % copies_.size()] = {to, from, size};
  }

  [[gnu::noinline]] void finishAll() {
    while (!empty()) finishOldest();
  }

 private:
  struct Copy {
    u8* to;
    const u8* from;
    u64 size;
  };

  void finishOldest() {
    const Copy& copy = copies_[first_++ % copies_.size()];
    std::memcpy(copy.to, copy.from, copy.size);
  }

  std::array<Copy, 8> copies_{};
  u64 first_ = 0;
  u64 end_ = 0;
};

}  // namespace npusan::model
