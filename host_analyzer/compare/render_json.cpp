#include "host_analyzer/compare/msprobe/names.h"
#include "host_analyzer/compare/render.h"
#include "host_analyzer/report/json.h"
#include "host_analyzer/report/renderers.h"
#include "recorder/base/names.h"

namespace npusan::compare {
namespace {

// msprobe writes "File F, line N, in G, \n CODE".
Json pythonFrameJson(std::string_view frame) {
  std::string_view rest = frame;
  const auto upTo = [&rest](std::string_view separator) {
    const std::string_view part = rest.substr(0, rest.find(separator));
    rest.remove_prefix(std::min(rest.size(), part.size() + separator.size()));
    return part;
  };
  const bool isFrame = upTo("File ").empty();
  const std::string_view file = upTo(", line ");
  const std::optional<u32> line = msprobe::parseNumber<u32>(upTo(", in "));
  const std::string_view function = upTo(", \n ");
  if (!isFrame || !line) return {{"text", frame}};
  return {{"file", file}, {"line", *line}, {"function", function}, {"text", rest}};
}

Json operandJson(const Operand& operand, const Stacks& stacks) {
  Json json = {{"name", operand.name}, {"match", nameOf(operand.match)}};
  for (const auto& [side, value] : {std::pair("target", &operand.target), {"golden", &operand.golden}}) {
    if (!value->text.empty()) json[side] = value->text;
    if (operand.target.form != operand.golden.form && !value->form.empty())
      json[std::string(side) + "_form"] = value->form;
  }
  if (!operand.note.empty()) json["note"] = operand.note;
  if (operand.allocatedAt != kNoStack) json["stack"] = stackJson(stacks, operand.allocatedAt);
  return json;
}

Json sightingJson(const Sighting& sighting, const Stacks& stacks) {
  const auto& [track, operation, reason, context] = sighting;
  Json json = {{"name", operation.name}, {"file", track->file}};
  for (const auto& [name, value] : placeOf(sighting)) json[std::string(name)] = value;
  if (!reason.empty()) json["reason"] = reason;
  if (reason.empty() && !operation.advice.empty()) json["hint"] = operation.advice;
  json["inputs"] = Json::array();
  json["outputs"] = Json::array();
  for (const Operand& operand : operation.operands)
    json[operand.role == Role::input ? "inputs" : "outputs"].push_back(operandJson(operand, stacks));
  if (!context.modules.empty()) json["modules"] = context.modules;
  if (operation.stack != kNoStack) json["stack"] = stackJson(stacks, operation.stack);
  for (const std::string& frame : context.pythonStack) json["stack"].push_back(pythonFrameJson(frame));
  if (context.verdict) json["findings"] = Json::parse(renderJson(*context.verdict))["findings"];
  return json;
}

void putFacts(Json& json, const std::vector<Fact>& facts) {
  for (const Fact& fact : facts)
    std::visit([&](const auto& value) { json[std::string(fact.name)] = value; }, fact.value);
}

Json headOf(const Runs& runs) {
  Json json = {{"schema", 1}, {"data", runs.kind}, {"complete", runs.survey.gaps.empty()}};
  if (!runs.survey.gaps.empty()) json["incomplete"] = runs.survey.gaps;
  if (!runs.survey.notes.empty()) json["notes"] = runs.survey.notes;
  return json;
}

}  // namespace

std::string diffJson(const Runs& runs, const Divergence& divergence) {
  Json json = headOf(runs);
  json["compared"] = divergence.compared;
  json["differing"] = divergence.differing;
  json["excluded"] = divergence.excluded;
  json["culprits"] = Json::array();
  for (const Sighting& culprit : divergence.culprits)
    json["culprits"].push_back(sightingJson(culprit, *runs.stacks));
  if (divergence.firstDifference)
    json["first_difference"] = sightingJson(*divergence.firstDifference, *runs.stacks);
  if (!divergence.lastEqual.empty()) json["last_equal"] = divergence.lastEqual;
  return serialise(json, 1);
}

std::string infoJson(const Runs& runs) {
  const Survey& survey = runs.survey;
  Json json = headOf(runs);
  json["supports_diff"] = survey.problems.empty();
  for (const std::vector<Fact>& dump : runs.dumps) putFacts(json["dumps"].emplace_back(), dump);
  if (runs.dumps.empty() && survey.problems.empty()) {
    json["level"] = survey.level;
    putFacts(json, msprobeFacts(runs));
  }
  json["problems"] = Json::array();
  for (const Problem& problem : survey.problems) {
    Json& entry = json["problems"].emplace_back(Json{{"file", problem.file}, {"cause", problem.cause}});
    if (!problem.fix.empty()) entry["fix"] = problem.fix;
    if (problem.otherFiles > 0) entry["other_files"] = problem.otherFiles;
  }
  return serialise(json, 1);
}

}  // namespace npusan::compare
