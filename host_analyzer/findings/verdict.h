// Everything that an analysis has concluded.
#pragma once

#include <deque>
#include <functional>
#include <map>
#include <tuple>

#include "host_analyzer/findings/selection.h"

namespace npusan {

// One cause gives one finding: those of one kind at the same one or two user stacks fold.
struct FindingKey {
  Kind kind;
  StackId first;
  StackId second = kNoStack;
  u32 aspect = 0;  // keeps apart different faults of one kind at one place

  auto operator<=>(const FindingKey&) const = default;
};

enum class ExitStatus : u8 { Clean, Errors, BadUsage, Incomplete, ProgramFailed };

class Verdict {
 public:
  explicit Verdict(Stacks& interned) : stacks(interned) {}

  // Past these the check is incomplete. GitHub takes no more findings than this in one SARIF run.
  static constexpr size_t kMaxFindings = 25'000;
  static constexpr size_t kMaxGaps = 1000;

  // Counts an occurrence. `make` is called for the first only, whose finding is then returned.
  template <class Make>
  Finding* add(FindingKey key, Make make, u64 occurrences = 1) {
    if (!selection.takesAll() && !selection.takes(make())) return nullptr;
    key = canonical(key);
    if (const auto known = byKey_.find(key); known != byKey_.end()) {
      findings[known->second].count += occurrences;
      return nullptr;
    }
    return hasRoom() ? &keep(key, make(), occurrences) : nullptr;
  }

  // Takes back findings that later records have explained.
  void withdrawIf(const std::function<bool(const FindingKey&, const Finding&)>& explained);

  u32 newRun() { return runs_++; }
  void noteLaunch(std::string_view kernel, LaunchId id, u32 blocks, bool instrumented);

  // Says why not everything was checked. A repeated cause is kept once.
  void noteGap(const std::string& cause);

  // Ends the analysis by leaving out findings, after which none can be added.
  template <class Predicate>
  void discardIf(Predicate unwanted) {
    std::erase_if(findings, unwanted);
    byKey_.clear();
  }

  bool has(const FindingKey& key) const { return byKey_.contains(canonical(key)); }
  const std::map<FindingKey, size_t>& keys() const { return byKey_; }
  bool complete() const { return gaps.empty(); }
  ExitStatus status(Severity failOn) const;

  // Stays the same when lines move or the checkout does.
  std::string fingerprintOf(const Finding& finding) const;

  Stacks& stacks;
  Selection selection;
  std::deque<Finding> findings;  // in the order found
  // These are counted, and fail nothing.
  std::deque<Finding> suppressed;
  std::deque<Finding> baselined;
  std::vector<std::string> gaps;
  std::vector<std::string> warnings;  // about the check, not the program
  std::set<std::string> kernels;      // that were checked and selected
  u64 records = 0;
  u64 launches = 0;  // that were checked
  int programExitCode = 0;
  bool droppedFindings = false;  // past kMaxFindings

 private:
  bool hasRoom();
  Finding& keep(FindingKey key, Finding finding, u64 occurrences);
  FindingKey canonical(FindingKey key) const {
    std::tie(key.second, key.first) = std::minmax({stacks.userPart(key.first), stacks.userPart(key.second)});
    return key;
  }

  std::map<FindingKey, size_t> byKey_;
  u32 runs_ = 0;
};

}  // namespace npusan
