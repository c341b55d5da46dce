#include "host_analyzer/report/verdict.h"

#include <fmt/format.h>

#include <algorithm>
#include <cctype>

namespace npusan {
namespace {

// FNV-1a. Baselines store these values, so the function and its input never change.
u64 stableHash(std::string_view text) {
  u64 hash = 0xCBF29CE484222325;
  for (const char byte : text) hash = (hash ^ static_cast<u8>(byte)) * 0x100000001B3;
  return hash;
}

std::string identityOf(const std::vector<Frame>& frames) {
  std::string identity;
  for (const Frame& frame : frames) {
    if (frame.library) continue;
    std::string code(frame.text.substr(0, frame.text.find("//")));
    std::erase_if(code, [](unsigned char letter) { return std::isspace(letter) != 0; });
    identity += fmt::format("{} {} {} {}\n", frame.file.substr(frame.file.rfind('/') + 1), frame.function,
                            code, frame.pc);
  }
  return identity;
}

}  // namespace

LaunchId Verdict::beginLaunch(std::string_view kernel, u32 blocks, bool instrumented) {
  if (instrumented && selection.takesPartOf(kernel, nextLaunch_.number, blocks)) kernels.emplace(kernel);
  return {nextLaunch_.run, nextLaunch_.number++};
}

void Verdict::noteGap(const std::string& cause) {
  if (std::ranges::find(gaps, cause) == gaps.end()) gaps.push_back(cause);
}

ExitStatus Verdict::status(Severity failOn) const {
  if (std::ranges::any_of(findings,
                          [failOn](const Finding& finding) { return finding.severity >= failOn; })) {
    return ExitStatus::Errors;
  }
  if (!complete()) return ExitStatus::Incomplete;
  return programExitCode == 0 ? ExitStatus::Clean : ExitStatus::ProgramFailed;
}

std::string Verdict::fingerprintOf(const Finding& finding) const {
  // Which side of a race was seen first is an accident.
  std::array<std::string, 2> sides;
  for (size_t i = 0; i < std::min(sides.size(), finding.sites.size()); ++i) {
    sides[i] = identityOf(stacks.frames(finding.sites[i].stack));
  }
  std::ranges::sort(sides);
  return fmt::format("{:016x}",
                     stableHash(fmt::format("{}\n{}\n{}", infoOf(finding.kind).name, sides[0], sides[1])));
}

}  // namespace npusan
