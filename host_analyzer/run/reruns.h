// Runs the program again for `--confirm`: on the same input, in silence, and for a limited time.
#pragma once

#include <chrono>

#include "host_analyzer/confirm/confirm.h"
#include "host_analyzer/run/child_run.h"
#include "host_analyzer/run/kept_input.h"

namespace npusan {

class Reruns {
 public:
  // Made just before the first run, which it times.
  Reruns(RunPlan plan, const Supervision& supervision) : plan_(std::move(plan)), supervision_(&supervision) {}

  void noteFirstRun(const Chunk& chunk);
  void confirm(Verdict& verdict);

 private:
  using Timer = std::chrono::steady_clock;

  RerunEnd run(const ScheduleName& schedule, const std::function<void(const Chunk&)>& consume);

  RunPlan plan_;
  const Supervision* supervision_;
  KeptInput input_;
  Timer::time_point start_ = Timer::now();
  bool cutShort_ = false;  // the first run was, by the user or by a timeout
};

}  // namespace npusan
