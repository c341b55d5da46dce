#include "emulator/memory/gm_checksums.h"

#include <libdeflate.h>

#include <algorithm>
#include <bit>
#include <span>

namespace npusan::model {
namespace {

constexpr u64 kWordBits = 64;

void mark(std::span<u64> marks, u64 from, u64 to) {
  for (u64 count = 0; from < to; from += count) {
    count = std::min(to - from, kWordBits - from % kWordBits);
    marks[from / kWordBits] |= ~u64{0} >> (kWordBits - count) << from % kWordBits;
  }
}

// The first place from `at` on whose mark is `wanted`, or else the end.
u64 find(std::span<const u64> marks, u64 at, bool wanted) {
  for (; at < marks.size() * kWordBits; at = roundUp(at + 1, kWordBits)) {
    const u64 word = marks[at / kWordBits];
    if (const u64 rest = (wanted ? word : ~word) >> at % kWordBits) return at + std::countr_zero(rest);
  }
  return at;
}

void addMarked(BufferChecksum& sum, std::span<const u64> marks, const u8* bytes) {
  for (u64 from = 0, to = 0; (from = find(marks, to, true)) < marks.size() * kWordBits;) {
    to = find(marks, from, false);
    sum.crc = libdeflate_crc32(sum.crc, bytes + from, to - from);
    sum.bytes += to - from;
  }
}

}  // namespace

template <class Visitor>
void GmChecksums::forEachPage(u64 address, u64 size, Visitor visit) {
  const Window window = gm_->near(address);
  std::map<u64, Page>& pages = pages_[window.begin];
  const u64 from = address - window.begin;
  for (u64 start = from - from % kPageBytes; start < from + size; start += kPageBytes) {
    const std::span bytes(window.bytes + start, std::min(kPageBytes, window.end - window.begin - start));
    visit(pages[start], bytes, std::max(from, start) - start, std::min(from + size - start, kPageBytes));
  }
}

void GmChecksums::noteRead(u64 address, u64 size) {
  forEachPage(address, size,
              [](Page& page, std::span<u8> /*bytes*/, u64 from, u64 to) { mark(page.read, from, to); });
}

void GmChecksums::noteWrite(u64 address, u64 size) {
  forEachPage(address, size, [](Page& page, std::span<u8> bytes, u64 from, u64 to) {
    if (page.original.empty()) page.original.assign(bytes.begin(), bytes.end());
    mark(page.written, from, to);
  });
}

Checksums GmChecksums::finish(u32 stream) const {
  Checksums sums{stream, {}, {}};
  for (const auto& [allocation, pages] : pages_) {
    const Window window = gm_->near(allocation);
    if (window.begin != allocation) continue;  // freed meanwhile
    BufferChecksum input{allocation, 0, 0};
    BufferChecksum output = input;
    for (const auto& [start, page] : pages) {
      const u8* bytes = window.bytes + start;
      addMarked(input, page.read, page.original.empty() ? bytes : page.original.data());
      addMarked(output, page.written, bytes);
    }
    if (input.bytes > 0) sums.inputs.push_back(input);
    if (output.bytes > 0) sums.outputs.push_back(output);
  }
  return sums;
}

}  // namespace npusan::model
