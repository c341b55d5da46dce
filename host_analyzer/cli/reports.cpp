#include "host_analyzer/cli/reports.h"

#include <algorithm>
#include <map>

#include "host_analyzer/report/renderers.h"

namespace npusan {

Reports::Reports(const std::vector<std::string>& requests, std::FILE* console) : console_(console) {
  const std::map<std::string, std::string (*)(const Verdict&)> formats = {{"text", renderText},
                                                                          {"json", renderJson}};
  for (const std::string& request : requests) {
    const size_t colon = request.find(':');
    const auto format = formats.find(request.substr(0, colon));
    if (format == formats.end())
      throw UsageError("--report takes text or json, not '" + request.substr(0, colon) + "'");
    Report& report = reports_.emplace_back(format->second);
    if (colon != std::string::npos) report.file.emplace(request.substr(colon + 1));
  }
  if (std::ranges::all_of(reports_, [](const Report& report) { return report.file.has_value(); }))
    reports_.emplace_front(renderText);
}

void Reports::write(const Verdict& verdict) {
  for (Report& report : reports_) {
    const std::string text = report.render(verdict);
    if (report.file) {
      report.file->write(text);
      report.file->commit();
    } else if (std::fwrite(text.data(), 1, text.size(), console_) != text.size() ||
               std::fflush(console_) != 0) {
      failWithErrno("cannot write the report");
    }
  }
}

}  // namespace npusan
