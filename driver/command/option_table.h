// The options that Clang does not have: npusan's own, and those of the vendor's compiler.
#pragma once

#include "driver/command/options.h"

namespace npusan::driver {

// The vendor's two languages differ in their defaults.
enum class DeviceLanguage { Cce, Asc };

// What the options of the table have said so far. Some settle only once all are known.
struct Choices {
  enum class Side { Both, Host, Device };

  void passOn(std::initializer_list<std::string> words);

  Options options;
  Side side = Side::Both;
  std::optional<DeviceLanguage> language;  // of every C++ source
  std::optional<Chip> chipOfArchitecture;
  std::optional<Chip> chipOfProduct;
  std::optional<bool> autoSync;
  bool bothKindsOfCore = false;
};

struct OptionRow {
  enum class Value {
    None,
    Optional,  // after =
    Required,  // after =, or as the next word
    Switch,    // reaches `apply` as "true" or "false"
  };

  const char* name;  // without dashes, as builds give one, two, or -mllvm and one
  Value value;
  // The error's text follows the option as it was given. Null if the option changes nothing that the model
  // runs.
  llvm::Error (*apply)(Choices& choices, llvm::StringRef value) = nullptr;
  const char* refusal = nullptr;  // why there is no model, and what to do
};

// `word` is such as --name=value. Null if the table lacks it.
const OptionRow* findOption(llvm::StringRef word);
// For a misspelt one. Empty if none is near.
std::string nearestOption(llvm::StringRef word);

// Such as "dav-2201 (910B, default), ...".
std::string architectures();

}  // namespace npusan::driver
