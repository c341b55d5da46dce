// The reports that --report asks for.
#pragma once

#include <cstdio>
#include <list>

#include "host_analyzer/commands/check.h"
#include "host_analyzer/output/outputs.h"

namespace npusan {

class RequestedReports {
 public:
  // Adds their files to `outputs`. Unless some report goes to `console`, text does.
  RequestedReports(const CheckOptions& check, Outputs& outputs, std::FILE* console);

  bool drawsRaces() const;
  bool hasPatch() const;
  // In a patch or as fixes.
  bool curesRaces() const;
  // A file that cannot be written costs no other report; its error is thrown at the end.
  void write(const Verdict& verdict);

 private:
  using Renderer = std::string (*)(const Verdict&, const ReportOptions&);

  struct Report {
    Renderer render;
    OutputFile* file;
  };

  bool has(Renderer render) const;
  bool isOnConsole(const Report& report) const;

  const CheckOptions* check_;
  std::FILE* console_;
  std::list<Report> reports_;
};

}  // namespace npusan
