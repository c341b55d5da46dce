#include "recorder/dump/any_record.h"

#include <array>

namespace npusan {
namespace {

using Decoder = void (*)(const RawRecord&, RecordHead&, Record&);

template <class Family>
void decodeInto(const RawRecord& raw, RecordHead& head, Record& record) {
  raw.decodeAs(head, record.emplace<Family>());
}

template <class... Families>
consteval std::array<Decoder, 256> decodersByTag(TypeList<Families...> /*unused*/) {
  std::array<Decoder, 256> decoders{};
  for (const auto& [tag, decoder] : {std::pair<u8, Decoder>{Families::kTag, decodeInto<Families>}...}) {
    if (decoders[tag] != nullptr) throw std::logic_error("two records share a tag");
    decoders[tag] = decoder;
  }
  return decoders;
}

constexpr auto kDecoders = decodersByTag(AllRecords{});

}  // namespace

bool RawRecord::decode(RecordHead& head, Record& record) const {
  if (kDecoders[tag] == nullptr) return false;
  kDecoders[tag](*this, head, record);
  return true;
}

}  // namespace npusan
