#include "plugin/table/overloads.h"

#include <algorithm>
#include <cctype>
#include <unordered_map>

#include "recorder/chip/soc.h"

namespace npusan::table {
namespace {

std::string_view qualifierOf(Space space) {
  switch (space) {
    case Space::L1: return "__cbuf__";
    case Space::L0A: return "__ca__";
    case Space::L0B: return "__cb__";
    case Space::L0C: return "__cc__";
    case Space::UB: return "__ubuf__";
    case Space::FB: return "__fbuf__";
    default: return "__gm__";
  }
}

std::string_view spellingOf(Type type) {
  switch (type) {
    case Type::Void:
    case Type::S4: return "void";
    case Type::S8: return "int8_t";
    case Type::U8: return "uint8_t";
    case Type::S16: return "int16_t";
    case Type::U16: return "uint16_t";
    case Type::F16: return "half";
    case Type::BF16: return "bfloat16_t";
    case Type::S32: return "int32_t";
    case Type::U32: return "uint32_t";
    case Type::F32: return "float";
    case Type::S64: return "int64_t";
    case Type::U64: return "uint64_t";
    case Type::F8E4M3: return "float8_e4m3_t";
    case Type::F8E5M2: return "float8_e5m2_t";
    case Type::HiF8: return "hifloat8_t";
    case Type::F4E2M1: return "float4_e2m1x2_t";
    case Type::F4E1M2: return "float4_e1m2x2_t";
  }
  return {};
}

std::string expand(std::string_view spelling, const Variant& variant) {
  std::string text;
  for (size_t i = 0; i < spelling.size(); ++i) {
    if (spelling[i] == '@') {
      text += qualifierOf(variant.spaces[spelling[++i] - '0']);
    } else if (spelling[i] == '$') {
      text += spellingOf(variant.types[spelling[++i] - '0']);
    } else {
      text += spelling[i];
    }
  }
  return text;
}

// "__ubuf__ const uint8_t*" becomes "ubuf_uint8".
std::string abbreviate(std::string type) {
  for (const std::string_view noise : {"const ", "volatile ", "__", "_t", "*"}) {
    for (size_t at = 0; (at = type.find(noise)) != std::string::npos;) type.erase(at, noise.size());
  }
  for (char& letter : type) letter = letter == ' ' ? '_' : letter;
  return type;
}

// Chips can give one prototype different meanings. So unless the default chip has a row, its labels
// name the first chip that does.
std::string chipSuffixOf(Units units) {
  const ChipInfo* first =
      std::ranges::find_if(kChips, [units](const ChipInfo& info) { return units.has(info.chip); });
  if (units.has(kDefaultChip) || first == std::end(kChips)) return {};
  std::string suffix = ".";
  for (const unsigned char letter : shortNameOf(first->chip))
    suffix += static_cast<char>(std::tolower(letter));
  return suffix;
}

std::string labelOf(const Row& row, const std::vector<std::string>& parameters) {
  std::string label = row.name;
  if (row.entry == Entry::CompilerHook) return label;
  label += chipSuffixOf(row.units);
  for (const std::string& parameter : parameters) label += "." + abbreviate(parameter);
  return label;
}

Overload overloadOf(const Row& row, const Form& form, const Types& types) {
  const auto opcode = static_cast<u16>(&row - rows().data());
  const Variant variant{opcode,
                        row.pipe,
                        row.op,
                        {row.spaces[0], row.spaces[1], row.spaces[2]},
                        {types[0], types[1], types[2]}};
  std::vector<std::string> parameters;
  parameters.reserve(form.parameters.size());
  for (const std::string_view spelling : form.parameters) parameters.push_back(expand(spelling, variant));
  return {&row, &form, variant, expand(row.returns, variant), parameters, labelOf(row, parameters)};
}

}  // namespace

const std::vector<Overload>& overloads() {
  static const std::vector<Overload> kOverloads = [] {
    std::vector<Overload> all;
    for (const Row& row : rows()) {
      for (const Form& form : row.forms) {
        for (const Types& types : row.types) all.push_back(overloadOf(row, form, types));
      }
    }
    return all;
  }();
  return kOverloads;
}

const Overload* findIntrinsic(std::string_view symbol) {
  static const auto kByLabel = [] {
    std::unordered_map<std::string_view, const Overload*> byLabel;
    for (const Overload& overload : overloads()) byLabel.emplace(overload.label, &overload);
    return byLabel;
  }();
  if (!symbol.starts_with(kIntrinsicPrefix)) return nullptr;
  const auto found = kByLabel.find(symbol.substr(kIntrinsicPrefix.size()));
  return found == kByLabel.end() ? nullptr : found->second;
}

}  // namespace npusan::table
