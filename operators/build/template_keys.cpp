#include "operators/build/template_keys.h"

#include "operators/base/element_types.h"

namespace npusan::op {
namespace {

constexpr size_t kMostTemplateKeys = 200'000;
// By the number of ASCENDC_TPL_AIV_ONLY and the others.
constexpr std::string_view kKernelTypes[] = {"AIV_ONLY",    "AIC_ONLY",    "",           "", "MIX_AIV_1_0",
                                             "MIX_AIC_1_0", "MIX_AIC_1_1", "MIX_AIC_1_2"};

// One @@ASCENDC_TPL_KIND_DECL_name@@ = {values}, or the same with SEL.
struct Parameter {
  u64 placeOf(u64 value) const { return places.contains(value) ? places.at(value) : values.size(); }

  std::string kind;
  std::string name;
  std::vector<u64> values;
  u32 bits = 8;
  std::map<u64, u64> places;  // of each value of a UINT
};

// The vendor's build passes over what is no number, such as a macro that was never defined.
std::optional<u64> numberOf(StringRef text) {
  text = text.trim("() \t\n");
  if (text == "true" || text == "false") return text == "true" ? 1 : 0;
  if (u64 number = 0; !text.rtrim("uUlL").getAsInteger(0, number)) return number;
  text.consume_front("C_");
  if (const ElementType* type = findElementType(std::string_view(text))) return type->number;
  if (const TensorFormat* format =
          text.consume_front("FORMAT_") ? findFormat(std::string_view(text)) : nullptr)
    return format->number;
  return std::nullopt;
}

// A mode comes first: 0 for ranges, 1 for a list, and 2 for ranges and then a list.
std::vector<u64> unsignedValues(llvm::ArrayRef<u64> numbers) {
  if (numbers.size() < 2 || numbers[0] == 1) return numbers.drop_front(numbers.empty() ? 0 : 1);
  std::vector<u64> values;
  u64 ranges = numbers[1];
  for (numbers = numbers.drop_front(2); ranges > 0 && numbers.size() >= 2;
       --ranges, numbers = numbers.drop_front(2)) {
    for (u64 value = numbers[0]; value <= numbers[1] && values.size() < kMostTemplateKeys; ++value)
      values.push_back(value);
  }
  llvm::append_range(values, numbers);
  return values;
}

std::vector<Parameter> parametersIn(StringRef text, const std::string& role) {
  const llvm::Regex pattern(
      "@@ASCENDC_TPL_(DTYPE|DATATYPE|FORMAT|UINT|BOOL|SHARED_KERNEL_TYPE|KERNEL_TYPE)_" + role +
      R"(_?([A-Za-z0-9_]*) *@@[ \n]*=[ \n]*\{([^}]*)\})");
  std::vector<Parameter> parameters;
  for (const Words& match : matchesOf(pattern, text)) {
    Parameter& parameter = parameters.emplace_back(match[1], match[2]);
    for (const std::string& value : partsOf(match[3], ',')) {
      if (const std::optional<u64> number = numberOf(value)) parameter.values.push_back(*number);
    }
    if (parameter.kind == "BOOL") parameter.bits = 1;
    if (parameter.kind != "UINT" || parameter.values.empty()) continue;
    const bool hasWidth = role == "DECL";
    if (hasWidth) parameter.bits = parameter.values.front();
    parameter.values = unsignedValues(llvm::ArrayRef(parameter.values).drop_front(hasWidth ? 1 : 0));
    for (const auto& [place, value] : llvm::enumerate(parameter.values))
      parameter.places.emplace(value, place);
  }
  return parameters;
}

std::string kernelTypeOf(u64 number) {
  return std::string(number < std::size(kKernelTypes) ? kKernelTypes[number] : "");
}

// Keys are packed from bit 0 up. A UINT is stored as its place in the declared list.
std::map<u64, TemplateKey> keysOfSelection(const std::vector<Parameter>& declared,
                                           const std::vector<Parameter>& selected) {
  std::map<u64, TemplateKey> keys = {{0, {}}};
  for (const Parameter& parameter : selected) {
    if (parameter.kind == "KERNEL_TYPE" && !parameter.values.empty())
      keys[0].kernelType = kernelTypeOf(parameter.values[0]);
  }
  u32 shift = 0;
  for (const Parameter& parameter : declared) {
    const auto choice = std::ranges::find(selected, parameter.name, &Parameter::name);
    if (choice == selected.end() || shift >= 64) return {};
    std::map<u64, TemplateKey> longer;
    for (const u64 value : choice->values) {
      const u64 code = parameter.kind == "UINT" ? parameter.placeOf(value) : value;
      for (const auto& [key, shorter] : keys) {
        TemplateKey& added = longer[key | code << shift] = shorter;
        added.arguments += (shift == 0 ? "" : ", ") + (parameter.kind == "DATATYPE"
                                                           ? fmt::format("TypeFromId<{}>::type", value)
                                                           : std::to_string(value));
        if (parameter.kind == "SHARED_KERNEL_TYPE") added.kernelType = kernelTypeOf(value);
      }
      if (longer.size() > kMostTemplateKeys)
        throw UsageError(fmt::format("the kernel has more than {} template tiling keys", kMostTemplateKeys));
    }
    keys = std::move(longer);
    shift += parameter.bits;
  }
  return keys;
}

}  // namespace

std::map<u64, TemplateKey> templateKeysIn(StringRef preprocessed) {
  std::map<u64, TemplateKey> keys;
  const auto [before, selections] = preprocessed.split("@@ASCENDC_TPL_LISTS");
  if (selections.empty()) return keys;
  const std::vector<Parameter> declared = parametersIn(before.substr(before.find("@@")), "DECL");
  for (const StringRef selection : llvm::split(selections.take_front(selections.find(';')), "@@{"))
    keys.merge(keysOfSelection(declared, parametersIn(selection, "SEL")));
  return keys;
}

}  // namespace npusan::op
