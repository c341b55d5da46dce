#include "host_analyzer/findings/verdict.h"

#include <fmt/format.h>

#include <algorithm>
#include <cctype>
#include <utility>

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

void Verdict::dropUncounted() {
  std::map<size_t, FindingKey> kept;
  for (const auto& [key, index] : byKey_) {
    if (findings[index].count > 0) kept.emplace(index, key);
  }
  std::deque<Finding> all = std::exchange(findings, {});
  byKey_.clear();
  for (const auto& [index, key] : kept) {
    byKey_.emplace(key, findings.size());
    findings.push_back(std::move(all[index]));
  }
}

void Verdict::noteLaunch(std::string_view kernel, LaunchId id, u32 blocks, bool instrumented) {
  if (instrumented && selection.takesPartOf(kernel, id.number, blocks)) kernels.emplace(kernel);
}

bool Verdict::hasRoom() {
  if (findings.size() < kMaxFindings) return true;
  droppedFindings = true;
  noteGap(
      fmt::format("there are more findings than the limit of {}, and the rest were dropped", kMaxFindings));
  return false;
}

Finding* Verdict::findFinal(const FindingKey& key) {
  const auto known = byKey_.find(key);
  if (known == byKey_.end() || !selection.takesAll()) return nullptr;
  Finding& finding = findings[known->second];
  return finding.severity >= infoOf(key.kind).severity ? &finding : nullptr;
}

Finding* Verdict::fold(FindingKey key, Finding finding, u64 occurrences) {
  if (!selection.takesAll() && !selection.takes(finding)) return nullptr;
  for (const FindingSite& site : finding.sites) {
    if (site.stack == kNoStack)
      key.unplaced += std::hash<std::string>()(site.access + ' ' + site.instruction);
  }
  finding.count = occurrences;
  const auto known = byKey_.find(key);
  if (known == byKey_.end()) {
    if (!hasRoom()) return nullptr;
    byKey_.emplace(key, findings.size());
    return &findings.emplace_back(std::move(finding));
  }
  Finding& kept = findings[known->second];
  finding.count = kept.count += occurrences;
  if (finding.severity > kept.severity) kept = std::move(finding);
  return &kept;
}

void Verdict::noteWarning(const std::string& warning) {
  if (std::ranges::find(warnings, warning) == warnings.end()) warnings.push_back(warning);
}

void Verdict::noteGap(const std::string& cause) {
  if (gaps.size() > kMaxGaps || std::ranges::find(gaps, cause) != gaps.end()) return;
  gaps.push_back(gaps.size() < kMaxGaps ? cause : "there are more causes than these");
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
