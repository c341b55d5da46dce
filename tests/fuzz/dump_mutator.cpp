#include "tests/fuzz/dump_mutator.h"

#include <algorithm>
#include <cstring>
#include <random>
#include <span>

#include "recorder/dump/any_record.h"
#include "recorder/dump/messages.h"
#include "recorder/dump/site_table.h"

namespace npusan::fuzz {
namespace {

constexpr std::string_view kTexts[] = {"",
                                       "k",
                                       "a/b.asc",
                                       "/../..",
                                       "\033[2J\r\n",
                                       "\xC2\x9B\xFF",
                                       "{0}%s](x)",
                                       "x[i] = y(z);",
                                       "</script>\"'`"};

template <class Variant, size_t... Indices>
Variant alternative(size_t index, std::index_sequence<Indices...> /*unused*/) {
  Variant value;
  ((index == Indices ? void(value.template emplace<Indices>()) : void()), ...);
  return value;
}

// Chooses values that a field might plausibly hold, and values at the edges of its type.
class Values {
 public:
  explicit Values(unsigned seed) : random_(seed) {}

  u64 below(u64 limit) { return limit == 0 ? 0 : random_() % limit; }
  bool oneIn(u64 times) { return below(times) == 0; }

  template <class Variant>
  Variant fresh() {
    constexpr size_t kKinds = std::variant_size_v<Variant>;
    auto value = alternative<Variant>(below(kKinds), std::make_index_sequence<kKinds>());
    wildness_ = oneIn(4) ? 3 : 30;
    std::visit([&](auto& fields) { change(fields, true); }, value);
    wildness_ = 2;
    return value;
  }

  // Changes all the members of `field`, or one.
  template <class Field>
  void change(Field& field, bool all = false) {
    if constexpr (Text<Field>) {
      field = kTexts[below(std::size(kTexts))];
    } else if constexpr (List<Field>) {
      if (all || field.empty() || oneIn(4)) field.resize(below(field.size() + 3));
      if (!field.empty()) change(field[below(field.size())], all);
    } else if constexpr (std::is_array_v<Field>) {
      for (auto& element :
           all ? std::span(field, std::size(field)) : std::span(field + below(std::size(field)), 1))
        change(element, all);
    } else if constexpr (std::is_class_v<Field>) {
      field.withFields([&](auto&... members) {
        u64 chosen = below(sizeof...(members));
        ((all || chosen-- == 0 ? change(members, all) : void()), ...);
      });
      if constexpr (std::is_same_v<Field, Address>) {
        if (all || oneIn(2)) field.offset = field.space == Space::GM ? address() : below(64) * kBlockBytes;
      }
    } else if constexpr (std::is_enum_v<Field>) {
      field = static_cast<Field>(below(kEnumSize<Field>));
    } else if constexpr (std::is_same_v<Field, bool>) {
      field = all ? oneIn(3) : !field;
    } else {
      field = static_cast<Field>(number(field, 8 * sizeof(Field)));
    }
  }

  std::vector<u64> allocations;

 private:
  [[gnu::noinline]] u64 address() {
    const u64 base = allocations.empty() ? 0 : allocations[below(allocations.size())];
    return base + (oneIn(2) ? 0 : below(64) * kBlockBytes);
  }

  [[gnu::noinline]] u64 number(u64 old, u64 bits) {
    if (!oneIn(wildness_)) {
      if (bits == 64 && oneIn(3)) return address();
      return oneIn(4) ? old + below(3) - 1 : below(4) << (oneIn(2) ? 0 : below(6));
    }
    switch (below(4)) {
      case 0: return ~u64{0} - below(2);
      case 1: return (u64{1} << below(bits)) - below(2);
      case 2: return old ^ u64 { 1 } << below(bits);
      default: return random_() >> (63 - below(bits));
    }
  }

  std::mt19937_64 random_;
  u64 wildness_ = 2;  // one number in so many is extreme
};

template <class Field>
void advanceInGm(Field& field, u64 bytes) {
  if constexpr (std::is_same_v<Field, Address>) {
    field.offset += field.space == Space::GM ? bytes : 0;
  } else if constexpr (std::is_class_v<Field>) {
    field.withFields([bytes](auto&... members) { (advanceInGm(members, bytes), ...); });
  }
}

class DumpMutator {
 public:
  DumpMutator(std::string_view dump, unsigned seed) : values_(seed) {
    dump.remove_prefix(std::min(dump.size(), kDumpHeaderBytes));
    for (u32 header[3]; dump.size() >= kChunkHeaderBytes;) {
      std::memcpy(header, dump.data(), sizeof header);
      items_.push_back({header[1], header[2], std::string(dump.substr(kChunkHeaderBytes, header[0]))});
      dump.remove_prefix(kChunkHeaderBytes + items_.back().payload.size());
      if (header[1] == Allocate::kTag) values_.allocations.push_back(read<Allocate>(items_.back()).address);
    }
    std::erase_if(items_, [](const Item& item) { return item.tag == RunEnd::kTag; });
  }

  std::string mutated() {
    do {
      std::vector<Item*> drains;
      for (Item& item : items_) {
        if (item.tag == CoreRecords::kTag) drains.push_back(&item);
      }
      if (drains.empty() || values_.oneIn(3)) {
        changeChunks();
      } else {
        changeRecords(*drains[values_.below(drains.size())]);
      }
    } while (values_.oneIn(2));

    std::string dump = dumpHeader();
    for (const Item& item : items_) {
      const size_t start = dump.size();
      sealChunk(dump.append(kChunkHeaderBytes, '\0').append(item.payload), start, item.tag, item.process);
    }
    appendChunk(dump, 0, RunEnd{0, 0, items_.size()});
    return dump;
  }

