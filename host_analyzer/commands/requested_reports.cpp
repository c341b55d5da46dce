#include "host_analyzer/commands/requested_reports.h"

#include <fmt/format.h>

#include <algorithm>

#include "host_analyzer/output/console.h"
#include "host_analyzer/output/contents.h"
#include "host_analyzer/report/coverage.h"

namespace npusan {
namespace {

std::string renderSummary(const Verdict& verdict, const ReportOptions& /*options*/) {
  return fmt::format("npusan: {}\n", summaryOf(verdict));
}

std::string renderStepSummary(const Verdict& verdict, const ReportOptions& options) {
  return renderMarkdown(verdict, options) + "\n";
}

bool wantsColour(const std::string& choice, std::FILE* console) {
  const char* refused = std::getenv("NO_COLOR");
  return choice == "auto" ? isTerminal(console) && (refused == nullptr || *refused == '\0')
                          : choice == "always";
}

}  // namespace

RequestedReports::RequestedReports(const CheckOptions& check, Outputs& outputs, std::FILE* console)
    : check_(&check), console_(console) {
  const std::string consolePath = pathOfDescriptor(fileno(console));
  std::vector<std::string> requests = check.reports;
  if (!check.logFile.empty()) requests.push_back("text:" + check.logFile);
  std::set<std::string> seen;
  for (const std::string& request : requests) {
    // NPUSAN_OPTIONS and the command line may agree.
    if (!seen.insert(request).second) continue;
    const size_t colon = request.find(':');
    const auto* format = std::ranges::find(kReportFormats, request.substr(0, colon), &ReportFormat::name);
    if (format == std::end(kReportFormats)) {
      throw UsageError(fmt::format("--report takes one of {}, not '{}'", fmt::join(reportFormats(), ", "),
                                   request.substr(0, colon)));
    }
    const std::string path = colon == std::string::npos ? consolePath : request.substr(colon + 1);
    if (path.empty()) throw UsageError(fmt::format("--report {} needs a file after the colon", request));
    reports_.push_back({format->render, &outputs.add(path, format->name)});
  }
  if (!check.coverage.empty()) reports_.push_back({renderLcov, &outputs.add(check.coverage, kCoverageKind)});
  const char* summary = std::getenv("GITHUB_STEP_SUMMARY");
  if (has(renderGithub) && summary != nullptr && *summary != '\0')
    reports_.push_back({renderStepSummary, &outputs.addLog(summary, "markdown")});
  // Files come first, so that they exist even if nothing reads the console.
  reports_.sort(
      [this](const Report& one, const Report& other) { return !isOnConsole(one) && isOnConsole(other); });
  if ((reports_.empty() || !isOnConsole(reports_.back())) && !takesNoWrites(fileno(console)))
    reports_.push_back(
        {check.logFile.empty() ? renderText : renderSummary, &outputs.add(consolePath, "text")});
}

bool RequestedReports::isOnConsole(const Report& report) const {
  return report.file->destination().descriptor == fileno(console_);
}

bool RequestedReports::has(Renderer render) const {
  return std::ranges::count(reports_, render, &Report::render) > 0;
}

bool RequestedReports::drawsRaces() const { return has(renderHtml); }

bool RequestedReports::hasPatch() const { return has(renderPatch); }

bool RequestedReports::curesRaces() const { return hasPatch() || has(renderSarif); }

void RequestedReports::write(const Verdict& verdict) {
  ReportOptions options = check_->report;
  std::exception_ptr failure;
  for (const Report& report : reports_) {
    const Renderer render = failure && report.render == renderSummary ? renderText : report.render;
    options.colour = render == renderText && isOnConsole(report) && wantsColour(check_->colour, console_);
    try {
      report.file->write(render(verdict, options));
      report.file->commit();
    } catch (const UsageError& error) {
      if (failure) say("error", error.what());
      if (!failure) failure = std::current_exception();
    }
  }
  if (failure) std::rethrow_exception(failure);
}

}  // namespace npusan
