#include "host_analyzer/compare/msprobe/operands.h"

#include <fmt/format.h>

#include "host_analyzer/compare/msprobe/names.h"

namespace npusan::compare::msprobe {
namespace {

bool isBlank(std::string_view cell) {
  const std::string word = lowerCase(cell);
  return word.empty() || word == "n/a" || word == "#n/a" || word == "nan" || word == "none" || word == "null";
}

bool isScalarType(std::string_view dtype) {
  return dtype.starts_with("<class") || dtype == "int" || dtype == "slice" || dtype == "ellipsis" ||
         dtype == "torch.Size" || dtype == "torch.ProcessGroup";
}

}  // namespace

std::vector<Operand> pairOperands(Values target, Values golden) {
  std::vector<Operand> operands;
  operands.reserve(target.size());
  const auto add = [&operands](std::string& name, Value first, Value second) {
    const Role role = roleOf(name);
    operands.push_back({std::move(name), role, std::move(first), std::move(second)});
  };
  if (std::ranges::equal(target, golden, {}, &NamedValue::name, &NamedValue::name)) {
    for (size_t i = 0; i < target.size(); ++i)
      add(target[i].name, std::move(target[i].value), std::move(golden[i].value));
    return operands;
  }
  std::map<std::string, Value> waiting;
  for (NamedValue& each : golden) waiting.emplace(std::move(each.name), std::move(each.value));
  for (NamedValue& each : target) {
    const auto partner = waiting.extract(each.name);
    add(each.name, std::move(each.value), partner ? std::move(partner.mapped()) : Value{});
  }
  for (auto& [key, value] : waiting) {
    std::string name = key;
    add(name, {}, std::move(value));
  }
  return operands;
}

Value valueOfCell(std::string_view cell, std::string_view dtype) {
  using enum Value::Kind;
  if (isBlank(cell)) return {dtype == "None" ? Absent : Unrecorded};
  if (cell.starts_with('[') || isScalarType(dtype)) return {Literal, std::string(cell)};
  return {Checksum, std::string(cell)};
}

void Census::require() const {
  if (empty()) throw Refusal("it is empty: it holds no operations", "check that msprobe dumped this step");
  if (apis == 0) throw Refusal("it holds module-level data only (L0), and no APIs", kDumpApis);
  if (checksums[0] + checksums[1] == 0) throw Refusal("it has no md5 checksums", kDumpWithChecksums);
}

void Census::addTo(Survey& survey) const {
  survey.operations += apis + modules;
  survey.checksums += checksums[0] + checksums[1];
  if (!empty() && (checksums[0] == 0 || checksums[1] == 0)) {
    survey.note(
        fmt::format(R"(a file has no checksums of {}s; msprobe records both with "data_mode": ["all"])",
                    checksums[indexOf(Role::input)] == 0 ? "input" : "output"));
  }
}

void ComparisonCensus::count(const Operation& operation) {
  for (Census* census : {&target_, &golden_}) ++(operation.module ? census->modules : census->apis);
  for (const Operand& operand : operation.operands) {
    // msprobe gives a tensor that has no checksum the CRC-32 of nothing.
    constexpr std::string_view kOfNothing = "00000000";
    if (operand.target.text != kOfNothing) target_.count(operand.role, operand.target);
    if (operand.golden.text != kOfNothing) golden_.count(operand.role, operand.golden);
  }
}

void ComparisonCensus::conclude(Survey& survey) const {
  target_.require();
  if (golden_.checksums[0] + golden_.checksums[1] == 0)
    throw Refusal("its golden (Bench) side has no md5 checksums", kDumpWithChecksums);
  target_.addTo(survey);
  if (survey.level != "mix") survey.level = target_.modules > 0 ? "mix" : "L1";
}

}  // namespace npusan::compare::msprobe
