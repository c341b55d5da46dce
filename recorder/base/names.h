// Names of enumerators and fields, as their declarations spell them.
#pragma once

#include <string_view>

#include "recorder/base/reflection.h"

namespace npusan {

constexpr std::string_view nthName(std::string_view commaSeparated, unsigned index) {
  for (; index > 0; --index) commaSeparated.remove_prefix(commaSeparated.find(',') + 2);
  return commaSeparated.substr(0, commaSeparated.find(','));
}

template <class Enum>
concept NamedEnum = requires(Enum value) { enumerators(value); };

template <NamedEnum Enum>
constexpr std::string_view nameOf(Enum value) {
  return nthName(enumerators(value), indexOf(value));
}

}  // namespace npusan
