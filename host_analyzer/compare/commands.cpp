#include "host_analyzer/compare/commands.h"

#include "host_analyzer/base/files.h"
#include "host_analyzer/compare/render.h"

namespace npusan {
namespace {

void show(const std::string& text) {
  if (std::fwrite(text.data(), 1, text.size(), stdout) != text.size() || std::fflush(stdout) != 0)
    failWithErrno("cannot write the report");
}

void requireSupport(const compare::Survey& survey) {
  const auto problem = std::ranges::find(survey.problems, false, &compare::Problem::partial);
  if (problem == survey.problems.end()) return;
  throw UsageError(describe(*problem) + (problem->fix.empty() ? "" : "; " + problem->fix));
}

}  // namespace

ExitStatus diffCommand(const CompareOptions& options) {
  if (std::ranges::count(options.excluded, "") > 0)
    throw UsageError("--exclude-api needs the start of a name");
  compare::Runs runs = compare::openRuns(options.target, options.golden);
  if (!runs.paired)
    throw UsageError(options.target + " holds one run; name the other too: npusan diff TARGET GOLDEN");
  requireSupport(runs.survey);
  const compare::Divergence divergence = findDivergence(runs, options.excluded);
  runs.refuseIfEmpty();
  requireSupport(runs.survey);
  for (const compare::Problem& problem : runs.survey.problems) runs.survey.noteGap(describe(problem));
  show(options.format == "json" ? diffJson(runs, divergence) : diffText(runs, divergence));
  if (divergence.differing > 0) return ExitStatus::Errors;
  return runs.survey.gaps.empty() ? ExitStatus::Clean : ExitStatus::Incomplete;
}

ExitStatus infoCommand(const CompareOptions& options) {
  compare::Runs runs = compare::openRuns(options.target, options.golden);
  compare::Survey& survey = runs.survey;
  for (const compare::Round& round : runs.rounds) {
    for (const std::unique_ptr<compare::Track>& track : round.tracks)
      survey.attempt(track->file,
                     [&] { track->read(survey, [](const compare::Operation& /*operation*/) {}); });
  }
  runs.refuseIfEmpty();
  show(options.format == "json" ? infoJson(runs) : infoText(runs));
  if (!survey.problems.empty()) return ExitStatus::Errors;
  return survey.gaps.empty() ? ExitStatus::Clean : ExitStatus::Incomplete;
}

}  // namespace npusan
