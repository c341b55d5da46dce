// Uninitialised data. A source that is wholly undefined is reported at once. One that is partly
// undefined is normal (padding), so its state is carried along until it reaches a scalar load or the host.
#pragma once

#include "host_analyzer/checkers/scene.h"
#include "recorder/any_record.h"

namespace npusan {

// One for each process: undefined bytes outlive the launch that made them.
class InitChecker {
 public:
  InitChecker(Verdict& verdict, const std::unordered_set<StackId>& racingReads, bool strict)
      : verdict_(&verdict), racingReads_(&racingReads), strict_(strict) {}

  // A faulty instruction has been reported already, and what it writes counts as defined.
  void check(const Scene& scene, const MemoryEvent& event, const Record& record, bool faulty);

  // A later write may still turn out to race with a read, so findings wait for the launch to end.
  void commit();
  void discard();

  void checkDownload(const Buffer& buffer, Range bytes, const FindingSite& site);
  static void copyOnDevice(Buffer& dst, i64 to, const Buffer& src, Range from);

  // After writes that went unrecorded, any byte may be defined.
  void giveUp() { trusted_ = false; }
  void resume() { trusted_ = true; }
  bool trusted() const { return trusted_; }

 private:
  class Tracer;

  struct Undefined {
    Range bytes;
    OriginId origin;
  };

  void checkUndefined(const Scene& scene, const MemoryEvent& event, const Record& record, bool faulty);
  void report(const Scene& scene, const Actor& actor, std::span<const Touch> operand, bool wholly);
  OriginId originAt(const FindingSite& reader);
  // The first undefined stretch, preferring one that was computed from undefined data.
  std::optional<Undefined> firstUndefined(const Buffer& buffer, const Region& region) const;
  Finding describe(const Buffer& buffer, const Undefined& undefined, std::string message,
                   FindingSite site) const;

  Verdict* verdict_;
  const std::unordered_set<StackId>* racingReads_;
  bool strict_;
  bool trusted_ = true;
  std::vector<FindingSite> origins_{1};
  std::unordered_map<StackId, OriginId> originIds_;
  std::vector<std::pair<FindingKey, Finding>> pending_;
  std::map<FindingKey, size_t> pendingByKey_;
};

}  // namespace npusan
