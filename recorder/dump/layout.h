// A constant table of the types that dumps store. Code that treats every field alike walks it, and so is
// compiled once, not once for each record.
#pragma once

#include <array>
#include <span>

#include "recorder/base/names.h"
#include "recorder/dump/wire.h"

namespace npusan {

struct TypeLayout;

// An object of a stored type.
struct Stored {
  const TypeLayout* layout;
  const void* address;

  template <class Type>
  const Type* as() const;
};

struct TypeLayout {
  enum class Kind : u8 { Bool, Unsigned, Signed, Enum, Text, Array, List, Struct };

  Kind kind;
  std::string_view name;                     // of an enum or struct
  const char* names;                         // of its enumerators or fields, with commas between
  size_t bytes;                              // in memory
  std::span<const TypeLayout* const> parts;  // the types of a struct's fields, or the one of all items
  // Each is null for the kinds that it does not suit.
  u64 (*number)(const void* object);
  std::string_view (*text)(const void* object);
  size_t (*countParts)(const void* object);
  const void* (*partAddress)(const void* object, size_t index);

  Stored part(const void* object, size_t index) const {
    return {parts[kind == Kind::Struct ? index : 0], partAddress(object, index)};
  }
};

template <class Type>
consteval TypeLayout describeLayout();

template <class Type>
inline constexpr TypeLayout kLayout = describeLayout<Type>();

template <class... Types>
inline constexpr std::array<const TypeLayout*, sizeof...(Types)> kLayouts = {&kLayout<Types>...};

template <class Type>
consteval std::string_view declaredName() {
  // Such as "... [Type = npusan::Pipe]".
  const std::string_view signature = __PRETTY_FUNCTION__;
  const size_t start = signature.rfind(':') + 1;
  return signature.substr(start, signature.rfind(']') - start);
}

struct FieldTypes {
  template <class... Fields>
  TypeList<Fields...> operator()(const Fields&... /*fields*/) const {
    return {};
  }
};

template <class... Types>
consteval std::span<const TypeLayout* const> layoutsOf(TypeList<Types...> /*unused*/) {
  return kLayouts<Types...>;
}

struct FieldAddress {
  size_t index;

  template <class... Fields>
  const void* operator()(const Fields&... fields) const {
    return std::array<const void*, sizeof...(Fields)>{&fields...}[index];
  }
};

template <class Type>
consteval TypeLayout describeLayout() {
  using Kind = TypeLayout::Kind;
  TypeLayout layout{.bytes = sizeof(Type)};
  if constexpr (Text<Type>) {
    layout.kind = Kind::Text;
    layout.text = [](const void* object) { return std::string_view(*static_cast<const Type*>(object)); };
  } else if constexpr (std::is_array_v<Type> || List<Type>) {
    layout.kind = List<Type> ? Kind::List : Kind::Array;
    layout.parts = kLayouts<std::remove_cvref_t<decltype(std::declval<Type&>()[0])>>;
    layout.countParts = [](const void* object) { return std::size(*static_cast<const Type*>(object)); };
    layout.partAddress = [](const void* object, size_t index) -> const void* {
      return &(*static_cast<const Type*>(object))[index];
    };
  } else if constexpr (std::is_class_v<Type>) {
    layout.kind = Kind::Struct;
    layout.name = declaredName<Type>();
    layout.names = Type::kFieldNames;
    layout.parts = layoutsOf(decltype(std::declval<const Type&>().withFields(FieldTypes{})){});
    layout.partAddress = [](const void* object, size_t index) {
      return static_cast<const Type*>(object)->withFields(FieldAddress{index});
    };
  } else {
    if constexpr (std::is_enum_v<Type>) {
      layout.kind = Kind::Enum;
      layout.name = declaredName<Type>();
      layout.names = enumerators(Type{});
    } else {
      layout.kind = std::is_same_v<Type, bool> ? Kind::Bool
                    : std::is_signed_v<Type>   ? Kind::Signed
                                               : Kind::Unsigned;
    }
    layout.number = [](const void* object) { return static_cast<u64>(*static_cast<const Type*>(object)); };
  }
  return layout;
}

template <class Type>
Stored storedOf(const Type& object) {
  return {&kLayout<Type>, &object};
}

template <class Type>
const Type* Stored::as() const {
  return layout == &kLayout<Type> ? static_cast<const Type*>(address) : nullptr;
}

}  // namespace npusan
