#include <cctype>

#include "host_analyzer/report/renderers.h"
#include "host_analyzer/report/words.h"

namespace npusan {
namespace {

std::string positionOf(const Frame& frame) {
  return printable(frame.column == 0 ? lineOf(frame) : fmt::format("{}:{}", lineOf(frame), frame.column));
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

std::string excerptOf(const Frame& frame) {
  if (frame.text.empty()) return "";
  std::string text = fmt::format("    {:>5} | {}\n", frame.line, printable(frame.text));
  if (frame.column == 0 || frame.column > frame.text.size()) return text;
  const size_t start = frame.column - 1;
  return text + fmt::format("          | {:{}}{:~<{}}\n", "", start, '^',
                            expressionLength(frame.text.substr(start)));
}

std::string stackText(const std::vector<Frame>& frames) {
  std::string text;
  const bool foldLibrary = !std::ranges::all_of(frames, &Frame::library);
  for (auto frame = frames.begin(); frame != frames.end();) {
    if (frame->library && foldLibrary) {
      const auto end = std::find_if_not(frame, frames.end(), [](const Frame& next) { return next.library; });
      text += fmt::format("    in {} ({})\n", printable(std::prev(end)->function),
                          counted(end - frame, "library frame"));
      frame = end;
    } else {
      text += fmt::format("    at {}{}{}\n{}", positionOf(*frame), frame->function.empty() ? "" : " in ",
                          printable(frame->function), excerptOf(*frame));
      ++frame;
    }
  }
  return text;
}

std::string headingOf(const FindingSite& site) {
  const std::string place =
      site.core == "host" ? "the host" : site.core + (site.pipe.empty() ? "" : ", pipe " + site.pipe);
  return printable(fmt::format("{} by {} on {}", site.access, site.instruction, place));
}

std::string findingText(const Finding& finding, const Stacks& stacks) {
  const StackId primary = finding.sites.empty() ? kNoStack : stacks.userPart(finding.sites.front().stack);
  std::string text =
      fmt::format("{}: {}: {} [{}]\n", primary == kNoStack ? "npusan" : positionOf(stacks.top(primary)),
                  nameOf(finding.severity), printable(finding.message), infoOf(finding.kind).name);
  for (const FindingSite& site : finding.sites) {
    text += fmt::format("  {}\n{}", headingOf(site), stackText(stacks.frames(site.stack)));
  }
  if (const std::optional<FindingBuffer>& buffer = finding.buffer) {
    text += fmt::format("  buffer: {}{}\n{}", printable(buffer->description),
                        buffer->allocatedAt == kNoStack ? "" : ", allocated",
                        stackText(stacks.frames(buffer->allocatedAt)));
  }
  if (!finding.kernel.empty()) text += fmt::format("  kernel: {}\n", printable(finding.kernel));
  if (finding.count > 1) text += fmt::format("  seen {} times\n", finding.count);
  if (!finding.assumption.empty()) text += fmt::format("  assumes: {}\n", finding.assumption);
  if (!finding.fix.empty()) text += fmt::format("  fix: {}\n", printable(finding.fix));
  return text + "\n";
}

std::string summaryOf(const Verdict& verdict) {
  const auto tally = [&](Severity severity) {
    return counted(std::ranges::count(verdict.findings, severity, &Finding::severity), nameOf(severity));
  };
  return fmt::format("npusan: {}, {} in {} of {}{}{}\n", tally(Severity::error), tally(Severity::warning),
                     counted(verdict.records, "record"), counted(verdict.launches, "kernel run"),
                     verdict.complete() ? "" : "; the check is INCOMPLETE",
                     verdict.programExitCode == 0
                         ? ""
                         : fmt::format("; the program exited with status {}", verdict.programExitCode));
}

}  // namespace

std::string renderText(const Verdict& verdict) {
  std::string text;
  for (const Finding& finding : verdict.findings) text += findingText(finding, verdict.stacks);
  for (const std::string& gap : verdict.gaps) text += fmt::format("npusan: incomplete: {}\n", printable(gap));
  return text + summaryOf(verdict);
}

}  // namespace npusan
