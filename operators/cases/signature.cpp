#include "operators/cases/signature.h"

namespace npusan::op {
namespace {

struct NameHint {
  const char* pattern;
  Role role;
};

// For inputs that are wide integers in every row. The first that fits.
constexpr NameHint kIntegerHints[] = {
    {"shape", Role::ShapeOfMain},
    {"^pad(ding)?s?$", Role::Paddings},
    {"group|cuseq|offsets|boundar", Role::Boundaries},
    {"len|size|count|num|^(top)?k$|step", Role::Count},
    {"ind|idx|ids?$|pos|label|target|arg|slot|table|token|map|^sorted", Role::Index},
    {"^([abxyz]|input|self|other|data|src|var|updates?|values?|acc|accum)[0-9]*$|mask|exponent", Role::Data},
};

constexpr NameHint kShapeHints[] = {
    {"^scalars$", Role::PerTensor},
    {"^(alpha|lr|learningrate|step|threshold|scalar|momentum|eps|epsilon|foundinf)$|decay|^beta[12]",
     Role::Scalar},
    {"gamma|beta|bias|weight|scale|offset|zeropoint", Role::PerColumn},
    {"mean|rstd|variance", Role::PerRow},
};

template <size_t kCount>
std::optional<Role> hintFor(const NameHint (&hints)[kCount], const std::string& name) {
  for (const NameHint& hint : hints) {
    if (llvm::Regex(hint.pattern).match(name)) return hint.role;
  }
  return std::nullopt;
}

bool isWideInteger(const Port& port) {
  return llvm::all_of(port.types, [](i32 number) {
    const ElementType* type = findElementType(number);
    return type != nullptr && type->kind == ElementType::Kind::Integer && type->bits >= 32;
  });
}

Role roleFor(const Port& port, bool isInput, bool hasOtherTypes) {
  const std::string name = foldedName(port.name);
  if (isInput && isWideInteger(port)) {
    if (const std::optional<Role> role = hintFor(kIntegerHints, name)) return *role;
    if (hasOtherTypes && !hintFor(kShapeHints, name)) return Role::Count;
  }
  return port.presence == Presence::List ? Role::Data : hintFor(kShapeHints, name).value_or(Role::Data);
}

}  // namespace

Signature::Signature(const Definition& source, bool hasDeterministicMode)
    : definition(source), attributes(source.attributes) {
  if (hasDeterministicMode) attributes.push_back({"deterministic_mode", AttributeType::Bool, false, "false"});
  if (source.inputs.empty()) throw UsageError(source.type + " has no input, so there is no shape to give it");
  for (const Port& each : llvm::concat<const Port>(source.inputs, source.outputs)) {
    roles_.push_back(roleFor(each, isInput(ports_.size()), !llvm::all_of(source.inputs, isWideInteger)));
    ports_.push_back(&each);
    if (each.types.empty() || each.types.size() != rows() || each.formats.size() != rows()) {
      throw UsageError(fmt::format("in the definition of {}, {} has {} and {}, and {} has {}", source.type,
                                   each.name, counted(each.types.size(), "type"),
                                   counted(each.formats.size(), "format"), port(0).name,
                                   counted(rows(), "type")));
    }
  }
  const auto inputs = llvm::seq<u32>(source.inputs.size());
  const auto main = llvm::find_if(inputs, [this](u32 index) {
    return roleOf(index) == Role::Data && port(index).presence != Presence::Optional;
  });
  if (main != inputs.end()) mainInput_ = *main;
}

std::optional<u32> Signature::aliasOf(u32 index) const {
  const auto input = std::ranges::find(definition.inputs, port(index).name, &Port::name);
  if (isInput(index) || input == definition.inputs.end()) return std::nullopt;
  return input - definition.inputs.begin();
}

bool namesAxis(const Attribute& attribute) {
  static const llvm::Regex kAxis("^((con)?cat_|split_)?(dim|axis)$");
  return attribute.type == AttributeType::Int && kAxis.match(attribute.name);
}

std::optional<u32> Signature::axisAttribute() const {
  const auto found = llvm::find_if(definition.attributes, namesAxis);
  if (found == definition.attributes.end()) return std::nullopt;
  return found - definition.attributes.begin();
}

std::optional<u32> Signature::attributeThatBounds(u32 index) const {
  static const llvm::Regex kCount("^num(.+)$|^(.+)num$");
  for (const auto& [place, attribute] : llvm::enumerate(attributes)) {
    for (const Words& match : matchesOf(kCount, foldedName(attribute.name))) {
      const std::string noun = match[1] + match[2];
      if (attribute.type == AttributeType::Int &&
          StringRef(foldedName(port(index).name)).contains(StringRef(noun).rtrim('s')))
        return place;
    }
  }
  return std::nullopt;
}

bool Signature::joinsList() const {
  return port(mainInput_).presence == Presence::List && definition.outputs.size() == 1 &&
         definition.outputs[0].presence != Presence::List && axisAttribute();
}

std::optional<u32> Signature::paddingsInput() const {
  const auto found = llvm::find(roles_, Role::Paddings);
  if (found == roles_.end()) return std::nullopt;
  return found - roles_.begin();
}

bool Signature::isGradient() const {
  return StringRef(definition.type).contains("Grad") || StringRef(definition.type).contains("Backward");
}

bool Signature::isDeterministic(const Words& values) const {
  return attributes.size() > definition.attributes.size() && values.back() == "true";
}

bool Signature::isUsable(u32 row) const {
  return llvm::all_of(ports_,
                      [row](const Port* each) { return findElementType(each->types[row]) != nullptr; });
}

bool Signature::isPlain(u32 row) const {
  return isUsable(row) && llvm::all_of(ports_, [row](const Port* each) {
           const TensorFormat* format = findFormat(each->formats[row]);
           return format != nullptr && format->plain;
         });
}

}  // namespace npusan::op
