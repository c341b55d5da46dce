// The instruction table. A row is all that is declared about an intrinsic: its prototypes, hooks,
// probes, model entry points and documentation are generated from it.
#pragma once

#include <array>
#include <string>
#include <string_view>
#include <vector>

#include "plugin/abi/context.h"
#include "recorder/records/scalar.h"

namespace npusan::table {

constexpr Units k310P = Units::of(Chip::Ascend310P, CoreKind::Vector);
constexpr Units k910BVector = Units::of(Chip::Ascend910B, CoreKind::Vector);
constexpr Units k910BCube = Units::of(Chip::Ascend910B, CoreKind::Cube);
constexpr Units k950Vector = Units::of(Chip::Ascend950, CoreKind::Vector);
constexpr Units k950Cube = Units::of(Chip::Ascend950, CoreKind::Cube);
constexpr Units k910B = k910BVector | k910BCube;
constexpr Units k950 = k950Vector | k950Cube;
constexpr Units kEveryCore = k310P | k910B | k950;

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

// One way to call an intrinsic, read off the signature of its decoder.
struct Form {
  template <class Result, class... Parameters>
  Form(std::string_view decoderName, Result (* /*decoder*/)(const Context&, Parameters...))
      : decoder(decoderName), family(Result::kName), parameters{spellingOf<Parameters>()...} {}

  std::string_view decoder;
  std::string_view family;
  std::vector<std::string_view> parameters;
};

#define NPUSAN_FORM(...) ::npusan::table::Form(#__VA_ARGS__, &::npusan::decode::__VA_ARGS__)

// For the destination, the source and the second source.
using Spaces = std::array<Space, Variant::kOperands>;
using Types = std::array<Type, Variant::kOperands>;

// How well the public sources agree on a footprint.
enum class Evidence : u8 { Corroborated, OneSource, Inferred };

enum class Entry : u8 {
  Intrinsic,     // kernels call it, and it is recorded
  Unrecorded,    // kernels call it, and it touches no memory
  CompilerHook,  // only the compiler pass calls it
};

struct Row {
  std::string name;
  Units units = kEveryCore;
  Pipe pipe = Pipe::S;
  Spaces spaces = {Space::UB, Space::UB, Space::UB};
  std::vector<Types> types = {Types{}};  // one overload of each form for each
  std::vector<Form> forms;
  u8 op = 0;
  std::string_view returns = "void";
  Entry entry = Entry::Intrinsic;
  bool executed = true;  // the CPU model computes its results
  Evidence evidence = Evidence::Corroborated;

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
void addMoveRows(Rows& rows);
void addVectorRows(Rows& rows);

}  // namespace npusan::table
