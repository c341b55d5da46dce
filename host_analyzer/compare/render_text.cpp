#include <fmt/format.h>

#include <set>

#include "host_analyzer/base/words.h"
#include "host_analyzer/compare/render.h"
#include "host_analyzer/report/text.h"

namespace npusan::compare {
namespace {

constexpr size_t kMostOperands = 32;

// Names come from the data, and GitHub Actions obeys a line that starts with "::".
template <class... Arguments>
std::string line(fmt::format_string<Arguments...> format, Arguments&&... arguments) {
  std::string text = printable(fmt::format(format, std::forward<Arguments>(arguments)...)) + "\n";
  const size_t start = text.find_first_not_of(' ');
  return text.find("::") == start ? text.insert(start, "./") : text;
}

std::string valueText(const Value& value, bool withForm) {
  if (value.kind == Value::Kind::Absent) return "none";
  const std::string text =
      value.kind == Value::Kind::Unrecorded && value.text.empty() ? "no checksum" : value.text;
  return withForm ? fmt::format("{} ({})", text, value.form) : text;
}

std::string operandText(const Operand& operand) {
  const bool formsDiffer = operand.target.form != operand.golden.form && !operand.target.form.empty() &&
                           !operand.golden.form.empty();
  const std::string target = valueText(operand.target, formsDiffer);
  const std::string both =
      fmt::format("target {}, golden {}", target, valueText(operand.golden, formsDiffer));
  std::string text;
  switch (operand.match) {
    case Match::equal: text = "equal, " + target; break;
    case Match::different: text = "DIFFERENT, " + both; break;
    case Match::unknown: text = "not compared, " + both; break;
    case Match::unrecorded: text = "not compared, no checksums"; break;
    case Match::ignored: text = "ignored"; break;
  }
  return line("  {}: {}{}{}", operand.name, text, operand.note.empty() ? "" : "; ", operand.note);
}

std::string operandsText(const Operation& operation, const Stacks& stacks) {
  std::string text;
  size_t shown[2] = {};  // others, and those that differ
  for (const Operand& operand : operation.operands) {
    const bool differs = operand.match == Match::different;
    const bool absent = operand.match == Match::equal && operand.target.kind == Value::Kind::Absent;
    if (absent || ++shown[differs ? 1 : 0] > kMostOperands) continue;
    text += operandText(operand);
    if (differs && operand.allocatedAt != kNoStack)
      text += "    allocated\n" + stackText(stacks.frames(operand.allocatedAt), {});
  }
  if (std::ranges::max(shown) > kMostOperands) text += "  (--format json lists every operand)\n";
  return text;
}

std::string contextText(const Sighting& sighting, const Stacks& stacks) {
  const Context& context = sighting.context;
  std::string text;
  if (!context.modules.empty()) text += line("  modules: {}", fmt::join(context.modules, " > "));
  if (!context.pythonStack.empty() || sighting.operation.stack != kNoStack) text += "  called from:\n";
  for (const std::string& frame : context.pythonStack) {
    const size_t code = std::min(frame.find(", \n"), frame.size());
    text += line("    {}", frame.substr(0, code));
    if (code < frame.size()) text += line("     {}", frame.substr(frame.find('\n', code) + 1));
  }
  return text + stackText(stacks.frames(sighting.operation.stack), {});
}

std::string findingsText(const Verdict& verdict) {
  if (verdict.findings.empty()) return "  no findings in it\n";
  std::string text = fmt::format("  {} in it:\n", counted(verdict.findings.size(), "finding"));
  for (const Finding& finding : verdict.findings) text += "\n" + findingText(finding, verdict, {});
  return text;
}

std::string titleOf(const Sighting& sighting) {
  const Place place = placeOf(sighting);
  return sighting.operation.name + (place.empty() ? "" : " (" + describe(place) + ")");
}

std::string detailsOf(const Sighting& sighting, const Stacks& stacks) {
  std::string text = line("  file: {}", sighting.track->file);
  if (sighting.operation.unpaired.empty()) text += operandsText(sighting.operation, stacks);
  text += contextText(sighting, stacks);
  if (sighting.reason.empty() && !sighting.operation.advice.empty())
    text += line("  hint: {}", sighting.operation.advice);
  return text + (sighting.context.verdict ? findingsText(*sighting.context.verdict) : "");
}

std::string remarksOf(const Survey& survey) {
  std::string text;
  for (const std::string& note : survey.notes) text += line("npusan: note: {}", note);
  for (const std::string& gap : survey.gaps) text += line("npusan: incomplete: {}", gap);
  return text;
}

std::string factsText(const std::vector<Fact>& facts) {
  std::string text;
  for (const Fact& fact : facts) {
    const std::string value = std::visit(
        []<class Type>(const Type& each) {
          if constexpr (std::is_same_v<Type, u64> || std::is_same_v<Type, std::string>) {
            return fmt::format("{}", each);
          } else {
            return fmt::format("{}", fmt::join(each, ", "));
          }
        },
        fact.value);
    text += line("{}: {}", replaceAll(std::string(fact.name), "_", " "), value.empty() ? "none" : value);
  }
  return text;
}

}  // namespace

std::string describe(const Problem& problem) {
  const std::string others = fmt::format(" (and {})", counted(problem.otherFiles, "other file"));
  return fmt::format("{}{}: {}", problem.file, problem.otherFiles == 0 ? "" : others, problem.cause);
}

std::vector<Fact> msprobeFacts(const Runs& runs) {
  std::map<std::string_view, std::set<u64>> seen;
  for (const Round& round : runs.rounds) {
    for (const std::unique_ptr<Track>& track : round.tracks) {
      for (const auto& [name, value] : track->place) seen[name].insert(value);
    }
  }
  return {{"steps", std::vector(seen["step"].begin(), seen["step"].end())},
          {"ranks", std::vector(seen["rank"].begin(), seen["rank"].end())},
          {"operations", runs.survey.operations},
          {"checksums", runs.survey.checksums}};
}

Place placeOf(const Sighting& sighting) {
  Place place = sighting.track->place;
  place.insert(place.end(), sighting.operation.place.begin(), sighting.operation.place.end());
  return place;
}

std::string diffText(const Runs& runs, const Divergence& divergence) {
  std::string text;
  std::set<std::string> shown;
  for (const Sighting& culprit : divergence.culprits) {
    text += line("{} operation with equal inputs and different outputs: {}",
                 text.empty() ? "first" : "another", titleOf(culprit));
    if (shown.insert(culprit.operation.name).second) text += detailsOf(culprit, *runs.stacks) + "\n";
  }
  if (const std::optional<Sighting>& first = divergence.firstDifference; first && !text.empty()) {
    text += line("npusan: note: the runs differ earlier, at {}: {}", titleOf(*first), first->reason);
  } else if (first) {
    text = "no operation is known to have equal inputs and different outputs\n";
    if (!divergence.lastEqual.empty())
      text += line("last operation before the runs differ: {}", divergence.lastEqual);
    text += line("first operation that differs: {}", titleOf(*first)) + line("  {}", first->reason) +
            detailsOf(*first, *runs.stacks) + "\n";
  }

  const std::string compared = counted(divergence.compared, "operation");
  return text + remarksOf(runs.survey) +
         line("npusan: {}{}{}",
              divergence.differing == 0
                  ? fmt::format("no difference in {}", compared)
                  : fmt::format("the runs differ in {} of {} compared", divergence.differing, compared),
              divergence.excluded == 0 ? "" : fmt::format("; {} excluded", divergence.excluded),
              runs.survey.gaps.empty() ? "" : "; the comparison is INCOMPLETE");
}

std::string infoText(const Runs& runs) {
  const Survey& survey = runs.survey;
  std::string text;
  for (const std::vector<Fact>& dump : runs.dumps) text += factsText(dump) + "\n";
  if (runs.dumps.empty() && survey.problems.empty())
    text = line(R"(level="{}")", survey.level) + line("data: {}", runs.kind) + factsText(msprobeFacts(runs));
  for (const Problem& problem : survey.problems)
    text += line("{}", describe(problem)) + (problem.fix.empty() ? "" : line("  fix: {}", problem.fix));
  return text + remarksOf(survey) +
         line("npusan: the data {}", !survey.problems.empty() ? "does not support diff"
                                     : survey.gaps.empty()    ? "supports diff"
                                                              : "supports diff, but is INCOMPLETE");
}

}  // namespace npusan::compare
