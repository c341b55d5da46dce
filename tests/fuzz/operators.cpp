#include "operators/build/kernel_markers.h"
#include "operators/cases/case_files.h"
#include "operators/project/kernel_settings.h"
#include "tests/fuzz/harness.h"
#include "tests/fuzz/targets.h"

namespace npusan::op {
namespace {

constexpr i32 kFloatType = 0, kHalfType = 1, kIndexType = 9;
constexpr i32 kNchwFormat = 0, kNdFormat = 2;

Port dataPort(const char* name, Presence presence = Presence::Required) {
  return {name, presence, {kFloatType, kHalfType, kHalfType}, {kNdFormat, kNdFormat, kNchwFormat}};
}

Port integerPort(const char* name) {
  return {name, Presence::Optional, std::vector(3, kIndexType), std::vector(3, kNdFormat), true};
}

// Between them they have every role of an input, and every way to shape an output.
const std::vector<Definition>& fuzzedDefinitions() {
  using enum AttributeType;
  static const std::vector<Definition> definitions = {
      {.type = "Pad",
       .inputs = {dataPort("x"), integerPort("paddings"), integerPort("ids"), integerPort("offsets"),
                  integerPort("shape"), integerPort("count")},
       .outputs = {dataPort("y"), dataPort("x")},
       .attributes = {{"dim", Int, true},
                      {"num_ids", Int, false, "4"},
                      {"head_size", Int, true},
                      {"eps", Float, true},
                      {"mode", String, true},
                      {"flags", ListBool, true},
                      {"sets", ListListInt, true}}},
      {.type = "Join",
       .inputs = {dataPort("x", Presence::List)},
       .outputs = {dataPort("y")},
       .attributes = {{"dim", Int, true}},
       .infersShapes = true}};
  return definitions;
}

// Each word is a table's letter and then NAME=TEXT.
CaseText caseOfWords(const Words& words) {
  CaseText text{"options"};
  for (const StringRef word : words) {
    auto& table = word.starts_with("i")   ? text.inputs
                  : word.starts_with("r") ? text.outputs
                  : word.starts_with("a") ? text.attributes
                                          : text.sizes;
    const auto [name, value] = word.substr(1).split('=');
    table[name.str()] = value;
  }
  return text;
}

void stateCase(const CaseText& text, const Signature& signature) {
  constexpr u64 kQuickBytes = 4096;
  const Statement statement = readStatement(text, signature);
  const std::optional<Case> concrete =
      statement.hasShapes ? caseOf(statement.sketch, signature) : std::nullopt;
  if (!concrete || concrete->bytes(signature) > kQuickBytes) return;
  callOf(*concrete, signature);
  optionsFor(*concrete, signature);
}

void readCases(StringRef text, const Signature& signature) {
  std::vector<CaseText> cases = {caseOfWords(partsOf(text, '\n'))};
  static CaseFile file(fuzz::scratchFile("cases", ""));
  file.bytes = text;
  fuzz::accepts([&] { cases = readCaseFile(file, signature); });
  for (const CaseText& each : cases) fuzz::accepts([&] { stateCase(each, signature); });
}

void readBuildFiles(StringRef text) {
  static const fs::path kFolder = [] {
    fuzz::scratchFile("pad/op_host/pad.cpp", "");
    return fuzz::scratchFile("pad/op_kernel/pad.cpp", "").parent_path().parent_path();
  }();
  fuzz::scratchFile("pad/CMakeLists.txt", text);
  fuzz::scratchFile("pad/scripts/kernel/binary_config/ascendc_config.json",
                    text.starts_with("[") ? text : "[]");
  const Repository repository(kFolder);
  repository.subject().hostIncludeFolders();
  kernelSettingsOf(repository.subject(), fuzzedDefinitions().front(), Target(*findSoc("Ascend910B1")));
}

}  // namespace
}  // namespace npusan::op

void npusan::fuzz::fuzzOperators(std::string_view text) {
  static const op::Signature kSignatures[] = {{op::fuzzedDefinitions()[0], true},
                                              {op::fuzzedDefinitions()[1], false}};
  for (const op::Signature& signature : kSignatures) op::readCases(text, signature);
  accepts([&] { op::readBuildFiles(text); });
  accepts([&] { op::markersIn(text, "/p"); });
  const std::string source = op::withoutComments(text);
  require(source.size() == text.size(), "blanks take the place of comments");
  op::keysNamedIn(source);
}
