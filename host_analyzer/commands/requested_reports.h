// The reports that --report asks for.
#pragma once

#include <cstdio>
#include <list>

#include "host_analyzer/base/files.h"
#include "host_analyzer/commands/check.h"

namespace npusan {

class RequestedReports {
 public:
  // Opens the files at once, so that a bad path is not found out after a long run. Unless some
  // report goes to `console`, text does. No report may replace one of `dumps`.
  RequestedReports(const CheckOptions& check, const std::vector<std::string>& dumps, std::FILE* console);

  bool drawsRaces() const;
  // A file that cannot be written costs no other report; its error is thrown at the end.
  void write(const Verdict& verdict);

 private:
  using Renderer = std::string (*)(const Verdict&, const ReportOptions&);

  struct Report {
    Renderer render;
    std::optional<OutputFile> file;
  };

  bool has(Renderer render) const;

  const CheckOptions* check_;
  std::FILE* console_;
  std::list<Report> reports_;
};

}  // namespace npusan
