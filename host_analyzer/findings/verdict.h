// Everything that an analysis has concluded.
#pragma once

#include <deque>
#include <functional>
#include <map>
#include <tuple>

#include "host_analyzer/findings/coverage.h"
#include "host_analyzer/findings/operators.h"
#include "host_analyzer/findings/selection.h"

namespace npusan {

enum class ExitStatus : u8 { Clean, Errors, BadUsage, Incomplete, ProgramFailed };

class Verdict {
 public:
  explicit Verdict(Stacks& interned) : stacks(interned) {}

  // Past these the check is incomplete. GitHub takes no more findings than this in one SARIF run.
  static constexpr size_t kMaxFindings = 25'000;
  static constexpr size_t kMaxGaps = 1000;

  // Counts occurrences, and returns the finding that they have gone into, if any. That is described by the
  // first of the most severe, so `make` is called only while another could be worse or different.
  template <class Make>
  Finding* add(FindingKey key, Make make, u64 occurrences = 1) {
    key = canonical(key);
    Finding* known = gathersReaches(key.kind) ? nullptr : findFinal(key);
    if (known == nullptr) return fold(key, make(), occurrences);
    known->addOccurrences(currentTest, occurrences);
    return known;
  }

  // Counts one more occurrence of a finding that gathers reaches, without the cost of wording it. False if
  // it has to be added instead.
  bool addRepeat(const FindingKey& key, const BufferAccess& access, const Reach& reach);

  // Later records can explain an occurrence, which is then taken off its finding's count. This removes the
  // findings that have none left, and so moves the others.
  void dropUncounted();

  // The findings that the test has met since it last asked, each described by the test's own occurrence.
  // Those are kept only from the first question on.
  std::deque<Finding> takeFindingsOf(std::string_view test);

  u32 newRun() { return runs_++; }
  void noteLaunch(std::string_view kernel, LaunchId id, u32 blocks, bool instrumented);

  // Says why not everything was checked. A repeated cause is kept once.
  void noteGap(const std::string& cause);
  // A gap that the records of another process would close.
  void noteMissingPeer(const std::string& cause);
  // A run has launched nothing.
  void noteIdleRun();
  // For a program that is one process of an outer run, which judges whether anything was launched.
  void leaveIdlenessToOuterRun();
  // For a run whose records go on to one that has those of the other processes too.
  void leavePeersToOuterRun();
  // Says that the check was narrower than it may seem. This fails --fail-on warning.
  void noteWarning(const std::string& warning);
  // A warning that fails nothing.
  void noteRemark(const std::string& warning);

  // Ends the analysis by leaving out findings, after which none can be added.
  template <class Predicate>
  void discardIf(Predicate unwanted) {
    std::erase_if(findings, unwanted);
    byKey_.clear();
  }

  bool has(const FindingKey& key) const { return byKey_.contains(canonical(key)); }
  const std::map<FindingKey, size_t>& keys() const { return byKey_; }
  bool complete() const { return gaps.empty(); }
  u64 checkedRecords() const { return searchedRecords.value_or(records); }
  ExitStatus status(Severity failOn) const;

  Stacks& stacks;
  Selection selection;
  TestNames tests;
  TestId currentTest = kNoTest;  // of the records in hand
  bool keepsTestsApart = false;  // each has findings of its own
  std::deque<Finding> findings;  // in the order found
  // These are counted, and fail nothing.
  std::deque<Finding> suppressed;
  std::deque<Finding> baselined;
  std::vector<std::string> gaps;
  std::vector<std::string> warnings;  // about the check, not the program
  std::set<std::string> kernels;      // that were checked and selected
  std::vector<OperatorReach> operators;
  std::optional<Coverage> coverage;  // if it was asked for
  std::vector<EditedFile> patch;
  u64 records = 0;
  std::optional<u64> searchedRecords;  // by `npusan op`, which replays only a few of its cases here
  u64 launches = 0;                    // that were checked
  u64 dumps = 0;                       // that were read; 0 for a live run, and for one dump that was named
  int programExitCode = 0;
  bool droppedFindings = false;  // past kMaxFindings

 private:
  bool hasRoom();
  Finding* findFinal(const FindingKey& key);
  Finding* fold(FindingKey key, Finding finding, u64 occurrences);
  FindingKey canonical(FindingKey key) const {
    std::tie(key.second, key.first) = std::minmax({stacks.userPart(key.first), stacks.userPart(key.second)});
    if (keepsTestsApart) key.unplaced = currentTest;
    return key;
  }

  std::map<FindingKey, size_t> byKey_;
  std::optional<std::map<std::pair<TestId, FindingKey>, Finding>> ofTests_;
  u32 runs_ = 0;
  std::set<std::string> missingPeers_;  // among the gaps
  bool narrowed_ = false;
};

}  // namespace npusan
