#include "host_analyzer/checkers/mutex_sections.h"

#include "host_analyzer/checkers/sync_census.h"

namespace npusan {
namespace {

constexpr size_t kSectionsKept = 256;
// The library keeps the rest for itself.
constexpr int kUserMutexIds = 28;

// The C API's lock is a macro, and so shows only in the text.
Dialect apiOf(const Frame& lock) {
  using enum Dialect;
  return lock.library ? AscendC : lock.text.find("asc_lock") != std::string_view::npos ? C : Intrinsics;
}

}  // namespace

void MutexSections::note(const Actor& actor, const BufferLock& lock) {
  usedIds_ |= 1U << lock.id % BufferLock::kIds;
  if (!isWrittenByUser(context_->verdict.stacks, actor)) return;
  if (!lock.release) {
    api_ = apiOf(context_->verdict.stacks.top(actor.stack));
    if (sections_.size() == kSectionsKept) sections_.pop_back();
    sections_.push_front({actor, lock, ~Epoch{0}});
    return;
  }
  const auto open = std::ranges::find_if(
      sections_, [&](const Section& section) { return section.lock.id == lock.id && section.spans(actor); });
  if (open != sections_.end()) open->end = actor.epoch;
}

std::optional<fault::MutexCure> MutexSections::shareMutex(const Actor& first, const Actor& second) const {
  using enum fault::MutexCure::Step;
  for (const Section& earlier : sections_) {
    if (!earlier.spans(first) || earlier.lock.pipe != first.pipe) continue;
    const u8 id = earlier.lock.id;
    const auto held = std::ranges::find_if(
        sections_, [&](const Section& section) { return section.lock.id == id && section.spans(second); });
    if (held == sections_.end()) return {{Share, id, api_, context_->userFrameOf(earlier.locker)}};
    if (held->lock.pipe == second.pipe && held->lock.nonBlocking)
      return {{Block, id, api_, context_->userFrameOf(held->locker)}};
  }
  return std::nullopt;
}

std::optional<fault::MutexCure> MutexSections::addMutex() const {
  const int id = std::countr_one(usedIds_);
  if (sections_.empty() || id >= kUserMutexIds) return std::nullopt;
  return {{fault::MutexCure::Step::Add, static_cast<u8>(id), api_, {}}};
}

}  // namespace npusan
