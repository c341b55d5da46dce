// `npusan run` and `npusan check`: the same analysis, on live records or on dumps.
#include <sys/mman.h>

#include "host_analyzer/cli/child_run.h"
#include "host_analyzer/cli/commands.h"
#include "host_analyzer/cli/reports.h"
#include "host_analyzer/replay/run_replay.h"
#include "host_analyzer/replay/sync_census.h"

namespace npusan {
namespace {

void replayDumps(const std::vector<std::string>& dumps, Verdict& verdict, const AnalysisOptions& options) {
  for (const std::string& dump : dumps) {
    RunReplay replay(verdict, options);
    replay.finish(readDump(dump, [&replay](const Chunk& chunk) { replay.consume(chunk); }));
  }
}

// Costs one replay for each barrier and flag pair in the source.
void noteRedundantSync(const std::vector<std::string>& dumps, Verdict& verdict) {
  SyncCensus census(verdict.stacks);
  const AnalysisOptions options{.census = &census};
  Verdict whole(verdict.stacks);
  replayDumps(dumps, whole, options);
  // What was not checked might need any of them.
  if (!whole.complete() || std::ranges::count(whole.findings, Kind::Deadlock, &Finding::kind) > 0) return;
  for (const SyncCensus::Candidate& candidate : census.candidates()) {
    census.leaveOut(candidate.places);
    Verdict without(verdict.stacks);
    replayDumps(dumps, without, options);
    if (!std::ranges::all_of(without.keys(), [&whole](const auto& entry) { return whole.has(entry.first); }))
      continue;
    const std::vector<FindingSite>& sites = candidate.note.sites;
    verdict.add({Kind::RedundantSync, sites.front().stack, sites.back().stack},
                [&] { return candidate.note; });
  }
}

ExitStatus conclude(Verdict& verdict, const std::vector<std::string>& dumps, const CheckOptions& check,
                    Reports& reports) {
  if (check.redundantSync) noteRedundantSync(dumps, verdict);
  verdict.discardIf([&check](const Finding& finding) {
    return finding.kind != Kind::RedundantSync && !check.analysis.has(infoOf(finding.kind).tool);
  });
  reports.write(verdict);
  return verdict.status(check.failOn);
}

}  // namespace

ExitStatus checkCommand(const std::vector<std::string>& dumps, const CheckOptions& check) {
  Reports reports(check.reports, stdout);
  Stacks stacks;
  Verdict verdict(stacks);
  replayDumps(dumps, verdict, check.analysis);
  return conclude(verdict, dumps, check, reports);
}

ExitStatus runCommand(const RunOptions& run, const CheckOptions& check) {
  Reports reports(check.reports, stderr);
  // Looking for redundant synchronisation replays the records, so they have to be kept.
  const FileDescriptor scratch(check.redundantSync && run.dump.empty() ? memfd_create("records", MFD_CLOEXEC)
                                                                       : -1);
  const std::string dumpPath = scratch.get() < 0 ? run.dump : fmt::format("/proc/self/fd/{}", scratch.get());
  std::optional<OutputFile> dump;
  if (!dumpPath.empty()) dump.emplace(dumpPath).write(dumpHeader());

  Stacks stacks;
  Verdict verdict(stacks);
  RunReplay replay(verdict, check.analysis);
  const std::map<std::string, std::string> settings = {
      {environment::kSoc, run.soc},
      {environment::kRingSize, std::to_string(run.ringBytes)},
      {environment::kOnFull, run.onFull}};
  replay.finish(runAndCollect(run.command, settings, [&](const Chunk& chunk) {
    if (dump) dump->write(chunk.bytes);
    replay.consume(chunk);
  }));
  if (dump) dump->commit();
  return conclude(verdict, {dumpPath}, check, reports);
}

}  // namespace npusan
