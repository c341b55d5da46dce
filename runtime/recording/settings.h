// What `npusan run` has chosen for the programs under it.
#pragma once

#include <cstdlib>
#include <string_view>

namespace npusan::model {

// Empty if it is not set.
inline std::string_view setting(const char* name) {
  const char* value = std::getenv(name);
  return value != nullptr ? value : "";
}

// For a number that must be positive.
inline double settingOr(const char* name, double otherwise) {
  const char* text = std::getenv(name);
  const double value = text != nullptr ? std::strtod(text, nullptr) : 0;
  return value > 0 ? value : otherwise;
}

}  // namespace npusan::model
