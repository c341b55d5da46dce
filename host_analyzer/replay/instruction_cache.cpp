#include "host_analyzer/replay/instruction_cache.h"

#include <cstring>

#include "host_analyzer/footprint/families.h"

namespace npusan {

constinit const std::array<bool, 256> InstructionCache::kTouchesMemory =
    []<class... Families>(TypeList<Families...> /*unused*/) {
      std::array<bool, 256> byTag{};
      ((byTag[Families::kTag] = TouchesMemory<Families>), ...);
      return byTag;
    }(AllRecords{});

InstructionCache& InstructionCache::shared() {
  static thread_local InstructionCache cache;
  return cache;
}

const MemoryInstruction& InstructionCache::decode(const RawRecord& raw, Chip chip,
                                                  std::span<const u32> operandData) {
  std::unique_ptr<Entry>& entry = entries_[slotOf(raw.body)];
  if (entry && entry->tag == raw.tag && entry->instruction.footprint.chip == chip && operandData.empty() &&
      entry->body == raw.body)
    return entry->instruction;
  raw.decode(latest_.head, latest_.record);
  latest_.footprint.reset(chip, operandData);
  describeAny(latest_.record, latest_.footprint);
  if (worthKeeping()) {
    if (!entry) entry = std::make_unique<Entry>();
    entry->tag = raw.tag;
    entry->body = raw.body;
    entry->instruction = latest_;
  }
  return latest_;
}

size_t InstructionCache::slotOf(std::string_view body) {
  u64 hash = 0;
  const auto mix = [&](size_t offset, size_t size) {
    u64 word = 0;
    std::memcpy(&word, body.data() + offset, size);
    hash = (std::rotl(hash, 29) ^ word) * 0x9E3779B97F4A7C15;
  };
  for (size_t offset = 0; offset + sizeof hash < body.size(); offset += sizeof hash) mix(offset, sizeof hash);
  body.size() >= sizeof hash ? mix(body.size() - sizeof hash, sizeof hash) : mix(0, body.size());
  return hash >> (64 - kSlotBits);
}

// Addresses in GM seldom come again.
bool InstructionCache::worthKeeping() const {
  const Footprint& footprint = latest_.footprint;
  const auto inGm = [](const Operand& operand) { return operand.start.space == Space::GM; };
  return footprint.data.empty() && footprint.accesses.size() <= kMaxAccesses &&
         std::ranges::none_of(footprint.operands, inGm);
}

}  // namespace npusan
