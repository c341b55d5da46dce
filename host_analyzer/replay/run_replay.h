// Replays one run, live or from its dump: the chunks of all its processes, and how it ended.
#pragma once

#include <map>
#include <memory>

#include "host_analyzer/replay/options.h"
#include "host_analyzer/report/verdict.h"
#include "recorder/chunk.h"
#include "recorder/messages.h"

namespace npusan {

class ProcessReplay;

class RunReplay {
 public:
  RunReplay(Verdict& verdict, const AnalysisOptions& options);
  RunReplay(const RunReplay&) = delete;
  RunReplay& operator=(const RunReplay&) = delete;
  ~RunReplay();

  // Throws MalformedData, after which only finish() may be called.
  void consume(const Chunk& chunk);

  // `damage` says why the chunks stopped early, if they did.
  void finish(const std::optional<std::string>& damage);

 private:
  void retire(ProcessReplay& process);

  Verdict* verdict_;
  const AnalysisOptions* options_;
  std::map<u32, std::unique_ptr<ProcessReplay>> processes_;
  std::vector<std::string> cutShort_;
  std::optional<RunEnd> end_;
  u64 chunks_ = 0;
  u64 launchesBefore_;
  size_t gapsBefore_;
};

}  // namespace npusan
