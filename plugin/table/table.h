// The instruction table. A row is all that is declared about an intrinsic: its prototypes, hooks,
// probes, model entry points and documentation are generated from it.
#pragma once

#include <array>
#include <string>
#include <string_view>
#include <vector>

#include "plugin/abi/context.h"
#include "plugin/table/availability.h"
#include "recorder/records/all.h"

namespace npusan::table {

template <class Parameter>
constexpr std::string_view spellingOf() {
  if constexpr (std::is_class_v<Parameter>) {
    return Parameter::kSpelling;
  } else if constexpr (std::is_same_v<Parameter, bool>) {
    return "bool";
  } else {
    constexpr std::array<std::string_view, 4> kSigned = {"int8_t", "int16_t", "int32_t", "int64_t"};
    constexpr std::array<std::string_view, 4> kUnsigned = {"uint8_t", "uint16_t", "uint32_t", "uint64_t"};
    return (std::is_signed_v<Parameter> ? kSigned : kUnsigned)[__builtin_ctz(sizeof(Parameter))];
  }
}

template <class Family, class... Families>
constexpr bool isAmong(TypeList<Families...> /*unused*/) {
  return (std::is_same_v<Family, Families> || ...);
}

// One way to call an intrinsic, read off the signature of its decoder.
struct Form {
  template <class Result, class... Parameters>
  Form(std::string_view decoderName, Result (* /*decoder*/)(const Context&, Parameters...))
      : decoder(decoderName), family(Result::kName), parameters{spellingOf<Parameters>()...} {
    if constexpr (requires { Result::kTag; }) {
      static_assert(isAmong<Result>(AllRecords{}),
                    "no reader knows this record: add it to its group's TypeList in recorder/records/");
    }
  }

  std::string_view decoder;
  std::string_view family;
  std::vector<std::string_view> parameters;
};

#define NPUSAN_FORM(...) ::npusan::table::Form(#__VA_ARGS__, &::npusan::decode::__VA_ARGS__)

// For the destination, the source and the second source.
using Spaces = std::array<Space, Variant::kOperands>;
using Types = std::array<Type, Variant::kOperands>;

// What the public sources say of an instruction's usual modes: its footprint, or else its effect.
enum class Evidence : u8 {
  Corroborated,  // the vendor's documents and msSanitizer agree
  OneSource,     // only one of them gives it, or they differ
  Inferred,      // worked out from related instructions
  Unknown,       // it has no model
  Own,           // npusan defines it, and no chip has it
};

// Cores for which the sources say less than for the row's others.
struct Doubt {
  Units units;
  Evidence evidence;
};

// The default of a field that has none. It is compiled only where a row leaves that field out.
template <class Field>
Field mustBeGiven() {
  static_assert(false, "a row of the instruction table must give its .units and its .evidence");
}

enum class Entry : u8 {
  Intrinsic,     // kernels call it, and it is recorded
  Unrecorded,    // kernels call it, and it touches no memory
  CompilerHook,  // only the compiler pass calls it
  Wrapped,       // as Intrinsic, but through a template of the prelude, to which it is __npusan_<name>
  Model,         // nothing calls it, and the CPU model writes its records
};

struct Row {
  std::string name;
  Units units = mustBeGiven<Units>();
  Evidence evidence = mustBeGiven<Evidence>();
  Doubt doubt{};
  Pipe pipe = Pipe::S;
  Spaces spaces = {Space::UB, Space::UB, Space::UB};
  std::vector<Types> types = {Types{}};  // one overload of each form for each
  std::vector<Form> forms;
  u8 op = 0;
  std::string_view returns = "void";
  Entry entry = Entry::Intrinsic;
  bool executed = true;  // the CPU model computes its results

  // Such a row takes any arguments.
  bool unmodelled() const { return forms.front().family == Unmodelled::kName; }
};

using Rows = std::vector<Row>;

// A row's index is its opcode.
const Rows& rows();

// Overloads in which all operands have the same type.
std::vector<Types> eachOf(std::initializer_list<Type> types);

template <class Enum>
constexpr u8 opOf(Enum value) {
  return static_cast<u8>(value);
}

// Declares intrinsics that compile but have no model. A run that reaches one is incomplete.
void addUnmodelled(Rows& rows, Units units, Pipe pipe, std::string_view spaceSeparatedNames);

void addScalarRows(Rows& rows);
void addSyncRows(Rows& rows);
void addThreadRows(Rows& rows);
void addMoveRows(Rows& rows);
void addVectorRows(Rows& rows);
void addRegisterRows(Rows& rows);

}  // namespace npusan::table
