#include "emulator/memory/gm_journal.h"

#include <algorithm>
#include <set>

#if __has_feature(thread_sanitizer)
extern "C" void AnnotateBenignRaceSized(const char* file, int line, const void* bytes, size_t size,
                                        const char* why);
#endif

namespace npusan::model {

void GmJournal::open(Shared& shared) {
  shared_ = &shared;
  uses_.clear();
  overwritten_.clear();
  saved_.clear();
  charged_ = 0;
}

GmJournal::Uses& GmJournal::usesOf(const Window& allocation) {
  const auto found = std::ranges::lower_bound(uses_, allocation.bytes, {}, &Uses::allocation);
  if (found != uses_.end() && found->allocation == allocation.bytes) return *found;
#if __has_feature(thread_sanitizer)
  AnnotateBenignRaceSized(__FILE__, __LINE__, allocation.bytes, allocation.end - allocation.begin,
                          "blocks that meet are undone");
#endif
  return *uses_.insert(found, {allocation.bytes});
}

void GmJournal::note(std::vector<Stretch>& stretches, const u8* bytes, u64 size) {
  if (!stretches.empty() && stretches.back().begin <= bytes && bytes <= stretches.back().end) {
    stretches.back().end = std::max(stretches.back().end, bytes + size);
    return;
  }
  stretches.push_back({bytes, bytes + size});
  charge(sizeof(Stretch));
}

bool GmJournal::noteWrite(const Window& allocation, u8* bytes, u64 size) {
  charge(size + sizeof(Overwritten));
  if (failed()) return false;
  note(usesOf(allocation).writes, bytes, size);
  // A fresh page that is read first would fault twice.
  constexpr u64 kSmallestPage = 4096;
  for (u64 at = 0; at < size; at += kSmallestPage) {
    u8 zero = 0;
    std::atomic_ref(bytes[at]).compare_exchange_strong(zero, 0, std::memory_order_relaxed);
  }
  const u64 savedAt = saved_.size();
  saved_.append(reinterpret_cast<const char*>(bytes), size);
  // It is numbered between saving and writing, so a byte's first number has saved what no block had changed.
  overwritten_.push_back({shared_->writes++, bytes, size, savedAt});
  return true;
}

bool GmJournal::anyMeet(std::span<const GmJournal* const> journals) {
  struct Written : Stretch {
    const GmJournal* writer;
  };
  std::vector<Written> all;
  std::set<const u8*> allocations;
  for (const GmJournal* journal : journals) {
    for (const Uses& uses : journal->uses_) {
      if (!uses.writes.empty()) allocations.insert(uses.allocation);
      for (const Stretch& stretch : uses.writes) all.push_back({stretch, journal});
    }
  }
  std::ranges::sort(all, {}, &Stretch::begin);
  std::vector<Written> disjoint;
  for (const Written& next : all) {
    if (disjoint.empty() || disjoint.back().end <= next.begin) {
      disjoint.push_back(next);
    } else if (disjoint.back().writer == next.writer) {
      disjoint.back().end = std::max(disjoint.back().end, next.end);
    } else {
      return true;
    }
  }
  const auto meetsOthers = [&](const GmJournal* reader, Stretch read) {
    auto written = std::ranges::upper_bound(disjoint, read.begin, {}, &Stretch::end);
    while (written != disjoint.end() && written->begin < read.end && written->writer == reader) ++written;
    return written != disjoint.end() && written->begin < read.end;
  };
  return std::ranges::any_of(journals, [&](const GmJournal* reader) {
    return std::ranges::any_of(reader->uses_, [&](const Uses& uses) {
      return allocations.contains(uses.allocation) &&
             std::ranges::any_of(uses.reads, [&](Stretch read) { return meetsOthers(reader, read); });
    });
  });
}

void GmJournal::undo(std::span<const GmJournal* const> journals) {
  std::vector<std::pair<Overwritten, const GmJournal*>> all;
  for (const GmJournal* journal : journals) {
    for (const Overwritten& write : journal->overwritten_) all.emplace_back(write, journal);
  }
  std::ranges::sort(all, std::greater(), [](const auto& entry) { return entry.first.order; });
  for (const auto& [write, journal] : all)
    journal->saved_.copy(reinterpret_cast<char*>(write.bytes), write.size, write.savedAt);
}

}  // namespace npusan::model
