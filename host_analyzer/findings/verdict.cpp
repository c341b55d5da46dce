#include "host_analyzer/findings/verdict.h"

#include <fmt/format.h>

#include <algorithm>
#include <utility>

namespace npusan {
namespace {

constexpr const char* kNoKernelRan =
    "no instrumented kernel ran: compile with npusan-cc --cce-enable-sanitizer, and launch a kernel";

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

std::deque<Finding> Verdict::takeFindingsOf(std::string_view test) {
  if (!ofTests_) ofTests_.emplace();
  std::deque<Finding> taken;
  for (const TestId id : tests.within(test)) {
    for (auto own = ofTests_->lower_bound({id, FindingKey{}});
         own != ofTests_->end() && own->first.first == id; own = ofTests_->erase(own)) {
      const auto whole = byKey_.find(own->first.second);
      if (whole == byKey_.end()) continue;
      Finding& finding = own->second;
      finding.count = findings[whole->second].tests.countOf(id);
      if (finding.count == 0) continue;
      // Some advice is worked out only after the finding has been added.
      if (finding.fix.empty()) finding.fix = findings[whole->second].fix;
      finding.causes = findings[whole->second].causes;
      if (const auto same = std::ranges::find(taken, finding.key, &Finding::key); same != taken.end()) {
        same->absorb(std::move(finding));
      } else {
        taken.push_back(std::move(finding));
      }
    }
  }
  return taken;
}

void Verdict::noteLaunch(std::string_view kernel, LaunchId id, u32 blocks, bool instrumented) {
  selection.noteLaunch(kernel, id.number, blocks);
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
  const auto isFinal = [&key](const Finding& finding) {
    return finding.severity >= infoOf(key.kind).severity;
  };
  if (ofTests_) {
    const auto own = ofTests_->find({currentTest, key});
    if (own == ofTests_->end() || !isFinal(own->second)) return nullptr;
  }
  Finding& finding = findings[known->second];
  return isFinal(finding) ? &finding : nullptr;
}

bool Verdict::addRepeat(const FindingKey& key, const BufferAccess& access, const Reach& reach) {
  Finding* known = findFinal(canonical(key));
  if (known == nullptr) return false;
  known->addOccurrences(currentTest, 1);
  addReach(known->reaches, access, reach);
  return true;
}

Finding* Verdict::fold(FindingKey key, Finding finding, u64 occurrences) {
  if (!selection.takesAll() && !selection.takes(finding)) return nullptr;
  for (const FindingSite& site : finding.sites) {
    if (site.stack == kNoStack)
      key.unplaced += std::hash<std::string>()(site.access + ' ' + site.instruction);
  }
  finding.count = 0;
  finding.addOccurrences(currentTest, occurrences);
  finding.key = key;
  if (gathersReaches(key.kind)) finding.reaches = reachesOf(finding);
  const auto known = byKey_.find(key);
  if (known == byKey_.end() && !hasRoom()) return nullptr;
  if (ofTests_) {
    if (const auto [own, added] = ofTests_->try_emplace({currentTest, key}, finding); !added)
      own->second.absorb(finding);
  }
  if (known == byKey_.end()) {
    byKey_.emplace(key, findings.size());
    return &findings.emplace_back(std::move(finding));
  }
  Finding& kept = findings[known->second];
  kept.absorb(std::move(finding));
  return &kept;
}

void Verdict::noteMissingPeer(const std::string& cause) {
  missingPeers_.insert(cause);
  noteGap(cause);
}

void Verdict::noteIdleRun() { noteGap(kNoKernelRan); }

void Verdict::leaveIdlenessToOuterRun() { std::erase(gaps, kNoKernelRan); }

void Verdict::leavePeersToOuterRun() {
  if (std::erase_if(gaps, [this](const std::string& gap) { return missingPeers_.contains(gap); }) > 0)
    noteRemark("what the program shares with other processes is checked only by the outer run");
}

void Verdict::noteWarning(const std::string& warning) {
  narrowed_ = true;
  noteRemark(warning);
}

void Verdict::noteRemark(const std::string& warning) {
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
  if (failOn <= Severity::warning && narrowed_) return ExitStatus::Errors;
  if (!complete()) return ExitStatus::Incomplete;
  return programExitCode == 0 ? ExitStatus::Clean : ExitStatus::ProgramFailed;
}

}  // namespace npusan
