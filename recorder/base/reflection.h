// The little reflection that lets one declaration drive a record's encoder, decoder and printer.
// Freestanding C++17.
#pragma once

#include <stdint.h>

namespace npusan {

using u8 = uint8_t;
using u16 = uint16_t;
using u32 = uint32_t;
using u64 = uint64_t;
using i16 = int16_t;
using i32 = int32_t;
using i64 = int64_t;

template <class... Types>
struct TypeList {};

template <class... A, class... B>
constexpr TypeList<A..., B...> operator+(TypeList<A...> /*unused*/, TypeList<B...> /*unused*/) {
  return {};
}

constexpr unsigned countNames(const char* commaSeparated) {
  unsigned count = 1;
  for (; *commaSeparated != '\0'; ++commaSeparated) count += *commaSeparated == ',' ? 1 : 0;
  return count;
}

template <class Enum>
constexpr unsigned kEnumSize = countNames(enumerators(Enum{}));

template <class Enum>
constexpr unsigned indexOf(Enum value) {
  return static_cast<unsigned>(value);
}

}  // namespace npusan

// An enum that knows its enumerators. Dumps store their positions, so new ones go at the end.
#define NPUSAN_ENUM(Name, ...)                    \
  enum class Name : ::npusan::u8 { __VA_ARGS__ }; \
  constexpr const char* enumerators(Name) { return #__VA_ARGS__; }

// Lists a struct's members in the order they are stored. New members of a record go at the end.
#define NPUSAN_FIELDS(...)                                     \
  static constexpr const char* kFieldNames = #__VA_ARGS__;     \
  template <class Visitor>                                     \
  constexpr decltype(auto) withFields(Visitor&& visit) {       \
    return visit(__VA_ARGS__);                                 \
  }                                                            \
  template <class Visitor>                                     \
  constexpr decltype(auto) withFields(Visitor&& visit) const { \
    return visit(__VA_ARGS__);                                 \
  }

// A struct that is stored on its own. Its tag identifies it in dumps and never changes.
#define NPUSAN_RECORD(tag, name, ...)        \
  static constexpr ::npusan::u8 kTag = tag;  \
  static constexpr const char* kName = name; \
  NPUSAN_FIELDS(__VA_ARGS__)

// A family that has the fields and the meaning of another, under a name of its own.
#define NPUSAN_RECORD_LIKE(Base, Name, tag, name) \
  struct Name : Base {                            \
    static constexpr ::npusan::u8 kTag = tag;     \
    static constexpr const char* kName = name;    \
  }
