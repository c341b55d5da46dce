#include "host_analyzer/report/coverage.h"

#include <numeric>

#include "host_analyzer/base/words.h"
#include "host_analyzer/output/contents.h"

namespace npusan {
namespace {

// lcov knows a function by its name alone, which ends at a comma.
std::string lcovFunctions(const FileCoverage& file) {
  std::map<std::string, u32> namesakes;
  for (const auto& [function, count] : file.calls) ++namesakes[function.second];
  std::string places;
  std::string counts;
  for (const auto& [function, count] : file.calls) {
    const auto& [line, plain] = function;
    const std::string name =
        replaceAll(visible(plain), ",", " comma") + (namesakes[plain] > 1 ? fmt::format(":{}", line) : "");
    places += fmt::format("FN:{},{}\n", line, name);
    counts += fmt::format("FNDA:{},{}\n", count, name);
  }
  return places + counts;
}

FileCoverage::Share branchesOf(const FileCoverage::Line& line) {
  FileCoverage::Share taken;
  for (const auto& [place, ways] : line.branches) {
    for (const u64 count : ways) taken.add(count);
  }
  return taken;
}

std::string lcovBranches(const FileCoverage& file) {
  std::string text;
  FileCoverage::Share listed;
  for (const auto& [number, line] : file.lines) {
    const FileCoverage::Share taken = branchesOf(line);
    // lcov 2 refuses a line that has run while none of its branches has, as when it defines a lambda.
    if (line.count > 0 && taken.reached == 0) continue;
    listed.reached += taken.reached;
    listed.all += taken.all;
    u32 block = 0;
    for (const auto& [place, ways] : line.branches) {
      const bool reached = std::reduce(ways.begin(), ways.end()) > 0;
      for (size_t way = 0; way < ways.size(); ++way)
        text +=
            fmt::format("BRDA:{},{},{},{}\n", number, block, way, reached ? std::to_string(ways[way]) : "-");
      ++block;
    }
  }
  return text + fmt::format("BRF:{}\nBRH:{}\n", listed.all, listed.reached);
}

// Empty if all of it has run.
std::string whatIsMissed(const FileCoverage::Line& line) {
  if (line.count == 0) return "never ran";
  const FileCoverage::Share taken = branchesOf(line);
  return taken.reached == taken.all ? "" : fmt::format("took {} of {} branches", taken.reached, taken.all);
}

}  // namespace

std::string renderLcov(const Verdict& verdict, const ReportOptions& /*options*/) {
  std::string text(kLcovTitle);
  for (const auto& [path, file] : verdict.coverage.value_or(Coverage{})) {
    FileCoverage::Shares shares;
    file.addTo(shares);
    // The format has no escapes, and a path must keep its bytes to be found.
    text += fmt::format("SF:{}\n", path.find_first_of("\r\n") == path.npos ? path : visible(path));
    text += fmt::format("{}FNF:{}\nFNH:{}\n", lcovFunctions(file), shares.functions.all,
                        shares.functions.reached);
    text += lcovBranches(file);
    for (const auto& [number, line] : file.lines) text += fmt::format("DA:{},{}\n", number, line.count);
    text += fmt::format("LF:{}\nLH:{}\nend_of_record\n", shares.lines.all, shares.lines.reached);
  }
  return text;
}

Json coverageForPage(const Coverage& coverage, const SourceTree& sources) {
  FileCoverage::Shares shares;
  Json files = Json::array();
  for (const auto& [path, file] : coverage) {
    file.addTo(shares);
    Json lines = Json::array();
    for (const auto& [number, line] : file.lines) {
      if (const std::string missed = whatIsMissed(line); !missed.empty())
        lines.push_back({{"line", number}, {"text", line.text}, {"missed", missed}});
    }
    if (!lines.empty())
      files.push_back({{"file", sources.linkOf({.directory = "/", .file = path})}, {"lines", lines}});
  }
  return {
      {"summary", fmt::format("Kernels ran {} of {}, {} of {} branches and {} of {}", shares.lines.reached,
                              counted(shares.lines.all, "line"), shares.branches.reached, shares.branches.all,
                              shares.functions.reached, counted(shares.functions.all, "function"))},
      {"files", files}};
}

}  // namespace npusan
