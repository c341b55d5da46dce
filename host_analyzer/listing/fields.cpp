#include "host_analyzer/listing/fields.h"

#include "recorder/dump/layout.h"

namespace npusan {
namespace {

template <class... Enums>
bool isNoneOf(Stored field) {
  return ((field.as<Enums>() != nullptr && *field.as<Enums>() == Enums::None) || ...);
}

Json fieldJson(Stored field) {
  using Kind = TypeLayout::Kind;
  const TypeLayout& type = *field.layout;
  switch (type.kind) {
    case Kind::Bool: return type.number(field.address) != 0;
    case Kind::Unsigned: return type.number(field.address);
    case Kind::Signed: return static_cast<i64>(type.number(field.address));
    case Kind::Text: return type.text(field.address);
    case Kind::Enum:
      if (isNoneOf<DataType, Reduction, Transport, Link>(field)) return nullptr;
      return nthName(type.names, type.number(field.address));
    case Kind::Array:
    case Kind::List: {
      Json items = Json::array();
      for (size_t i = 0; i < type.countParts(field.address); ++i)
        items.push_back(fieldJson(type.part(field.address, i)));
      return items;
    }
    case Kind::Struct: break;
  }
  Json members = Json::object();
  for (size_t i = 0; i < type.parts.size(); ++i)
    members[std::string(nthName(type.names, i))] = fieldJson(type.part(field.address, i));
  return members;
}

// Scripts take these three families to be about GM, so pinned memory has names of its own.
template <class Payload>
std::string_view familyOf(const Payload& /*payload*/) {
  return Payload::kName;
}
std::string_view familyOf(const Allocate& allocate) {
  return allocate.kind == AllocationKind::Pinned ? "pinned_allocate" : Allocate::kName;
}
std::string_view familyOf(const Free& free) { return free.pinned ? "pinned_free" : Free::kName; }
std::string_view familyOf(const HostTransfer& transfer) {
  return transfer.dst == 0 && transfer.src == 0 ? "pinned_transfer" : HostTransfer::kName;
}

struct Named {
  std::string_view family;
  Stored fields;
};

template <class Variant>
Named namedOf(const Variant& variant) {
  return std::visit([](const auto& held) { return Named{familyOf(held), storedOf(held)}; }, variant);
}

template <class... Payloads>
bool isAnyOf(const Message& message) {
  return (std::holds_alternative<Payloads>(message) || ...);
}

void clearAbsentRanks(Json& fields) {
  for (const auto& [name, value] : fields.items()) {
    if (name == "remoteRanks") std::replace(value.begin(), value.end(), Json(kNoRank), Json());
    if ((name == "rank" || name == "partner" || name.ends_with("Rank")) && value == kNoRank) value = nullptr;
  }
}

}  // namespace

Listing listRecord(const Record& record) {
  const Named named = namedOf(record);
  return {named.family, fieldJson(named.fields)};
}

void ChunkLister::addField(Listing& listing, const std::string& name, const Stored& field) {
  if (const auto* stack = field.as<HostStack>()) {
    if (name == "stack") {
      listing.stack = program_->stackOf(*stack);
      return;
    }
    if (name.ends_with("Stack")) {
      listing.fields[name] = stackJson(program_->stacks(), program_->stackOf(*stack));
      return;
    }
  } else if (const auto* id = field.as<u64>()) {
    if (name == "name" || name.ends_with("Name")) {
      const std::string* known = program_->findName(*id);
      listing.fields[name] = known == nullptr ? Json() : Json(*known);
      listing.fields[name + "Id"] = *id;
      return;
    }
  }
  listing.fields[name] = fieldJson(field);
}

std::optional<Listing> ChunkLister::list(const Message& message) {
  if (isAnyOf<ProcessBegin, ProcessEnd, RunEnd, ModuleSites, CoreRecords, LaunchEnd, DeviceFailure,
              CurrentTest>(message))
    return std::nullopt;
  const auto [family, payload] = namedOf(message);
  const TypeLayout& type = *payload.layout;
  Listing listing{family, Json::object()};
  for (size_t i = 0; i < type.parts.size(); ++i)
    addField(listing, std::string(nthName(type.names, i)), type.part(payload.address, i));
  clearAbsentRanks(listing.fields);
  return listing;
}

std::string fieldsText(const Json& fields) {
  std::string text;
  for (const auto& [name, value] : fields.items()) {
    if (value.is_null()) continue;
    text += (text.empty() ? "" : " ") + name + "=";
    text += value.is_object()   ? "(" + fieldsText(value) + ")"
            : value.is_string() ? value.get<std::string>()
                                : value.dump(-1, ' ', false, Json::error_handler_t::replace);
  }
  return text;
}

}  // namespace npusan
