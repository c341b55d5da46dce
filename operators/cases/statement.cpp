#include "operators/cases/statement.h"

namespace npusan::op {
namespace {

constexpr StringRef kNoAxes = "scalar";
constexpr StringRef kAbsent = "none";
constexpr StringRef kSorted = ":sorted";
constexpr i64 kLargestNumber = i64{1} << 40U;

i64 wholeNumberOf(StringRef text) {
  i64 number = 0;
  if (text.trim().getAsInteger(10, number) || number < -kLargestNumber || number > kLargestNumber)
    throw UsageError(fmt::format("'{}' is not a whole number of at most {}", text.str(), kLargestNumber));
  return number;
}

std::string attributeItem(AttributeType type, StringRef item) {
  if (type == AttributeType::Bool || type == AttributeType::ListBool) {
    if (item.equals_insensitive("true") || item == "1") return "true";
    if (item.equals_insensitive("false") || item == "0") return "false";
    throw UsageError(fmt::format("'{}' is not true or false", item.str()));
  }
  if (type == AttributeType::Float || type == AttributeType::ListFloat) {
    if (double number = 0; !llvm::to_float(item, number))
      throw UsageError(fmt::format("'{}' is not a number", item.str()));
  } else if (i64 number = 0; item.getAsInteger(10, number)) {
    throw UsageError(fmt::format("'{}' is not a whole number", item.str()));
  }
  return item.str();
}

std::string attributeValue(AttributeType type, StringRef text) {
  if (type == AttributeType::String) return text.str();
  if (type < AttributeType::String) return attributeItem(type, text.trim());
  Words lists;
  for (const std::string& list : partsOf(text.trim("[] "), '/')) {
    Words items = partsOf(list, ',');
    for (std::string& item : items) item = attributeItem(type, item);
    lists.push_back(llvm::join(items, ","));
  }
  return llvm::join(lists, "/");
}

// For one that has no default.
std::string firstGuessFor(const Attribute& attribute) {
  switch (attribute.type) {
    case AttributeType::Bool:
    case AttributeType::ListBool: return "false";
    case AttributeType::Float:
    case AttributeType::ListFloat: return "0.5";
    case AttributeType::String: return "";
    default: break;
  }
  if (attribute.type != AttributeType::Int) return "1";
  const std::string name = foldedName(attribute.name);
  if (llvm::Regex("^(head|hidden)(size|dim)$").match(name)) return kLastAxis;
  if (llvm::Regex("^(count|numel|numelements)$").match(name)) return kElementCount;
  return namesAxis(attribute) ? "0" : "1";
}

class StatementReader {
 public:
  explicit StatementReader(const Signature& signature)
      : signature_(signature), definition_(signature.definition) {
    statement_.sketch.operands.resize(signature.ports());
    statement_.statesShape.resize(signature.ports());
    statement_.statesAttribute.resize(signature_.attributes.size());
    for (u32 row = 0; row < signature.rows(); ++row) {
      if (signature.isUsable(row)) statement_.rows.push_back(row);
    }
    if (statement_.rows.empty())
      throw UsageError(definition_.type + " has no row of types that a kernel can hold");
    for (const Attribute& attribute : signature_.attributes)
      statement_.sketch.attributes.push_back(attribute.required ? firstGuessFor(attribute)
                                                                : attribute.defaultValue);
  }

  Statement read(const CaseText& text) {
    statement_.foreign = text.foreign;
    each(text.inputs, [this](const auto& name, StringRef value) {
      readOperand(placeOf(definition_.inputs, name, "input"), value);
    });
    each(text.outputs, [this](const auto& name, StringRef value) {
      readOperand(definition_.inputs.size() + placeOf(definition_.outputs, name, "output"), value);
    });
    each(text.attributes, [this](const auto& name, StringRef value) {
      const u32 place = placeOf(signature_.attributes, name, "attribute");
      const Attribute& attribute = signature_.attributes[place];
      // A file's null. For a string it is a word like any other.
      if (value != kAbsent || attribute.required || attribute.type == AttributeType::String)
        statement_.sketch.attributes[place] = attributeValue(attribute.type, value);
      statement_.statesAttribute[place] = true;
    });
    each(text.sizes, [this](const auto& name, StringRef value) { readLimits(name, value); });
    const auto plain = llvm::find_if(statement_.rows, [this](u32 row) { return signature_.isPlain(row); });
    statement_.sketch.row = plain != statement_.rows.end() ? *plain : statement_.rows.front();
    if (statement_.hasShapes) complete();
    return statement_;
  }

 private:
  template <class Read>
  static void each(const std::map<std::string, std::string>& table, Read read) {
    for (const auto& [name, value] : table) {
      try {
        read(name, value);
      } catch (const UsageError& error) {
        throw UsageError(fmt::format("{}={}: {}", name, value, error.what()));
      }
    }
  }

