// Replays one run, live or from its dump: the chunks of all its processes, and how it ended. A process
// that follows another is set aside until that one's records have caught up.
#pragma once

#include <map>
#include <memory>

#include "host_analyzer/checkers/options.h"
#include "host_analyzer/findings/verdict.h"
#include "host_analyzer/trace/run_walk.h"

namespace npusan {

class Job;
class LaunchReplay;

class RunReplay {
 public:
  // A run that is a whole job.
  RunReplay(Verdict& verdict, const AnalysisOptions& options);
  // One of several runs, such as one rank's. The caller finishes the job after them all.
  RunReplay(Job& job, const AnalysisOptions& options);
  RunReplay(const RunReplay&) = delete;
  RunReplay& operator=(const RunReplay&) = delete;
  ~RunReplay();

  // These throw MalformedData, after which only finish() may be called.
  void consume(const Chunk& chunk);
  // Goes on with what was set aside. True if it got any further.
  bool resume();

  // For a look at the verdict before the end: takes back the findings that later records have explained.
  void withdrawExplained();

  // Bytes that are set aside.
  u64 backlog() const { return backlog_; }
  // Whether other runs may refer to this one's processes.
  bool linked() const;
  // Null unless it is being replayed. Processes are counted from 0.
  LaunchReplay* findLaunch(u32 process, LaunchNumber launch);

  // `damage` says why the chunks stopped early, if they did.
  void finish(std::optional<std::string> damage);

 private:
  struct Process;

  void noteGap(const Arrival& arrival);
  void begin(const Arrival& arrival, const ProcessBegin& begin);
  bool resume(Process& process);
  void stopWaiting(Process& process);
  void noteCutShort(const std::optional<std::string>& place);

  std::unique_ptr<Job> ownJob_;
  Job* job_;
  Verdict* verdict_;
  const AnalysisOptions* options_;
  RunWalk walk_;
  std::map<u32, std::unique_ptr<Process>> processes_;  // by number
  std::vector<std::string> cutShort_;
  RunStop stop_ = RunStop::none;
  u64 backlog_ = 0;
  size_t gapsBefore_;
};

}  // namespace npusan
