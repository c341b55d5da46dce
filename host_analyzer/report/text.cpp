#include "host_analyzer/report/text.h"

#include <fmt/ranges.h>

#include <cctype>

#include "host_analyzer/base/words.h"
#include "host_analyzer/report/operator_reach.h"

namespace npusan {
namespace {

std::string positionOf(const Frame& frame) {
  const std::string position =
      printable(frame.column == 0 ? lineOf(frame) : fmt::format("{}:{}", lineOf(frame), frame.column));
  // GitHub Actions obeys a line that starts with "::".
  return position.find("::") == position.find_first_not_of(' ') ? "./" + position : position;
}

// A name, and the brackets that follow it as far as they go on this line.
size_t expressionLength(std::string_view code) {
  size_t length = 0;
  for (int depth = 0; length < code.size(); ++length) {
    const char letter = code[length];
    const bool name = std::isalnum(static_cast<u8>(letter)) != 0 || letter == '_' || letter == ':';
    if (letter == '(' || letter == '[' || (letter == '<' && depth == 0 && length > 0)) {
      ++depth;
    } else if (depth > 0 && (letter == ')' || letter == ']' ||
                             (letter == '>' && code.substr(length + 1).starts_with('(')))) {
      --depth;
    } else if (depth == 0 && !name) {
      break;
    }
  }
  return std::max<size_t>(length, 1);
}

// ANSI colours, as Clang uses them.
constexpr std::string_view kBold = "1";
constexpr std::string_view kGreen = "1;32";
constexpr std::string_view kSeverityColours[] = {"1;36", "1;35", "1;31"};

std::string painted(std::string_view text, std::string_view colour, const ReportOptions& options) {
  return options.colour ? fmt::format("\033[{}m{}\033[0m", colour, text) : std::string(text);
}

// On a terminal, where a Chinese character takes two columns. fmt pads by that width.
size_t columnsOf(std::string_view code) {
  const std::string shown = visible(code);
  const size_t padded = 2 * shown.size();
  return padded - (fmt::formatted_size("{:{}}", shown, padded) - shown.size());
}

std::string excerptOf(const Frame& frame, const ReportOptions& options) {
  if (frame.text.empty()) return "";
  std::string text = fmt::format("    {:>5} | {}\n", frame.line, printable(frame.text));
  if (frame.column == 0 || frame.column > frame.text.size()) return text;
  const std::string_view code = frame.text.substr(frame.column - 1);
  const std::string underline =
      fmt::format("{:~<{}}", '^', columnsOf(code.substr(0, expressionLength(code))));
  return text + fmt::format("          | {:{}}{}\n", "", columnsOf(frame.text.substr(0, frame.column - 1)),
                            painted(underline, kGreen, options));
}

std::string kernelText(const Finding& finding, const Verdict& verdict) {
  if (finding.kernel.empty()) return "";
  const bool numbered = verdict.launches > 1 && !finding.sites.empty() && finding.sites.front().execution;
  return fmt::format(
      "  kernel: {}{}\n", printable(finding.kernel),
      numbered ? fmt::format(", launch {}", finding.sites.front().execution->launch.number) : "");
}

}  // namespace

std::string stackText(const std::vector<Frame>& frames, const ReportOptions& options) {
  std::string text;
  // A kernel of catlass may have no frame of the user's, and then only the libraries under it are folded.
  const bool hasOwnFrame = !std::ranges::all_of(frames, isLibraryCode);
  const auto folds = [hasOwnFrame](const Frame& frame) {
    return hasOwnFrame ? isLibraryCode(frame) : frame.library;
  };
  const bool foldLibrary = !options.fullStacks && !std::ranges::all_of(frames, folds);
  for (auto frame = frames.begin(); frame != frames.end();) {
    if (foldLibrary && folds(*frame)) {
      const auto end = std::find_if_not(frame, frames.end(), folds);
      text += fmt::format("    in {} ({})\n", printable(std::prev(end)->function),
                          counted(end - frame, "library frame"));
      frame = end;
    } else {
      text += fmt::format("    at {}{}{}\n{}", positionOf(*frame), frame->function.empty() ? "" : " in ",
                          printable(frame->function), excerptOf(*frame, options));
      ++frame;
    }
  }
  return text;
}

std::vector<const Finding*> printedFindings(const Verdict& verdict, const ReportOptions& options) {
  const size_t limit = options.printLimit == 0 ? verdict.findings.size() : options.printLimit;
  std::vector<const Finding*> printed;
  for (const Severity severity : {Severity::error, Severity::warning, Severity::note}) {
    for (const Finding& finding : verdict.findings) {
      if (finding.severity == severity && severity >= options.leastPrinted && printed.size() < limit)
        printed.push_back(&finding);
    }
  }
  return printed;
}

std::string testsText(const Finding& finding, const Verdict& verdict) {
  constexpr size_t kNamed = 3;
  const std::vector<std::string_view> tests = verdict.tests.of(finding.tests);
  if (tests.empty()) return "";
  const size_t named = std::min(tests.size(), kNamed);
  return fmt::format("{}: {}{}", tests.size() == 1 ? "test" : "tests",
                     fmt::join(tests.begin(), tests.begin() + named, ", "),
                     named < tests.size() ? fmt::format(" and {} more", tests.size() - named) : "");
}

std::vector<std::string> foldedTexts(const Finding& finding, const Stacks& stacks) {
  std::vector<std::string> texts;
  for (const Finding& race : finding.folded) {
    const auto side = [&](size_t site) {
      const StackId stack = race.sites[site].stack;
      const Frame& own = ownFrame(stacks, race, site);
      const Frame& path = stacks.partingFrame(stack, finding.sites[site].stack);
      return fmt::format("{} at {}{}", race.sites[site].instruction, lineOf(own),
                         path.function == own.function || path == stacks.top(stacks.userPart(stack))
                             ? ""
                             : ", called from " + lineOf(path));
    };
    texts.push_back(side(0) + " with " + side(1));
  }
  return texts;
}

std::string findingText(const Finding& finding, const Verdict& verdict, const ReportOptions& options) {
  const Stacks& stacks = verdict.stacks;
  const Frame& primary = ownFrame(stacks, finding);
  std::string text = fmt::format(
      "{}: {}: {} [{}]\n", painted(primary == Frame{} ? "npusan" : positionOf(primary), kBold, options),
      painted(nameOf(finding.severity), kSeverityColours[indexOf(finding.severity)], options),
      painted(printable(finding.message), kBold, options), infoOf(finding.kind).name);
  for (const FindingSite& site : finding.sites) {
    text += fmt::format("  {}\n{}", headingOf(site), stackText(stacks.frames(site.stack), options));
  }
  if (const std::optional<FindingBuffer>& buffer = finding.buffer) {
    text += fmt::format("  buffer: {}{}\n{}", printable(buffer->description),
                        buffer->allocatedAt == kNoStack ? "" : ", allocated",
                        stackText(stacks.frames(buffer->allocatedAt), options));
  }
  text += kernelText(finding, verdict);
  if (const std::string tests = testsText(finding, verdict); !tests.empty())
    text += fmt::format("  {}\n", printable(tests));
  if (!finding.repeat.empty())
    text += fmt::format("  smallest case: {}\n  repeat: {}\n", printable(finding.shapes),
                        printable(finding.repeat));
  if (finding.count > 1) text += fmt::format("  seen {} times\n", finding.count);
  if (!finding.assumption.empty()) text += fmt::format("  assumes: {}\n", printable(finding.assumption));
  if (const std::optional<Confirmation>& confirmation = finding.confirmation)
    text += fmt::format("  {}: {}\n", confirmation->label(), printable(confirmation->message));
  if (!finding.fix.empty())
    text += fmt::format("  {}: {}\n", painted("fix", kGreen, options), printable(finding.fix));
  for (const std::string& race : foldedTexts(finding, stacks))
    text += fmt::format("  also cures: {}\n", printable(race));
  if (!finding.patchNote.empty()) text += fmt::format("  patch: {}\n", printable(finding.patchNote));
  return text;
}

std::string summaryOf(const Verdict& verdict) {
  const auto tally = [&](Severity severity) {
    return counted(std::ranges::count(verdict.findings, severity, &Finding::severity), nameOf(severity));
  };
  std::string text =
      fmt::format("{}, {} in {} of {}", tally(Severity::error), tally(Severity::warning),
                  counted(verdict.checkedRecords(), "record"), counted(verdict.launches, "kernel run"));
  if (verdict.dumps > 0) text += " from " + counted(verdict.dumps, "dump");
  if (!verdict.selection.takesAll()) text += "; filtered";
  if (!verdict.suppressed.empty()) text += fmt::format("; {} suppressed", verdict.suppressed.size());
  if (!verdict.baselined.empty()) text += fmt::format("; {} in the baseline", verdict.baselined.size());
  if (!verdict.complete()) text += "; the check is INCOMPLETE";
  if (verdict.programExitCode != 0)
    text += fmt::format("; the program exited with status {}", verdict.programExitCode);
  return text;
}

std::string renderText(const Verdict& verdict, const ReportOptions& options) {
  std::string text;
  const std::vector<const Finding*> printed = printedFindings(verdict, options);
  for (const Finding* finding : printed) text += findingText(*finding, verdict, options) + "\n";
  if (printed.size() < verdict.findings.size()) {
    text += fmt::format("npusan: {} not printed; see --print-limit and --log-level\n",
                        counted(verdict.findings.size() - printed.size(), "finding"));
  }
  for (const std::string& line : reachLines(verdict, options))
    text += fmt::format("npusan: {}\n", printable(line));
  for (const std::string& warning : verdict.warnings)
    text += fmt::format("npusan: warning: {}\n", printable(warning));
  for (const std::string& gap : verdict.gaps) text += fmt::format("npusan: incomplete: {}\n", printable(gap));
  return text + painted("npusan: " + summaryOf(verdict), kBold, options) + "\n";
}

}  // namespace npusan
