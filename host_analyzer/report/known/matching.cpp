#include "host_analyzer/report/known/matching.h"

#include <algorithm>
#include <list>
#include <numeric>

namespace npusan {
namespace {

std::set<SourcePosition> positionsWhere(const Finding& finding, const Stacks& stacks, bool withUnwound) {
  std::set<SourcePosition> positions;
  for (const StackId stack : {finding.key.first, finding.key.second}) {
    SourcePosition position;
    for (const Frame& frame : stacks.frames(stack)) {
      if (!frame.library && (withUnwound || !frame.unwound()))
        position.emplace_back(frame.file, frame.line, frame.column, frame.pc);
    }
    positions.insert(position);
  }
  return positions;
}

class FaultMatcher {
 public:
  FaultMatcher(const std::vector<KnownFault>& faults, const Verdict& verdict, const FaultFilter& mayCover)
      : faults_(&faults),
        verdict_(&verdict),
        mayCover_(&mayCover),
        taken_(faults.size()),
        matches_(verdict.findings.size()) {
    std::vector<size_t> mildestFirst(faults.size());
    std::iota(mildestFirst.begin(), mildestFirst.end(), 0);
    std::ranges::sort(mildestFirst, {}, [&](size_t index) {
      const KnownFault& fault = faults[index];
      return std::tuple<Severity, u64, const KnownFault&>(fault.identity.severity, fault.identity.furthest(),
                                                          fault);
    });
    for (const size_t fault : mildestFirst) {
      const Identity& identity = faults[fault].identity;
      if (identity.statements != 0) byStatements_[identity.statements].push_back(fault);
      if (identity.functions != 0) byFunctions_[identity.functions].push_back(fault);
      byFingerprint_[{identity.fingerprint, identity.statements != 0}].push_back(fault);
      everyFault_.emplace(identity.fingerprint, fault);
    }
    for (const Finding& finding : verdict.findings) {
      subjects_.push_back({subjects_.size(), &finding, identityOf(finding, verdict.stacks),
                           positionsOf(finding, verdict.stacks)});
    }
    // The worst finding chooses first, and takes the mildest fault that will do. Of twins the upper is known.
    std::ranges::sort(subjects_, [](const Subject& a, const Subject& b) {
      return std::forward_as_tuple(b.identity.severity, b.identity.furthest(), a.positions, a.identity) <
             std::forward_as_tuple(a.identity.severity, a.identity.furthest(), b.positions, b.identity);
    });
  }

  std::vector<std::optional<size_t>> match() {
    for (const Subject& subject : subjects_) matches_[subject.index] = takeFaultFor(subject);
    for (const Subject& subject : subjects_) {
      if (matches_[subject.index]) continue;
      const u64 functions = functionsOf(*subject.finding, verdict_->stacks).ifBuiltOtherwise;
      matches_[subject.index] = takeFrom(byFunctions_, functions, subject, false);
    }
    coverWhatWasFolded();
    for (const Subject& subject : subjects_) {
      if (!matches_[subject.index] && subject.finding->kind == Kind::UninitializedRead)
        matches_[subject.index] = faultAtFirstRead(subject);
    }
    return matches_;
  }

 private:
  struct Subject {
    size_t index;
    const Finding* finding;
    Identity identity;
    std::set<SourcePosition> positions;
  };

  std::optional<size_t> takeFaultFor(const Subject& subject) {
    const PlaceHash statements = statementsOf(*subject.finding, verdict_->stacks);
    if (const auto fault = takeFrom(byStatements_, statements.value, subject, statements.hasSource))
      return fault;
    // Fingerprints decide only where one of the two has no statements.
    for (const PlaceHash& fingerprint : possibleFingerprints(*subject.finding, verdict_->stacks)) {
      auto fault = takeFrom(byFingerprint_, {fingerprint.value, false}, subject, fingerprint.hasSource);
      if (!fault && statements.value == 0)
        fault = takeFrom(byFingerprint_, {fingerprint.value, true}, subject, fingerprint.hasSource);
      if (fault) return fault;
    }
    return std::nullopt;
  }

  template <class Index>
  std::optional<size_t> takeFrom(Index& index, const Index::key_type& place, const Subject& subject,
                                 bool hasSource) {
    const auto found = index.find(place);
    if (found == index.end()) return std::nullopt;
    std::list<size_t>& candidates = found->second;
    const auto chosen = std::ranges::find_if(candidates, [&](size_t fault) {
      return !taken_[fault] && covers((*faults_)[fault], subject, hasSource) &&
             (!*mayCover_ || (*mayCover_)(fault, *subject.finding));
    });
    if (chosen == candidates.end()) return std::nullopt;
    const size_t fault = *chosen;
    candidates.erase(chosen);
    taken_[fault] = true;
    return fault;
  }

