// The reports that --report asks for.
#pragma once

#include <cstdio>
#include <list>

#include "host_analyzer/cli/files.h"
#include "host_analyzer/report/verdict.h"

namespace npusan {

class Reports {
 public:
  // Opens the files at once, so that a bad path is not found out after a long run. Unless some
  // report goes to `console`, text does.
  Reports(const std::vector<std::string>& requests, std::FILE* console);

  void write(const Verdict& verdict);

 private:
  struct Report {
    std::string (*render)(const Verdict&);
    std::optional<OutputFile> file;
  };

  std::FILE* console_;
  std::list<Report> reports_;
};

}  // namespace npusan
