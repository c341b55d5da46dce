// The host's codec for the encoding in encoder.h. It adds strings and lists: a count, then the items.
#pragma once

#include <limits>
#include <stdexcept>
#include <string>
#include <string_view>
#include <type_traits>
#include <variant>
#include <vector>

#include "recorder/ring/encoder.h"

namespace npusan {

// Bytes that passed their checksum and still make no sense.
class MalformedData : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

template <class T>
concept Text = std::is_same_v<T, std::string> || std::is_same_v<T, std::string_view>;
template <class T>
concept List = std::is_same_v<T, std::vector<typename T::value_type>>;

template <class Field>
void appendField(std::string& out, const Field& field) {
  if constexpr (Text<Field>) {
    appendField(out, field.size());
    out += field;
  } else if constexpr (List<Field>) {
    appendField(out, field.size());
    for (const auto& item : field) appendField(out, item);
  } else if constexpr (std::is_class_v<Field>) {
    field.withFields([&out](const auto&... members) { (appendField(out, members), ...); });
  } else {
    forEachWord(field, [&out](u64 word, u64 /*bytes*/) {
      u8 bytes[kMaxVarintBytes];
      out.append(reinterpret_cast<const char*>(bytes), putVarint(bytes, word) - bytes);
    });
  }
}

class FieldReader {
 public:
  explicit FieldReader(std::string_view bytes) : next_(bytes.data()), end_(bytes.data() + bytes.size()) {}

  template <class Field>
  [[gnu::always_inline]] void read(Field& field) {
    if constexpr (Text<Field>) {
      const u64 size = count();
      field = std::string_view(next_, size);
      next_ += size;
    } else if constexpr (List<Field>) {
      field.clear();
      for (u64 left = count(); left > 0; --left) read(field.emplace_back());
    } else if constexpr (std::is_array_v<Field>) {
      for (auto& element : field) read(element);
    } else if constexpr (std::is_class_v<Field>) {
      [[clang::always_inline]] field.withFields([&](auto&... members)
                                                    __attribute__((always_inline)) { (read(members), ...); });
    } else if constexpr (std::is_enum_v<Field>) {
      field = static_cast<Field>(atMost(kEnumSize<Field> - 1));
    } else if constexpr (std::is_signed_v<Field>) {
      const u64 word = atMost(std::numeric_limits<std::make_unsigned_t<Field>>::max());
      field = static_cast<Field>((word & 1U) != 0 ? ~(word >> 1U) : word >> 1U);
    } else {
      field = static_cast<Field>(atMost(std::numeric_limits<Field>::max()));
    }
  }

 private:
  [[noreturn, gnu::cold, gnu::noinline]] static void fail(const char* cause) { throw MalformedData(cause); }

  struct Number {
    u64 value;
    const char* next;
  };

  // The reader's members stay in registers only as long as no call is given their address.
  static Number longVarint(const char* next, const char* end);

  [[gnu::always_inline]] u64 varint() {
    if (next_ == end_) [[unlikely]]
      return 0;
    if (const auto byte = static_cast<u8>(*next_); byte < 0x80) [[likely]] {
      ++next_;
      return byte;
    }
    const Number number = longVarint(next_, end_);
    next_ = number.next;
    return number.value;
  }

  [[gnu::always_inline]] u64 atMost(u64 limit) {
    const u64 value = varint();
    if (value > limit) fail("a field is out of range");
    return value;
  }

  // Every item takes at least a byte, so no count can ask for more memory than the input justifies.
  u64 count() {
    const u64 value = varint();
    if (value > static_cast<u64>(end_ - next_)) fail("a list is longer than its chunk");
    return value;
  }

  const char* next_;
  const char* end_;
};

// Decodes the alternative that has this tag into `out`. False if none has it.
template <class... Types>
bool decodeTagged(u32 tag, FieldReader reader, std::variant<Types...>& out) {
  return ((tag == Types::kTag && (reader.read(out.template emplace<Types>()), true)) || ...);
}

}  // namespace npusan