  bool covers(const KnownFault& fault, const Subject& subject, bool hasSource) const {
    const Identity& known = fault.identity;
    if (subject.identity.severity > known.severity) return false;
    if (!hasSource && known.calls != 0 && known.calls != subject.identity.calls) return false;
    if (known.uses.empty() || (hasSource && !gathersReaches(subject.finding->kind))) return true;
    const auto isKnown = [&known](const BufferUse& use) {
      return std::ranges::any_of(known.uses, [&use](const BufferUse& stored) {
        return stored.sameBufferAndAccess(use) && use.distance <= stored.distance;
      });
    };
    if (fault.occurrences <= 1) return std::ranges::all_of(subject.identity.uses, isKnown);
    // The other occurrences may have been anything, so it is enough that the first is still there.
    return std::ranges::any_of(reachesOf(*subject.finding), [&](const auto& entry) {
      BufferUse use = bufferUseOf(entry.first, entry.second, verdict_->stacks);
      use.distance = entry.second.nearest;
      return isKnown(use);
    });
  }

  // Stored findings may name only the read of undefined data, and not where that went on to be used. Such a
  // fault covers all the uses.
  std::optional<size_t> faultAtFirstRead(const Subject& subject) const {
    const Finding& finding = *subject.finding;
    if (finding.sites.size() != 2) return std::nullopt;
    // A variable was read where it is used, or by one of the callers.
    const bool variable = finding.space == Space::Stack;
    Finding read{finding.kind, "", {variable ? finding.sites.front() : finding.sites.back()}};
    for (StackId& stack = read.sites.front().stack; stack != kNoStack;
         stack = variable ? verdict_->stacks.callersOf(stack) : kNoStack) {
      read.key = {finding.kind, verdict_->stacks.userPart(stack)};
      const u64 statements = statementsOf(read, verdict_->stacks).value;
      const u32 calls = identityOf(read, verdict_->stacks).calls;
      for (const PlaceHash& fingerprint : possibleFingerprints(read, verdict_->stacks)) {
        for (auto [next, end] = everyFault_.equal_range(fingerprint.value); next != end; ++next) {
          const size_t fault = next->second;
          const Identity& known = (*faults_)[fault].identity;
          if (subject.identity.severity <= known.severity &&
              (known.statements == 0 || statements == 0 || known.statements == statements) &&
              (fingerprint.hasSource || variable || known.calls == 0 || known.calls == calls) &&
              (!*mayCover_ || (*mayCover_)(fault, finding)))
            return fault;
        }
      }
    }
    return std::nullopt;
  }

  // Before host stacks were unwound, the faults of several calls were one finding. Its count says how many.
  void coverWhatWasFolded() {
    const auto foldOf = [this](const Finding& finding) {
      return std::pair(finding.kind, positionsWhere(finding, verdict_->stacks, false));
    };
    std::map<std::pair<Kind, std::set<SourcePosition>>, std::pair<size_t, u64>> spare;
    for (const Subject& subject : subjects_) {
      const std::optional<size_t> fault = matches_[subject.index];
      if (fault && (*faults_)[*fault].occurrences > subject.finding->count)
        spare.try_emplace(foldOf(*subject.finding), *fault,
                          (*faults_)[*fault].occurrences - subject.finding->count);
    }
    for (const Subject& subject : subjects_) {
      const auto found = matches_[subject.index] ? spare.end() : spare.find(foldOf(*subject.finding));
      if (found == spare.end()) continue;
      auto& [fault, left] = found->second;
      if (subject.finding->count > left || subject.identity.severity > (*faults_)[fault].identity.severity)
        continue;
      left -= subject.finding->count;
      matches_[subject.index] = fault;
    }
  }

  const std::vector<KnownFault>* faults_;
  const Verdict* verdict_;
  const FaultFilter* mayCover_;
  std::map<u64, std::list<size_t>> byStatements_;
  std::map<u64, std::list<size_t>> byFunctions_;
  std::map<std::pair<u64, bool>, std::list<size_t>> byFingerprint_;  // and whether they have statements
  std::multimap<u64, size_t> everyFault_;                            // by fingerprint, taken or not
  std::vector<bool> taken_;
  std::vector<Subject> subjects_;
  std::vector<std::optional<size_t>> matches_;
};

}  // namespace

std::set<SourcePosition> positionsOf(const Finding& finding, const Stacks& stacks) {
  return positionsWhere(finding, stacks, true);
}

std::vector<std::optional<size_t>> matchFaults(const std::vector<KnownFault>& faults, const Verdict& verdict,
                                               const FaultFilter& mayCover) {
  if (faults.empty()) return std::vector<std::optional<size_t>>(verdict.findings.size());
  return FaultMatcher(faults, verdict, mayCover).match();
}

}  // namespace npusan
