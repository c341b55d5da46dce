// What every build of one `npusan op` shares: the toolkit, the cache and the processes.
#pragma once

#include "driver/command/installation.h"
#include "host_analyzer/run/progress.h"
#include "operators/base/jobs.h"
#include "operators/project/project.h"

namespace npusan::op {

// A run of a compiler or a linker. It gets -o, and the options that list what it reads.
struct Step {
  Words command;
  std::string suffix;     // of what it makes
  fs::path folder = "/";  // where it runs
  std::string salt;       // whatever else its result depends on
};

struct Product {
  fs::path file;  // empty if the step failed
  std::string messages;
};

class Workshop {
 public:
  // Finds the toolkit of ASCEND_HOME_PATH, or lays one out from the checkouts there. Throws if it cannot
  // build host code.
  Workshop(Target chip, fs::path scratchFolder, Words userMacros, Jobs& processes, Progress& progress);

  // Each product is in the cache, named by all that went into it.
  std::vector<Product> build(const std::vector<Step>& steps, std::string_view what);
  // Throws if it fails.
  fs::path buildOne(const Step& step, std::string_view what);
  // A file of the cache that is named by its text.
  fs::path generate(StringRef text, std::string_view suffix) const;

  const driver::Installation installed;
  const Target target;
  const fs::path scratch;
  const Words macros;  // each as -DNAME=VALUE
  Jobs& jobs;
  fs::path toolkit;
  bool forDebugger = false;  // kernels get debug information

 private:
  fs::path lookUp(const std::string& stem, const Step& step);
  fs::path keep(const std::string& stem, const Step& step, const std::string& draft,
                fs::file_time_type start);
  std::string hashOfFiles(const Words& files);

  Progress& progress_;
  fs::path cache_;
  std::map<std::string, u64> fileHashes_;
};

}  // namespace npusan::op
