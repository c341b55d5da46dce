#include "host_analyzer/commands/run_settings.h"

#include "recorder/dump/checksum_scope.h"
#include "recorder/dump/counter_file.h"
#include "recorder/dump/messages.h"

namespace npusan {
namespace {

std::string variable(const char* name) {
  const char* value = std::getenv(name);
  return value != nullptr ? value : "";
}

std::string extraChecks(const AnalysisOptions& analysis, std::string_view except) {
  std::string options;
  for (const auto& [on, option] : {std::pair(analysis.leakCheck, " --leak-check"),
                                   std::pair(analysis.unusedMemory, " --check-unused-memory"),
                                   std::pair(analysis.strictInit, " --strict-init")}) {
    if (on && except.find(option) == except.npos) options += option;
  }
  return options;
}

}  // namespace

std::map<std::string, std::string> settingsOf(const RunOptions& run, const AnalysisOptions& analysis,
                                              const std::string& countsFolder, bool nested) {
  std::map<std::string, std::string> settings = {
      {environment::kOnFull, run.onFull},
      {environment::kLevel, run.level},
      {environment::kRecordFromStart, run.recordFromStart ? "yes" : "no"},
      {environment::kAppliedOptions, variable(environment::kOptions)},
      {environment::kOuterPytest, variable(environment::kPytest)},
      {environment::kExtraChecks, extraChecks(analysis, "")}};
  const auto set = [&](const char* name, bool chosen, const std::string& value, bool inherits) {
    settings[name] = chosen ? value : inherits ? variable(name) : "";
  };
  set(environment::kSoc, !run.soc.empty(), run.soc, nested);
  set(environment::kRingSize, run.ringBytes != 0, std::to_string(run.ringBytes), nested);
  set(environment::kDevices, run.devices != 0, std::to_string(run.devices), nested);
  set(environment::kIdleLimit, run.idleSeconds != 0, std::to_string(run.idleSeconds), nested);
  set(environment::kSchedule, !run.schedule.empty(), run.schedule, true);
  set(environment::kChecksums, run.checksums, environment::kChecksumsOfOperations, true);
  set(environment::kCounts, !countsFolder.empty(), countsFolder, nested);
  return settings;
}

std::string checksBeyondOuterRun(const AnalysisOptions& analysis) {
  return extraChecks(analysis, variable(environment::kExtraChecks));
}

}  // namespace npusan