  template <class Item>
  u32 placeOf(const std::vector<Item>& items, const std::string& name, std::string_view noun) const {
    auto found = std::ranges::find(items, name, &Item::name);
    if (found == items.end())
      found =
          llvm::find_if(items, [&](const Item& item) { return foldedName(item.name) == foldedName(name); });
    if (found != items.end()) return found - items.begin();
    throw UsageError(fmt::format(
        "{} has no such {}; it has {}", definition_.type, noun,
        items.empty() ? "none" : llvm::join(llvm::map_range(items, std::mem_fn(&Item::name)), ", ")));
  }

  u32 sizeNamed(const std::string& name) {
    if (!llvm::is_contained(sizeNames_, name)) sizeNames_.push_back(name);
    if (sizeNames_.size() > kListLength)
      throw UsageError(fmt::format("a case may have {} sizes", kListLength));
    return llvm::find(sizeNames_, name) - sizeNames_.begin();
  }

  // Such as 17, N, 2*M*N, N/2 or N-1.
  Extent extentOf(StringRef text) {
    static const llvm::Regex kExtent(
        R"(^(-?[0-9]+|[A-Z][A-Z0-9_]*)((\*([0-9]+|[A-Z][A-Z0-9_]*))*)(/([0-9]+))?(\+([0-9]+)|(-[0-9]+))?$)");
    llvm::SmallVector<StringRef> groups;
    if (!kExtent.match(text, &groups))
      throw UsageError(
          fmt::format("'{}' is not a type, a format, a number or a size in capitals", text.str()));
    Extent extent;
    for (const std::string& term : partsOf((groups[1] + groups[2]).str(), '*')) {
      if (!llvm::isAlpha(term[0])) {
        if (__builtin_mul_overflow(extent.factor, wholeNumberOf(term), &extent.factor))
          throw UsageError("a number is too large");
      } else if (const u32 bit = 1U << sizeNamed(term);
                 (std::exchange(extent.sizes, extent.sizes | bit) & bit) != 0) {
        throw UsageError(fmt::format("a product may have {} only once", term));
      }
    }
    if (!groups[6].empty()) extent.divisor = wholeNumberOf(groups[6]);
    if (!groups[7].empty()) extent.offset = wholeNumberOf(groups[7].ltrim('+'));
    if (extent.divisor == 0) throw UsageError("it divides by 0");
    return extent;
  }

  Form formOf(StringRef text) {
    Form form;
    if (text == kNoAxes) return form;
    for (const StringRef axis : llvm::split(text, 'x')) form.push_back(extentOf(axis.trim()));
    if (form.size() > kMostAxes) throw UsageError(fmt::format("a tensor may have {} axes", kMostAxes));
    if (llvm::any_of(form, [](const Extent& extent) { return extent.factor < 0; }))
      throw UsageError("an axis is negative");
    return form;
  }

  void keepRows(u32 port, std::vector<i32> Port::* list, i32 wanted) {
    std::erase_if(statement_.rows, [&](u32 row) { return (signature_.port(port).*list)[row] != wanted; });
    if (statement_.rows.empty())
      throw UsageError(
          fmt::format("{} has no row of types and formats with this and the others", definition_.type));
  }

  void readValues(Operand& operand, StringRef text) {
    const bool sorted = text.consume_back(kSorted);
    const auto [low, high] = text.split("..");
    operand.fill = high.empty() ? FillKind::Listed : sorted ? FillKind::Sorted : FillKind::Range;
    for (const std::string& value : high.empty() ? partsOf(text, ',') : Words{low.str(), high.str()})
      operand.values.push_back(extentOf(value));
    if (operand.values.empty()) throw UsageError("no values follow the @");
  }

  void readOperand(u32 port, StringRef text) {
    Operand& operand = statement_.sketch.operands[port];
    const Presence presence = signature_.port(port).presence;
    if (text.contains('@')) readValues(operand, text.split('@').second);
    for (const std::string& part : partsOf(text.split('@').first, ':')) {
      if (const ElementType* type = findElementType(std::string_view(StringRef(part).lower()))) {
        keepRows(port, &Port::types, type->number);
      } else if (const TensorFormat* format = findFormat(std::string_view(part));
                 format != nullptr && statement_.statesShape[port]) {
        keepRows(port, &Port::formats, format->number);
      } else {
        statement_.statesShape[port] = true;
        if (part == kAbsent && presence == Presence::Required) throw UsageError("it is required");
        if (part == kAbsent) continue;
        statement_.hasShapes = true;
        for (const std::string& shape : partsOf(part, ',')) operand.forms.push_back(formOf(shape));
        if (operand.forms.size() > 1 && presence != Presence::List)
          throw UsageError("it is one tensor, whose axes are parted by x, as in 3x17");
      }
    }
  }

