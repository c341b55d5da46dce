#include "runtime/process/pinned_memory.h"

#include "runtime/process/process.h"

namespace npusan::model {
namespace {

size_t hashOf(const void* bytes, u64 size) {
  return std::hash<std::string_view>()({static_cast<const char*>(bytes), size});
}

}  // namespace

// Nothing initialises a block. Fresh pages are zeros, which shipped programs rely on, but memory that is used
// again holds something else.
void* PinnedMemory::allocate(u64 size) {
  // It has pages of its own, so that they can be closed.
  const u64 page = PageGuards::pageBytes();
  const std::shared_ptr<void> storage(std::calloc(size + 2 * page, 1), std::free);
  if (!storage) return nullptr;
  u8* bytes = static_cast<u8*>(storage.get()) + -std::bit_cast<u64>(storage.get()) % page;
  constexpr u8 kLeftOver = 0xcd;
  const u64 reused = std::min(size, freedBytes_);
  std::fill_n(bytes, reused, kLeftOver);
  freedBytes_ -= reused;
  blocks_[bytes] = std::make_shared<PinnedBlock>(PinnedBlock{{storage, bytes}, size});
  return bytes;
}

bool PinnedMemory::release(const void* pointer) {
  const auto block = blocks_.extract(pointer);
  if (!block) return false;
  freedBytes_ += block.mapped()->size;
  guards_.open(pointer, block.mapped()->size);
  return true;
}

std::shared_ptr<PinnedBlock> PinnedMemory::holding(const void* pointer) const {
  const auto above = blocks_.upper_bound(pointer);
  if (above == blocks_.begin()) return nullptr;
  const auto& [start, block] = *std::prev(above);
  return std::bit_cast<u64>(pointer) - std::bit_cast<u64>(start) < block->size ? block : nullptr;
}

void PinnedMemory::watchSource(const void* source, u64 size, const char* call, StreamPoint copy) {
  const std::shared_ptr<PinnedBlock> block = holding(source);
  if (!block || !recording_->wants(Level::task) || changing_.contains(block.get()) ||
      changing_.contains(nullptr))
    return;
  const Source range{source, block->clip(source, size)};
  guards_.open(source, range.second);
  if (const auto earlier = watches_.find(range); earlier != watches_.end())
    check(range, earlier->second, call);
  watches_[range] = {block, hashOf(source, range.second), call, hostStack(), copy};
}

std::function<void()> PinnedMemory::watchDestination(void* destination, u64 size, const char* call,
                                                     StreamPoint copy) {
  const std::shared_ptr<PinnedBlock> block = holding(destination);
  if (!block || size == 0 || !recording_->wants(Level::task)) return [] {};
  const auto begin = std::bit_cast<u64>(destination);
  u64 end = begin + block->clip(destination, size);
  if (end == std::bit_cast<u64>(block->bytes.get()) + block->size) end += PageGuards::pageBytes() - 1;
  const std::weak_ptr<StreamPoint> watch = destinations_[{destination, end - begin}] =
      std::make_shared<StreamPoint>(copy);
  // A callback that is queued may use any block.
  auto close = [=, this, round = guards_.round(), stack = hostStack()] {
    if (!watch.expired() && guards_.round() == round && !changing_.contains(nullptr) &&
        holding(destination) == block)
      guards_.close(begin, end, call, stack);
  };
  close();
  return close;
}

void PinnedMemory::endWatches(const char* laterCall, StreamPoint awaited) {
  std::erase_if(destinations_, [&](const auto& entry) {
    const bool ends = entry.second->mayPrecede(awaited);
    if (ends) guards_.open(entry.first.first, entry.first.second);
    return ends;
  });
  std::erase_if(watches_, [&](const auto& entry) {
    const bool ends = entry.second.copy.mayPrecede(awaited);
    if (ends) check(entry.first, entry.second, laterCall);
    return ends;
  });
}

void PinnedMemory::check(const Source& source, const Watch& watch, const char* laterCall) {
  const auto [bytes, size] = source;
  guards_.open(bytes, size);
  if (hashOf(bytes, size) == watch.hash) return;
  recording_->post(Level::task, SourceChanged{watch.call, std::bit_cast<u64>(bytes), size, watch.stack,
                                              laterCall, hostStack()});
}

std::shared_ptr<void> PinnedMemory::expectChange(const PinnedBlock* block, const char* call) {
  if (block == nullptr) guards_.openAll();
  // The watches of a block lie together.
  auto watch = block != nullptr ? watches_.lower_bound({block->bytes.get(), 0}) : watches_.begin();
  for (; watch != watches_.end() && (block == nullptr || watch->second.block.get() == block);
       watch = watches_.erase(watch))
    check(watch->first, watch->second, call);
  return {nullptr, [this, entry = changing_.insert(block)](void* /*unused*/) { changing_.erase(entry); }};
}

}  // namespace npusan::model
