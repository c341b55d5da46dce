#include "recorder/any_record.h"

#include <array>

namespace npusan {
namespace {

using Decoder = void (*)(std::string_view, RecordHead&, Record&);

template <class Family>
void decodeAs(std::string_view body, RecordHead& head, Record& record) {
  FieldReader reader(body);
  reader.read(head);
  reader.read(record.emplace<Family>());
}

template <class... Families>
consteval std::array<Decoder, 256> decodersByTag(TypeList<Families...> /*unused*/) {
  std::array<Decoder, 256> decoders{};
  for (const auto& [tag, decoder] : {std::pair<u8, Decoder>{Families::kTag, decodeAs<Families>}...}) {
    if (decoders[tag] != nullptr) throw std::logic_error("two records share a tag");
    decoders[tag] = decoder;
  }
  return decoders;
}

constexpr auto kDecoders = decodersByTag(AllRecords{});

}  // namespace

bool decodeRecord(std::string_view& bytes, RecordHead& head, Record& record) {
  if (bytes.size() < kRecordPrefixBytes || bytes.size() - kRecordPrefixBytes < static_cast<u8>(bytes[1])) {
    throw MalformedData("a record runs past the end of its chunk");
  }
  const Decoder decoder = kDecoders[static_cast<u8>(bytes[0])];
  const std::string_view body(bytes.data() + kRecordPrefixBytes, static_cast<u8>(bytes[1]));
  bytes.remove_prefix(kRecordPrefixBytes + body.size());
  if (decoder == nullptr) return false;
  decoder(body, head, record);
  return true;
}

}  // namespace npusan
