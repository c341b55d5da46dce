#include "host_analyzer/commands/requested_reports.h"

#include <fmt/format.h>

#include <algorithm>
#include <filesystem>

namespace npusan {
namespace {

std::string renderSummary(const Verdict& verdict, const ReportOptions& /*options*/) {
  return fmt::format("npusan: {}\n", summaryOf(verdict));
}

void put(std::FILE* stream, const std::string& text, const std::string& what) {
  if (stream == nullptr || std::fwrite(text.data(), 1, text.size(), stream) != text.size() ||
      std::fflush(stream) != 0) {
    failWithErrno("cannot write " + what);
  }
}

bool wantsColour(const std::string& choice, std::FILE* console) {
  const char* refused = std::getenv("NO_COLOR");
  return choice == "auto" ? isTerminal(console) && (refused == nullptr || *refused == '\0')
                          : choice == "always";
}

}  // namespace

RequestedReports::RequestedReports(const CheckOptions& check, const std::vector<std::string>& dumps,
                                   std::FILE* console)
    : check_(&check), console_(console) {
  const auto identityOf = [](const std::string& path) {
    std::error_code unreachable;
    const std::filesystem::path real =
        std::filesystem::weakly_canonical(std::filesystem::absolute(path), unreachable);
    return unreachable ? std::filesystem::path(path) : real;
  };
  std::set<std::filesystem::path> taken;
  for (const std::string& dump : dumps) {
    if (!dump.empty()) taken.insert(identityOf(dump));
  }
  std::vector<std::string> requests = check.reports;
  if (!check.logFile.empty()) requests.push_back("text:" + check.logFile);
  for (const std::string& request : requests) {
    const size_t colon = request.find(':');
    const auto* format = std::ranges::find(kReportFormats, request.substr(0, colon), &ReportFormat::name);
    if (format == std::end(kReportFormats)) {
      throw UsageError(fmt::format("--report takes one of {}, not '{}'", fmt::join(reportFormats(), ", "),
                                   request.substr(0, colon)));
    }
    Report& report = reports_.emplace_back(format->render);
    if (colon == std::string::npos) continue;
    const std::string path = request.substr(colon + 1);
    if (path.empty()) throw UsageError(fmt::format("--report {} needs a file after the colon", request));
    if (!path.starts_with("/dev/") && !taken.insert(identityOf(path)).second)
      throw UsageError(path + " is named twice; each report and dump needs its own file");
    report.file.emplace(path);
  }
  if (std::ranges::all_of(reports_, [](const Report& report) { return report.file.has_value(); }))
    reports_.emplace_front(check.logFile.empty() ? renderText : renderSummary);
}

bool RequestedReports::has(Renderer render) const {
  return std::ranges::count(reports_, render, &Report::render) > 0;
}

bool RequestedReports::drawsRaces() const { return has(renderHtml); }

// Files come first, so that they exist even if the console has been closed.
void RequestedReports::write(const Verdict& verdict) {
  ReportOptions options = check_->report;
  std::exception_ptr failure;
  const auto attempt = [&failure](const auto& step) {
    try {
      step();
    } catch (const UsageError&) {
      if (!failure) failure = std::current_exception();
    }
  };
  for (Report& report : reports_) {
    if (!report.file) continue;
    attempt([&] {
      report.file->write(report.render(verdict, options));
      report.file->commit();
    });
  }
  const char* summary = std::getenv("GITHUB_STEP_SUMMARY");
  if (has(renderGithub) && summary != nullptr && *summary != '\0') {
    const std::string text = renderMarkdown(verdict, options) + "\n";
    attempt([&] { put(Stream(std::fopen(summary, "ae")).get(), text, summary); });
  }
  for (const Report& report : reports_) {
    const Renderer render = failure && report.render == renderSummary ? renderText : report.render;
    options.colour = render == renderText && wantsColour(check_->colour, console_);
    if (!report.file) put(console_, render(verdict, options), "the report");
  }
  if (failure) std::rethrow_exception(failure);
}

}  // namespace npusan
