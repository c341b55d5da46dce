#include "plugin/generator/emitters.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <set>

#include "plugin/table/overloads.h"
#include "recorder/base/names.h"
#include "recorder/records/all.h"

namespace npusan::table {
namespace {

constexpr std::string_view kBanner = "// Generated from the instruction table.\n";

// The type in which an entry point receives an operand: the same registers, without the prelude.
std::string_view abiTypeOf(std::string_view type) {
  if (type.ends_with('*')) return "uint64_t";
  if (type == "half") return "_Float16";
  if (type == "bfloat16_t") return "__bf16";
  const bool builtIn = type.starts_with("int") || type.starts_with("uint") || !type.ends_with("_t");
  return builtIn ? type : "uint32_t";
}

// An extern function named by `symbol`, whose body ends by passing its operands to `callee`.
std::string entryPoint(const Overload& overload, std::string_view prefix, std::string_view returns,
                       std::vector<std::string> parameters, std::string_view callee,
                       std::string_view leading) {
  std::string words;
  for (size_t i = 0; i < overload.parameters.size(); ++i) {
    parameters.push_back(fmt::format("{} a{}", abiTypeOf(overload.parameters[i]), i));
    words += fmt::format(", toWord(a{})", i);
  }
  const Variant& v = overload.variant;
  const std::string variant = fmt::format(
      "{{{}, Pipe::{}, {}, {{Space::{}, Space::{}, Space::{}}}, {{Type::{}, Type::{}, Type::{}}}}}", v.opcode,
      nameOf(v.pipe), v.op, nameOf(v.spaces[0]), nameOf(v.spaces[1]), nameOf(v.spaces[2]), nameOf(v.types[0]),
      nameOf(v.types[1]), nameOf(v.types[2]));
  std::string call =
      fmt::format("{}<&decode::{}>({}kVariant{})", callee, overload.form->decoder, leading, words);
  if (returns != "void") call = fmt::format("return fromWord<{}>({})", returns, call);
  const std::string declaration = fmt::format("{} {}{}({})", returns, prefix.substr(2),
                                              &overload - overloads().data(), fmt::join(parameters, ", "));
  return fmt::format(
      "[[gnu::visibility(\"default\")]] {0} __asm__(\"{1}{2}\");\n"
      "{0} {{ static constexpr Variant kVariant{3}; {4}; }}\n",
      declaration, prefix, overload.label, variant, call);
}

template <class Emit>
std::string entryPointsExcept(Entry skipped, Emit emit) {
  std::string text = fmt::format("{}namespace npusan {{\n", kBanner);
  for (const Overload& overload : overloads()) {
    if (overload.row->entry != skipped && overload.row->entry != Entry::Model) text += emit(overload);
  }
  return text + "}\n";
}

// Most of a trace is these few hooks, so each gets a body of its own in which its variant is constant.
bool isFrequent(const Overload& overload) {
  const std::string_view family = overload.form->family;
  return family == SetFlag::kName || family == WaitFlag::kName || family == Barrier::kName ||
         family == ScalarAccess::kName || family == BurstCopy::kName;
}

std::string prototypeOf(const Overload& overload) {
  const std::string parameters =
      overload.row->unmodelled() ? "..." : fmt::format("{}", fmt::join(overload.parameters, ", "));
  // Sources declare some of these again, with another return type. This overload then wins.
  const std::string_view preference = parameters.empty() ? " __attribute__((enable_if(true, \"\")))" : "";
  const std::string_view prefix = overload.row->entry == Entry::Wrapped ? "__npusan_" : "";
  return fmt::format("{} {}{}({}) noexcept __asm__(\"{}{}\"){};\n", overload.returns, prefix,
                     overload.row->name, parameters, kIntrinsicPrefix, overload.label, preference);
}

// Other chips' intrinsics are declared too, so that using one is a finding with a clear message.
std::string prototypesFor(Chip chip) {
  std::set<std::string_view> nativeNames;
  for (const Row& row : rows()) {
    if (row.units.has(chip) && row.entry != Entry::Wrapped) nativeNames.insert(row.name);
  }
  std::set<std::pair<std::string_view, std::vector<std::string>>> declared;
  std::set<std::string_view> names;
  std::set<std::string_view> takingEnums;
  std::string text;
  for (const Overload& overload : overloads()) {
    const Row& row = *overload.row;
    if (row.entry == Entry::Wrapped && row.units.has(chip)) text += prototypeOf(overload);
    if (row.entry == Entry::Wrapped || row.entry == Entry::CompilerHook || row.entry == Entry::Model ||
        (!row.units.has(chip) && nativeNames.contains(row.name)))
      continue;
    if (declared.emplace(row.name, overload.parameters).second) text += prototypeOf(overload);
    names.insert(row.name);
    if (!overload.parameters.empty() && takingEnums.insert(row.name).second)
      text += fmt::format("__NPUSAN_TAKES_ENUMS({})\n", row.name);
  }
  return text + fmt::format("namespace __cce_scalar {{\nusing ::{};\n}}\n", fmt::join(names, ";\nusing ::"));
}

}  // namespace

std::string emitPrototypes() {
  std::string text = fmt::format("{}#pragma once\n", kBanner);
  for (const ChipInfo& info : kChips)
    text += fmt::format("#if __NPUSAN_ARCH__ == {}\n{}#endif\n", info.npuArch, prototypesFor(info.chip));
  return text;
}

// The pc names a whole source stack, so the file and line add nothing to a record.
std::string emitHooks() {
  return entryPointsExcept(Entry::Unrecorded, [](const Overload& overload) {
    return entryPoint(overload, kHookPrefix, "void",
                      {"MemInfo* memInfo", "u64 /*fileNo*/", "u64 /*lineNo*/", "u64 pc"},
                      isFrequent(overload) ? "reportInline" : "report", "memInfo, Platform::coreId(), pc, ");
  });
}

std::string emitProbes() {
  return entryPointsExcept(Entry::Unrecorded, [](const Overload& overload) {
    return entryPoint(overload, kProbePrefix, "void", {"MemInfo* memInfo", "u64 pc", "u32 block"}, "report",
                      "memInfo, block, pc, ");
  });
}

std::string emitModelEntries() {
  return entryPointsExcept(Entry::CompilerHook, [](const Overload& overload) {
    return entryPoint(overload, kIntrinsicPrefix, abiTypeOf(overload.returns), {}, "model::issue", "");
  });
}

}  // namespace npusan::table