  // LEAST..MOST[/STEP], or one number.
  void readLimits(const std::string& name, StringRef text) {
    if (!llvm::is_contained(sizeNames_, name)) throw UsageError("no shape of the case has this size");
    const auto [range, step] = text.split('/');
    const auto [least, most] = range.split("..");
    const u32 size = sizeNamed(name);
    SizeLimits& limits = statement_.limits[size];
    limits = {wholeNumberOf(least), wholeNumberOf(most.empty() ? least : most),
              step.empty() ? 1 : wholeNumberOf(step)};
    if (limits.least < 0 || limits.step < 1 || limits.most / limits.step * limits.step < limits.least)
      throw UsageError("no size is in that range");
    statement_.sketch.sizes[size] = limits.nearest(statement_.sketch.sizes[size]);
  }

  // An output with no shape is inferred, or else gets that of the main input.
  void complete() {
    std::vector<Operand>& operands = statement_.sketch.operands;
    for (u32 port = 0; port < signature_.ports(); ++port) {
      if (statement_.statesShape[port]) continue;
      const Port& declared = signature_.port(port);
      if (signature_.isInput(port)) {
        if (declared.presence == Presence::Optional) continue;
        throw UsageError(fmt::format("input {} of {} has no shape; give every input one, or none",
                                     declared.name, definition_.type));
      }
      operands[port].forms = operands[signature_.mainInput()].forms;
      if (declared.presence != Presence::List) operands[port].forms.resize(1);
      operands[port].inferred = definition_.infersShapes;
      operands[port].reshaped = signature_.reshapesOutputs();
    }
  }

  const Signature& signature_;
  const Definition& definition_;
  Statement statement_;
  Words sizeNames_;
};

std::string shapesText(const std::vector<Shape>& shapes) {
  Words texts;
  for (const Shape& shape : shapes)
    texts.push_back(shape.empty() ? kNoAxes.str() : fmt::format("{}", fmt::join(shape, "x")));
  return shapes.empty() ? kAbsent.str() : llvm::join(texts, ",");
}

std::string valuesText(const Fill& fill) {
  if (fill.kind == FillKind::Data) return "";
  if (fill.kind == FillKind::Listed) return fmt::format("@{}", fmt::join(fill.values, ","));
  return fmt::format("@{}..{}{}", fill.values[0], fill.values[1],
                     fill.kind == FillKind::Sorted ? kSorted.str() : "");
}

}  // namespace

i64 SizeLimits::nearest(i64 size) const {
  const auto roundedUp = [this](i64 number) { return (number + step - 1) / step * step; };
  return std::clamp(roundedUp(size), roundedUp(least), most / step * step);
}

Statement readStatement(const CaseText& text, const Signature& signature) try {
  return StatementReader(signature).read(text);
} catch (const UsageError& error) {
  throw UsageError(text.origin.empty() ? error.what() : text.origin + ": " + error.what());
}

// A type or a format is named if it narrows the rows, until the case's own is the first that is left.
Words optionsFor(const Case& concrete, const Signature& signature) {
  std::vector<u32> earlier;
  for (u32 row = 0; row < signature.rows(); ++row) {
    if (row != concrete.row && signature.isUsable(row) &&
        (row < concrete.row || !signature.isPlain(concrete.row)))
      earlier.push_back(row);
  }
  Words options;
  for (u32 port = 0; port < signature.ports(); ++port) {
    const Port& declared = signature.port(port);
    const auto narrows = [&](const std::vector<i32>& list) {
      return std::erase_if(earlier, [&](u32 row) { return list[row] != list[concrete.row]; }) > 0;
    };
    const bool isInput = signature.isInput(port);
    const bool present = !concrete.tensors[port].empty();
    const bool withType = narrows(declared.types) || (isInput && present);
    const TensorFormat* format =
        narrows(declared.formats) ? findFormat(declared.formats[concrete.row]) : nullptr;
    const bool withShape = isInput ? present || declared.presence == Presence::List
                                   : !concrete.inferred[port] && !signature.aliasOf(port);
    Words parts;
    if (withType) parts.emplace_back(signature.typeOf(port, concrete.row).name);
    if (withShape || format != nullptr) parts.push_back(shapesText(concrete.tensors[port]));
    if (format != nullptr) parts.emplace_back(format->name);
    if (parts.empty()) continue;
    options.emplace_back(isInput ? "--input" : "--result");
    options.push_back(declared.name + "=" + llvm::join(parts, ":") +
                      (present ? valuesText(concrete.fills[port]) : ""));
  }
  for (const auto& [attribute, value] : llvm::zip(signature.attributes, concrete.attributes)) {
    if (attribute.required || value != attribute.defaultValue)
      options.insert(options.end(), {"--attr", attribute.name + "=" + value});
  }
  return options;
}

}  // namespace npusan::op
