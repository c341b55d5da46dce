// A record of any family, as the host reads it.
#pragma once

#include "recorder/dump/wire.h"
#include "recorder/records/all.h"

namespace npusan {

template <class... Types>
std::variant<Types...> variantOf(TypeList<Types...>);

using Record = decltype(variantOf(AllRecords{}));

// A record as it is stored.
struct RawRecord {
  u8 tag;
  std::string_view body;

  // Takes the first record off `bytes`.
  [[gnu::always_inline]] static RawRecord takeFrom(std::string_view& bytes) {
    if (bytes.size() < kRecordPrefixBytes || bytes.size() - kRecordPrefixBytes < static_cast<u8>(bytes[1]))
      throw MalformedData("a record runs past the end of its chunk");
    const RawRecord raw{static_cast<u8>(bytes[0]),
                        {bytes.data() + kRecordPrefixBytes, static_cast<u8>(bytes[1])}};
    bytes.remove_prefix(kRecordPrefixBytes + raw.body.size());
    return raw;
  }

  // False if it is of a kind that this version does not know.
  bool decode(RecordHead& head, Record& record) const;

  // For a caller that has looked at the tag.
  template <class Family>
  [[gnu::always_inline]] void decodeAs(RecordHead& head, Family& fields) const {
    FieldReader reader(body);
    reader.read(head);
    reader.read(fields);
  }
};

inline bool decodeRecord(std::string_view& bytes, RecordHead& head, Record& record) {
  return RawRecord::takeFrom(bytes).decode(head, record);
}

}  // namespace npusan
