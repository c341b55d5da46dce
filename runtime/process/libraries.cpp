#include "runtime/process/libraries.h"

#include <algorithm>
#include <bit>
#include <cstring>
#include <utility>

#include "runtime/recording/loaded_objects.h"

namespace npusan::model {
namespace {

u64 endOf(const PointerRange& range) { return range.begin + range.size; }

std::vector<PointerRange> withoutOverlaps(std::vector<PointerRange> ranges) {
  std::ranges::sort(ranges, {}, &PointerRange::begin);
  std::vector<PointerRange> merged;
  for (const PointerRange& range : ranges) {
    if (merged.empty() || !merged.back().contains(range.begin)) {
      merged.push_back(range);
    } else {
      merged.back().size = std::max(merged.back().size, endOf(range) - merged.back().begin);
    }
  }
  return merged;
}

bool anyContains(const std::vector<PointerRange>& ranges, u64 address) {
  return std::ranges::any_of(ranges,
                             [address](const PointerRange& range) { return range.contains(address); });
}

void collectPointers(const PointerRange& variable, std::set<u64>& pointers) {
  std::vector<PointerRange> images;
  for (u64 place = variable.begin; place + sizeof(u64) <= endOf(variable); place += sizeof(u64)) {
    u64 word = 0;
    std::memcpy(&word, std::bit_cast<const void*>(place), sizeof word);
    if (word == 0) continue;
    if (images.empty())
      std::ranges::transform(loadedObjects(), std::back_inserter(images), &LoadedObject::image);
    if (anyContains(images, word)) pointers.insert(word);
  }
}

// A table from another file leads to data of unknown size. Only a writable segment holds pointers that lead
// on.
void addUnknownTargets(const std::set<u64>& pointers, std::vector<PointerRange>& known) {
  for (const u64 pointer : pointers) {
    if (anyContains(known, pointer)) continue;
    const LoadedObject object = objectAt(pointer).value_or(LoadedObject{});
    const bool leadsOn =
        std::ranges::any_of(object.segments, [pointer](const LoadedObject::Segment& segment) {
          return segment.writable && segment.range.contains(pointer);
        });
    for (const auto& [range, writable] : object.segments) {
      if (leadsOn || !writable) known.push_back(range);
    }
  }
}

}  // namespace

ProgramData LibraryData::view() const {
  if (parts.empty()) return {};
  return {{parts.front().begin, endOf(parts.back()) - parts.front().begin}, parts.data(), parts.size()};
}

std::shared_ptr<Library> Libraries::find(const void* address) const {
  const auto known = std::ranges::find_if(loaded_, [address](const auto& library) {
    return library->image.contains(std::bit_cast<u64>(address));
  });
  return known != loaded_.end() ? *known : nullptr;
}

std::shared_ptr<Library> Libraries::holding(const void* address) {
  if (std::shared_ptr<Library> known = find(address)) return known;
  const LoadedObject object = objectAt(std::bit_cast<u64>(address)).value();
  Library& library = *loaded_.emplace_back(std::make_shared<Library>(object.image()));
  bool continues = false;
  for (const auto& [range, writable] : object.segments) {
    if (!std::exchange(continues, !writable) && !writable) library.constants.push_back(range);
    if (!writable) library.constants.back().size = endOf(range) - library.constants.back().begin;
  }
  if (object.relocatedConstants.size > 0) library.constants.push_back(object.relocatedConstants);
  data_.reset();
  return loaded_.back();
}

void Libraries::addVariable(Library& user, u64 address, u64 size) {
  if (address == 0) return;  // weak, and not defined
  collectPointers({address, size}, user.pointers);
  if (size == 0) {
    const LoadedObject object = objectAt(address).value_or(LoadedObject{});
    for (const LoadedObject::Segment& segment : object.segments) {
      if (segment.range.contains(address)) size = endOf(segment.range) - address;
    }
  }
  if (size > 0) user.variables.push_back({address, size});
  data_.reset();
}

void Libraries::remove(Library& library) {
  library.loaded = false;
  std::erase_if(loaded_, [](const auto& known) { return !known->loaded; });
  data_.reset();
}

std::shared_ptr<const LibraryData> Libraries::announceData() {
  if (data_) return data_;
  std::vector<PointerRange> all;
  for (const auto& library : loaded_)
    all.insert(all.end(), library->variables.begin(), library->variables.end());
  for (const auto& library : loaded_) addUnknownTargets(library->pointers, all);
  for (const auto& library : loaded_)
    all.insert(all.end(), library->constants.begin(), library->constants.end());
  data_ = std::make_shared<LibraryData>(withoutOverlaps(std::move(all)));
  const auto earlier = std::exchange(announced_, {});
  for (const auto& [begin, size] : data_->parts) {
    announced_.emplace(begin, size);
    if (!earlier.contains({begin, size})) recording_->keep(Allocate{begin, size, AllocationKind::Image, {}});
  }
  return data_;
}

const char* Libraries::keepName(const char* name) {
  const auto known = names_.find(name);
  return (known != names_.end() ? known : names_.emplace(name).first)->c_str();
}

// The parent's launches never run here.
void Libraries::forgetParent() {
  for (const auto& library : loaded_) library->launches = 0;
  data_.reset();
  announced_.clear();
}

}  // namespace npusan::model
