// `npusan debug`. Runs are deterministic, so a first one says where a second has to stop. gdb attaches to the
// process that gets there, which may thus be started by a script, a test runner or an interpreter.
//
//   analyzer ─┬─► second analyzer ─► program ─► ...
//             └─► gdb
#pragma once

#include "host_analyzer/debug/stops.h"
#include "host_analyzer/run/child_run.h"

namespace npusan {

class DebugSession {
 public:
  // Before the first run. Keeps standard input for gdb, and throws UsageError if there is no gdb to use.
  explicit DebugSession(DebugChoice choice);

  void noteFirstRun(const Chunk& chunk);
  // Returns when gdb has ended.
  void debug(const Verdict& verdict, RunPlan plan, const Supervision& supervision) const;

 private:
  DebugChoice choice_;
  FileDescriptor commands_;
  LaunchNamer namer_;
  std::vector<LaunchName> launches_;
};

}  // namespace npusan
