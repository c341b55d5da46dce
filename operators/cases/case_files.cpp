#include "operators/cases/case_files.h"

#include "host_analyzer/base/input_error.h"
#include "operators/cases/csv_cases.h"
#include "operators/cases/json_values.h"

namespace npusan::op {
namespace {

using llvm::json::Object;
using llvm::json::Value;

constexpr u64 kLargestCaseFile = u64{64} << 20U;

void readOwnCase(const Object& source, CaseText& text) {
  const std::map<std::string, std::map<std::string, std::string>*> tables = {{"inputs", &text.inputs},
                                                                             {"outputs", &text.outputs},
                                                                             {"attributes", &text.attributes},
                                                                             {"sizes", &text.sizes}};
  for (const auto& [key, value] : source) {
    const std::string name = StringRef(key).lower();
    if (name == "operator") text.type = wordsOf(value);
    if (name == "operator" || name == "name") continue;
    if (!tables.contains(name) || value.getAsObject() == nullptr) {
      throw UsageError(fmt::format(
          "{}: '{}' is not operator or name, or one of the objects inputs, outputs, attributes and sizes",
          text.origin, key.str()));
    }
    for (const auto& [item, words] : *value.getAsObject())
      (*tables.at(name))[item.str()] = name.ends_with("puts") ? shapeWordsOf(words) : wordsOf(words);
  }
}

// By its name, or else the next that is free.
template <class Item>
const Item* itemFor(const std::vector<Item>& items, const Object& parameter,
                    const std::map<std::string, std::string>& taken) {
  const std::string name = foldedName(parameter.getString("name").value_or(""));
  auto found = llvm::find_if(items, [&name](const Item& item) { return foldedName(item.name) == name; });
  if (found == items.end())
    found = llvm::find_if(items, [&taken](const Item& item) { return !taken.contains(item.name); });
  return found != items.end() ? &*found : nullptr;
}

// The vendor's atk files follow the aclnn call, whose parameters are mostly those of the definition. A list
// of tensors, or the items of an attribute, is a list of parameters.
bool readCallParameter(const Value& entry, const Definition& definition, CaseText& text) {
  const llvm::ArrayRef<Value> parts = entry.getAsArray() != nullptr ? itemsOf(&entry) : llvm::ArrayRef(entry);
  if (parts.empty() || llvm::any_of(parts, [](const Value& part) { return part.getAsObject() == nullptr; }))
    return false;
  const Object& first = *parts[0].getAsObject();
  const StringRef kind = first.getString("type").value_or("");
  const auto joined = [parts](StringRef key, std::string (*words)(const Value&)) {
    return llvm::join(llvm::map_range(parts,
                                      [&](const Value& part) {
                                        const Value* value = part.getAsObject()->get(key);
                                        return words(value != nullptr ? *value : Value(nullptr));
                                      }),
                      ",");
  };
  if (kind.starts_with("attr")) {
    const Attribute* attribute = itemFor(definition.attributes, first, text.attributes);
    if (attribute != nullptr) text.attributes[attribute->name] = joined("range_values", wordsOf);
    return attribute != nullptr;
  }
  const Port* port = itemFor(definition.inputs, first, text.inputs);
  if (port == nullptr) return false;
  const std::string shapes = joined("shape", shapeWordsOf);
  text.inputs[port->name] = kind.starts_with("scalar") ? std::to_string(parts.size())
                            : shapes == "none"         ? shapes
                                               : first.getString("dtype").value_or("").str() + ":" + shapes;
  return true;
}

std::vector<CaseText> readJsonCases(const std::string& file, StringRef json, const Definition& definition) {
  const Value root = parseJsonFile(file, json);
  std::vector<CaseText> cases;
  for (const Value& entry : root.getAsArray() != nullptr ? itemsOf(&root) : llvm::ArrayRef(root)) {
    CaseText& text = cases.emplace_back(fmt::format("{}: case {}", file, cases.size() + 1));
    if (entry.getAsObject() == nullptr) throw UsageError(text.origin + " is not an object");
    const llvm::json::Array* parameters = entry.getAsObject()->getArray("inputs");
    text.foreign = parameters != nullptr;
    if (!text.foreign) {
      readOwnCase(*entry.getAsObject(), text);
    } else if (!llvm::all_of(*parameters,
                             [&](const Value& each) { return readCallParameter(each, definition, text); })) {
      text.inputs.clear();
    }
  }
  return cases;
}

}  // namespace

CaseFile::CaseFile(const fs::path& path) : name(path) {
  const Stream stream(std::fopen(name.c_str(), "re"));
  const auto room = std::make_unique_for_overwrite<char[]>(kLargestCaseFile + 1);
  const size_t size = stream ? std::fread(room.get(), 1, kLargestCaseFile + 1, stream.get()) : 0;
  if (!stream || std::ferror(stream.get()) != 0) failWithErrno("cannot read " + name);
  if (size > kLargestCaseFile)
    throw UsageError(fmt::format("{} is larger than {} MiB", name, kLargestCaseFile >> 20U));
  bytes.assign(room.get(), size);
}

std::vector<CaseText> readCaseFile(const CaseFile& file, const Signature& signature) {
  const StringRef text = requireUtf8(file.name, file.bytes);
  const bool isJson = text.ltrim().starts_with("[") || text.ltrim().starts_with("{");
  std::vector<CaseText> cases;
  if (!text.trim().empty())
    cases = isJson ? readJsonCases(file.name, text, signature.definition)
                   : readCsvCases(file.name, text, signature);
  if (cases.empty()) throw UsageError(file.name + " has no case");
  return cases;
}

}  // namespace npusan::op
