// What every build of one `npusan op` shares: the toolkit, the cache and the processes.
#pragma once

#include "driver/command/installation.h"
#include "host_analyzer/run/progress.h"
#include "operators/base/jobs.h"
#include "operators/build/build_cache.h"
#include "operators/project/project.h"

namespace npusan::op {

struct Product {
  fs::path file;  // empty if the step failed
  std::string messages;
};

class Workshop {
 public:
  // Finds the toolkit of ASCEND_HOME_PATH, or lays one out from the checkouts there. Throws if it cannot
  // build host code.
  Workshop(Target chip, fs::path scratchFolder, Words userMacros, Jobs& processes, Progress& progress);

  // Each product is in the cache. May throw Interrupted.
  std::vector<Product> build(const std::vector<Step>& steps, std::string_view what);
  // Throws if it fails.
  fs::path buildOne(const Step& step, std::string_view what);

  const driver::Installation installed;
  const Target target;
  const fs::path scratch;
  const Words macros;  // each as -DNAME=VALUE
  Jobs& jobs;
  const fs::path toolkit;
  BuildCache cache;
  bool forDebugger = false;  // kernels get debug information

 private:
  Progress& progress_;
};

}  // namespace npusan::op
