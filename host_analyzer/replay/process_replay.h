// Replays one process: its host calls, and the launches among them.
#pragma once

#include "host_analyzer/checkers/pools.h"
#include "host_analyzer/replay/launch_replay.h"

namespace npusan {

class ProcessReplay {
 public:
  ProcessReplay(ProcessBegin begin, Verdict& verdict, const AnalysisOptions& options);

  void on(const ModuleSites& module) { program_.add(module); }
  void on(const Allocate& allocate);
  void on(const Free& free);
  void on(const HostTransfer& transfer);
  void on(const LaunchBegin& begin);
  void on(const CoreRecords& chunk) { currentLaunch().feed(chunk); }
  void on(const LaunchEnd& end);
  void on(const DeviceFailure& failure);
  void on(const PoolChange& change);
  void on(const ProcessEnd& end);
  // The rest are only printed or compared.
  void on(const auto& /*message*/) {}

  // When no more will come. Returns where the records stop, if that is not where the process ended.
  std::optional<std::string> finish();

 private:
  LaunchReplay& currentLaunch();
  void requireNoLaunch() const;
  void recoverFromUnseenWrites();
  void retire(Buffer& buffer, bool atExit);
  // The allocation that holds all or part of a host access, after reporting any part outside it.
  Buffer* checkedBuffer(u64 address, u64 size, Mode mode, const FindingSite& site);

  Verdict* verdict_;
  const AnalysisOptions* options_;
  Program program_;
  Allocations allocations_;
  PoolChecker pools_;
  std::unordered_set<StackId> racingReads_;
  InitChecker init_;
  std::optional<LaunchReplay> launch_;
  bool inUncheckedLaunch_ = false;
  bool ended_ = false;
};

}  // namespace npusan
