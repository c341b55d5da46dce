#include "host_analyzer/replay/instruction_cache.h"

#include "host_analyzer/footprint/families.h"
#include "host_analyzer/replay/stored_offsets.h"

namespace npusan {
namespace {

// Calls `visit` with the offsets of words that cover at least one word's worth of bytes.
template <class Visitor>
[[gnu::always_inline]] inline void forEachWordIn(size_t size, Visitor visit) {
  visit(size - sizeof(u64));
#pragma clang loop unroll(disable) vectorize(disable)
  for (size_t offset = 0; offset + sizeof(u64) < size; offset += sizeof(u64)) visit(offset);
}

// A copy is placed by its site, and by the sizes of its numbers.
[[gnu::always_inline]] inline u64 hashOf(const RawRecord& raw) {
  constexpr u64 kOdd = 0x9E3779B97F4A7C15;
  if (kIsPlainCopy[raw.tag]) return (wordAt(&raw.body.front()) << 48U | raw.body.size()) * kOdd;
  u64 hash = 0;
  forEachWordIn(raw.body.size(),
                [&](size_t offset) { hash = (std::rotl(hash, 29) ^ wordAt(&raw.body[offset])) * kOdd; });
  return hash;
}

// Addresses in GM seldom come again.
bool reachesGm(const Footprint& footprint) {
  return std::ranges::any_of(footprint.operands,
                             [](const Operand& operand) { return operand.start.space == Space::GM; });
}

}  // namespace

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
  if (raw.body.size() < sizeof(u64) || raw.body.size() > kMaxBodyBytes || !operandData.empty())
    return decodeAfresh(raw, chip, operandData, nullptr);
  std::unique_ptr<Entry>& entry = entries_[hashOf(raw) >> (64 - kSlotBits)];
  if (!entry || !entry->fits(raw) || entry->instruction.footprint.chip != chip)
    return decodeAfresh(raw, chip, {}, &entry);
  if (entry->dst != nullptr) entry->moveTo(raw.body);
  return entry->instruction;
}

const MemoryInstruction& InstructionCache::decodeAfresh(const RawRecord& raw, Chip chip,
                                                        std::span<const u32> operandData,
                                                        std::unique_ptr<Entry>* slot) {
  raw.decode(latest_.head, latest_.record);
  latest_.footprint.reset(chip, operandData);
  describeAny(latest_.record, latest_.footprint);
  if (slot == nullptr || latest_.footprint.accesses.size() > kMaxAccesses ||
      (!kIsPlainCopy[raw.tag] && reachesGm(latest_.footprint)))
    return latest_;
  if (!*slot) *slot = std::make_unique<Entry>();
  Entry& entry = **slot;
  entry.tag = raw.tag;
  entry.size = raw.body.size();
  entry.dst = nullptr;
  std::ranges::copy(raw.body, entry.body.begin());
  entry.fixedBits.fill(-1);
  std::swap(entry.instruction, latest_);
  if (kIsPlainCopy[raw.tag]) entry.freeAddresses();
  return entry.instruction;
}

bool InstructionCache::Entry::fits(const RawRecord& raw) const {
  if (tag != raw.tag || size != raw.body.size()) return false;
  u64 changed = 0;
  forEachWordIn(size, [&](size_t offset) {
    changed |= (wordAt(&raw.body[offset]) ^ wordAt(&body[offset])) & wordAt(&fixedBits[offset]);
  });
  return changed == 0;
}

void InstructionCache::Entry::freeAddresses() {
  const Range to = storedOffsetOf({body.data(), size}, kDestinationNumber);
  const Range from = storedOffsetOf({body.data(), size}, kSourceNumber);
  if (to.empty() || from.empty()) return;
  for (const Range offset : {to, from}) std::fill_n(&fixedBits[offset.begin], offset.size(), kMoreBit);
  addressesAt = to.begin - 1;
  const auto pointInto = [this](auto* copy) {
    if (copy != nullptr) std::tie(dst, src) = std::pair(&copy->dst, &copy->src);
  };
  [&]<class... Families>(TypeList<Families...> /*unused*/) {
    (pointInto(std::get_if<Families>(&instruction.record)), ...);
  }(PlainCopies{});
}

void InstructionCache::Entry::moveTo(std::string_view other) {
  FieldReader reader({other.data() + addressesAt, other.size() - addressesAt});
  reader.read(*dst);
  reader.read(*src);
  Footprint& footprint = instruction.footprint;
  const auto offsetOf = [this](const Operand& operand) {
    return (operand.mode == Mode::Read ? src : dst)->offset;
  };
  for (Access& access : footprint.accesses) {
    const Operand& operand = footprint.operands[access.operand];
    access.region.shift(static_cast<i64>(offsetOf(operand) - operand.start.offset));
  }
  for (Operand& operand : footprint.operands) operand.start.offset = offsetOf(operand);
}

}  // namespace npusan
