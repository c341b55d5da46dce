// Uninitialised data. A source that is wholly undefined is reported at once. One that is partly
// undefined is normal (padding), so its state is carried along until it reaches a scalar load or the host.
#pragma once

#include "host_analyzer/checkers/scene.h"
#include "recorder/dump/any_record.h"

namespace npusan {

// What the checkers of all processes share, as undefined bytes travel between them.
struct InitLedger {
  std::unordered_set<StackId> racingReads;
  std::vector<FindingSite> origins{1};
  std::unordered_map<StackId, OriginId> originIds;
};

// One for each process: undefined bytes outlive the launch that made them.
class InitChecker {
 public:
  InitChecker(Verdict& verdict, InitLedger& ledger, bool strict)
      : verdict_(&verdict), ledger_(&ledger), strict_(strict) {}

  struct Undefined {
    Range bytes;
    OriginId origin;
  };

  // A faulty instruction has been reported already, and what it writes counts as defined.
  void check(const Scene& scene, const MemoryEvent& event, const Record& record, bool faulty);

  // A later write may still turn out to race with a read, so findings wait for the launch to end.
  void commit();
  void discard();

  void checkDownload(const Buffer& buffer, Range bytes, const FindingSite& site);
  // For the source of a collective. False after a finding, and then what it yields counts as defined.
  bool checkSource(const Buffer& buffer, Range bytes, const FindingSite& site);
  // Counted from the start of `bytes`. Those that nothing has written get `reader`, if any, as their origin.
  std::vector<Undefined> undefinedParts(const Buffer& buffer, Range bytes, const FindingSite* reader);
  static void copyOnDevice(Buffer& dst, i64 to, const Buffer& src, Range from);

  // After writes that went unrecorded, any byte may be defined.
  void giveUp() { trusted_ = false; }
  void resume() { trusted_ = true; }
  bool trusted() const { return trusted_; }

 private:
  class Tracer;

  void checkUndefined(const Scene& scene, const MemoryEvent& event, const Record& record, bool faulty);
  void report(const Scene& scene, const Actor& actor, std::span<const Touch> operand, bool wholly);
  OriginId originAt(const FindingSite& reader);
  // The first undefined stretch, preferring one that was computed from undefined data.
  std::optional<Undefined> firstUndefined(const Buffer& buffer, const Region& region) const;
  Finding describe(const Buffer& buffer, const Undefined& undefined, std::string message,
                   FindingSite site) const;

  Verdict* verdict_;
  InitLedger* ledger_;
  bool strict_;
  bool trusted_ = true;
  std::vector<std::pair<FindingKey, Finding>> pending_;
  std::map<FindingKey, size_t> pendingByKey_;
};

}  // namespace npusan
