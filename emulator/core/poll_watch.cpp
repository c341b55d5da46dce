#include "emulator/core/poll_watch.h"

#include <algorithm>
#include <string_view>

namespace npusan::model {

void PollWatch::endTurn() {
  repeats_ = !reading_.empty() && reading_ == places_;
  places_.swap(reading_);
  reading_.clear();
  whole_ = (accessesLeft_ > 0 || repeats_) && readFewPlaces();
  contents_ = whole_ ? contents() : 0;
  version_ = core_->gmVersion();
  accessesLeft_ = kAccesses;
  core_->observer = [this](Address address, u64 size, bool write) { note(address, size, write); };
}

void PollWatch::note(Address address, u64 size, bool write) {
  const Place place{address.offset, size};
  const bool readsGm = !write && address.space == Space::GM && GlobalMemory::contains(address.offset);
  if (readsGm && reading_.size() <= kPlaces && std::ranges::find(reading_, place) == reading_.end())
    reading_.push_back(place);
  if (--accessesLeft_ == 0) core_->observer = nullptr;
}

size_t PollWatch::contents() const {
  size_t hash = 0;
  for (const auto& [address, size] : places_) {
    const Window allocation = core_->gm().near(address);
    if (!allocation.holds(address, 0)) continue;
    const std::string_view bytes(reinterpret_cast<const char*>(allocation.at(address)),
                                 std::min(size, allocation.end - address));
    hash = hash * 31 + std::hash<std::string_view>()(bytes);
  }
  return hash;
}

}  // namespace npusan::model
