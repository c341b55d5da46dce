#include "host_analyzer/listing/fields.h"

#include "recorder/base/names.h"

namespace npusan {
namespace {

template <class Type, class... Types>
concept OneOf = (std::is_same_v<Type, Types> || ...);

template <class Field>
Json fieldJson(const Field& field) {
  if constexpr (OneOf<Field, DataType, Reduction, Transport, Link>) {
    return field == Field::None ? Json() : Json(nameOf(field));
  } else if constexpr (NamedEnum<Field>) {
    return nameOf(field);
  } else if constexpr (requires { Field::kFieldNames; }) {
    Json members = Json::object();
    forEachField(field, [&members](std::string_view name, const auto& member) {
      members[std::string(name)] = fieldJson(member);
    });
    return members;
  } else if constexpr (std::is_array_v<Field> || List<Field>) {
    Json items = Json::array();
    for (const auto& item : field) items.push_back(fieldJson(item));
    return items;
  } else {
    return field;
  }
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

void clearAbsentRanks(Json& fields) {
  for (const auto& [name, value] : fields.items()) {
    if (name == "remoteRanks") std::replace(value.begin(), value.end(), Json(kNoRank), Json());
    if ((name == "rank" || name == "partner" || name.ends_with("Rank")) && value == kNoRank) value = nullptr;
  }
}

}  // namespace

Listing listRecord(const Record& record) {
  return std::visit([](const auto& fields) { return Listing{familyOf(fields), fieldJson(fields)}; }, record);
}

template <class Field>
void ChunkLister::addField(Listing& listing, const std::string& name, const Field& field) {
  if constexpr (std::is_same_v<Field, HostStack>) {
    if (name == "stack") {
      listing.stack = program_.stackOf(field);
      return;
    }
    if (name.ends_with("Stack")) {
      listing.fields[name] = stackJson(*stacks_, program_.stackOf(field));
      return;
    }
  } else if constexpr (std::is_same_v<Field, u64>) {
    if (name == "name" || name.ends_with("Name")) {
      const auto known = names_.find(field);
      listing.fields[name] = known == names_.end() ? Json() : Json(known->second);
      listing.fields[name + "Id"] = field;
      return;
    }
  }
  listing.fields[name] = fieldJson(field);
}

std::optional<Listing> ChunkLister::list(const Message& message) {
  if (const auto* module = std::get_if<ModuleSites>(&message)) program_.add(*module);
  if (const auto* name = std::get_if<InternedName>(&message)) names_[name->id] = name->text;
  return std::visit(
      [this]<class Payload>(const Payload& payload) -> std::optional<Listing> {
        if constexpr (OneOf<Payload, ProcessBegin, ProcessEnd, RunEnd, ModuleSites, CoreRecords, LaunchEnd,
                            DeviceFailure>) {
          return std::nullopt;
        } else {
          Listing listing{familyOf(payload), Json::object()};
          forEachField(payload, [&](std::string_view name, const auto& field) {
            this->addField(listing, std::string(name), field);
          });
          clearAbsentRanks(listing.fields);
          return listing;
        }
      },
      message);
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