  DumpMutator& withOtherOutputs() {
    for (Item& item : items_) {
      if (item.tag != Checksums::kTag) continue;
      auto sums = read<Checksums>(item);
      for (BufferChecksum& sum : sums.outputs) sum.crc += values_.below(2);
      item.payload = encoded(sums);
    }
    return *this;
  }

 private:
  struct Item {
    u32 tag;
    u32 process;
    std::string payload;
  };

  template <class Payload>
  static Payload read(const Item& item) {
    Payload payload{};
    FieldReader(item.payload).read(payload);
    return payload;
  }

  template <class Value>
  static std::string encoded(const Value& value) {
    std::string bytes;
    appendField(bytes, value);
    return bytes;
  }

  static Item itemOf(u32 process, const Message& message) {
    return std::visit([process](const auto& fields) { return Item{fields.kTag, process, encoded(fields)}; },
                      message);
  }

  // Drops some of a list, repeats one of its items somewhere, or moves one.
  template <class Element>
  void rearrange(std::vector<Element>& list) {
    const auto chosen = list.begin() + values_.below(list.size());
    Element copy = *chosen;
    const u64 how = values_.below(4);
    if (how == 0) list.erase(chosen, chosen + 1 + values_.below(list.end() - chosen));
    if (how == 1 || how == 2) list.erase(chosen);
    if (how >= 2) list.insert(list.begin() + values_.below(list.size() + 1), std::move(copy));
  }

  void changeChunks() {
    const u64 how = items_.empty() ? 0 : values_.below(4);
    const auto item = items_.begin() + values_.below(items_.size());
    if (how == 0) {
      const Item added = itemOf(items_.empty() ? 1 : item->process, values_.fresh<Message>());
      // Its records or sites would be text.
      if (added.tag != CoreRecords::kTag && added.tag != ModuleSites::kTag)
        items_.insert(items_.empty() ? item : item + 1, added);
    } else if (how == 1) {
      rearrange(items_);
    } else if (item->tag == ModuleSites::kTag) {
      const auto module = read<ModuleSites>(*item);
      SiteTable table;
      FieldReader(module.table).read(table);
      values_.change(table);
      item->payload = encoded(ModuleSites{module.base, encoded(table)});
    } else if (Message message; decodeTagged(item->tag, FieldReader(item->payload), message)) {
      std::visit([&](auto& fields) { values_.change(fields); }, message);
      if (auto* drain = std::get_if<CoreRecords>(&message)) drain->records = read<CoreRecords>(*item).records;
      *item = itemOf(item->process, message);
    }
  }

  // Long enough for replay to skip its middle.
  std::string loopOf(std::span<const std::string> turn) {
    constexpr u64 kFewestTurns = 24, kFewestRecords = 280;
    u64 step = 0;
    values_.change(step);
    std::string loop;
    for (u64 index = 0; index < std::max(kFewestTurns, kFewestRecords / turn.size()); ++index) {
      for (std::string_view bytes : turn) {
        RecordHead head{};
        Record record;
        decodeRecord(bytes, head, record);
        std::visit([&](auto& fields) { advanceInGm(fields, index * step); }, record);
        loop += encodedRecord(head, record);
      }
    }
    return loop;
  }

  void changeRecords(Item& item) {
    constexpr u64 kRarely = 12, kLongestTurn = 12;
    auto drain = read<CoreRecords>(item);
    std::vector<std::string> records;
    for (std::string_view rest = drain.records; rest.size() >= kRecordPrefixBytes;) {
      records.emplace_back(rest.substr(0, kRecordPrefixBytes + static_cast<u8>(rest[1])));
      rest.remove_prefix(records.back().size());
    }
    const u64 how = records.empty() ? 0 : values_.below(4);
    const auto chosen = records.begin() + values_.below(records.size());
    RecordHead head{};
    Record record;
    if (std::string_view bytes = records.empty() ? std::string_view() : *chosen; !bytes.empty())
      decodeRecord(bytes, head, record);
    if (values_.oneIn(8)) values_.change(head);
    if (how != 0 && values_.oneIn(kRarely)) {
      *chosen =
          loopOf({chosen, chosen + 1 + values_.below(std::min<u64>(records.end() - chosen, kLongestTurn))});
    } else if (how == 0) {
      records.insert(chosen, encodedRecord(head, values_.fresh<Record>()));
    } else if (how == 1) {
      rearrange(records);
    } else {
      std::visit([&](auto& fields) { values_.change(fields); }, record);
      *chosen = encodedRecord(head, record);
    }
    std::string joined;
    for (const std::string& each : records) joined += each;
    drain.records = joined;
    item.payload = encoded(drain);
  }

  static std::string encodedRecord(const RecordHead& head, const Record& record) {
    u8 bytes[kMaxRecordBytes];
    const u32 size =
        std::visit([&](const auto& fields) { return encodeRecord(bytes, head, fields); }, record);
    return {bytes, bytes + size};
  }

  Values values_;
  std::vector<Item> items_;
};

}  // namespace

std::string mutateDump(std::string_view dump, unsigned seed) {
  try {
    return DumpMutator(dump, seed).mutated();
  } catch (const MalformedData&) {
    return std::string(dump);  // it came from elsewhere
  }
}

std::string goldenTwinOf(std::string_view dump) {
  try {
    return DumpMutator(dump, dump.size()).withOtherOutputs().mutated();
  } catch (const MalformedData&) {
    return std::string(dump);
  }
}

}  // namespace npusan::fuzz
