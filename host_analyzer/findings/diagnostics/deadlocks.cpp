#include "host_analyzer/findings/diagnostics/deadlocks.h"

#include <span>

#include "host_analyzer/base/words.h"

namespace npusan::fault {
namespace {

constexpr size_t kLongestChainShown = 8;

std::string placeOf(const Wait& wait) {
  const FindingSite& site = wait.site;
  if (site.thread) return threadOf(site) + (site.threadBlock ? "" : " of " + site.core);
  const bool stallsIssue = site.pipe == nameOf(Pipe::S) || site.pipe == nameOf(Pipe::ALL);
  return stallsIssue ? site.core : fmt::format("{} of {}", site.pipe, site.core);
}

// Completes "waits for ...".
std::string objectOf(const Wait& wait) {
  switch (wait.awaited) {
    case Awaited::Flag: return describeFlag(wait.flag);
    case Awaited::Lock: return fmt::format("buffer id {}", wait.flag.id);
    case Awaited::Drain: return "all pipes to drain";
    case Awaited::SoftSync: return "the other cores of a software synchronisation";
    case Awaited::Signal: return fmt::format("cross-core flag {}", wait.flag.id);
    case Awaited::GmChange: return "GM to change in a polling loop";
    case Awaited::Threads:
      return wait.threads.state < ThreadState::AtBarrier ? "memory to change in a polling loop"
                                                         : "its block at a barrier";
    case Awaited::FullUnits: return "the unit flag to say that its part of L0C is full";
    case Awaited::EmptyUnits: return "the unit flag to say that its part of L0C is empty";
  }
  return {};
}

struct Diagnosis {
  std::string why;
  std::string fix;
};

Diagnosis diagnoseSignal(const Wait& wait, const KernelDeadlock& fault) {
  const std::string matchSignals = "signal once for each wait, from every core that the mode names";
  if (wait.obstacle == Obstacle::CoreSilent) return {wait.missingCore + " has not signalled", matchSignals};
  if (wait.obstacle != Obstacle::CoreNotStarted) return {"no core has a signal left for it", matchSignals};
  if (!fault.rival.empty()) {
    return {fmt::format("{} cannot start while {} holds the other cores", wait.missingCore, fault.rival),
            "order the two launches, or launch so few blocks that both fit on the chip"};
  }
  return {wait.missingCore + " cannot start until a running block ends",
          fmt::format("launch at most {} blocks, which is what the {} runs at once", fault.residentBlocks,
                      fault.soc)};
}

Diagnosis diagnoseThreads(const Wait& wait, const KernelDeadlock& fault) {
  const std::string first = wait.related ? threadOf(*wait.related) : "a thread";
  const bool several = wait.threads.count > 1;
  const std::string missing = several ? fmt::format("{} and {} more", first, wait.threads.count - 1) : first;
  const std::string reachIt =
      "let every thread of the block reach the same asc_syncthreads(), and guard only its work";
  switch (wait.threads.state) {
    case ThreadState::Returned: return {missing + (several ? " have returned" : " has returned"), reachIt};
    case ThreadState::AtOtherBarrier:
      return {missing + (several ? " wait" : " waits") + " at another", reachIt};
    case ThreadState::SpinningAheadOfLanes:
      return {
          "nothing can write it any more, and the other lanes of its warp cannot go on until it leaves the "
          "loop",
          "never let a lane wait for another lane of its warp"};
    default:
      return {"nothing can write it any more",
              fmt::format(
                  "make sure that the awaited value is written, by the same block or by one of the {} that "
                  "the {} runs at once",
                  fault.residentBlocks, fault.soc)};
  }
}

Diagnosis diagnose(const Wait& wait, const KernelDeadlock& fault) {
  if (wait.obstacle == Obstacle::HeldUp) {
    return {"the instruction that would release it is queued behind another wait",
            "issue the release before the wait that holds it up"};
  }
  switch (wait.awaited) {
    case Awaited::Flag:
      return {
          wait.obstacle == Obstacle::AllTaken ? "earlier waits have used up every set" : "nothing has set it",
          fmt::format("set_flag(PIPE_{}, PIPE_{}, EVENT_ID{}) must run once for each wait, on every path",
                      nameOf(wait.flag.from), nameOf(wait.flag.to), wait.flag.id)};
    case Awaited::Lock: return {"it is never released"};
    case Awaited::Drain: break;
    case Awaited::SoftSync: return {"they never join it"};
    case Awaited::Signal: return diagnoseSignal(wait, fault);
    case Awaited::Threads: return diagnoseThreads(wait, fault);
    case Awaited::FullUnits:
      return {"no mad has marked it so",
              "give the last mad of each tile the unit flag 3, or turn it off in the fixpipe too"};
    case Awaited::EmptyUnits:
      return {"no fixpipe has taken the result that an earlier mad marked as full",
              "use the unit flag 3 only in a tile's last mad, and in the fixpipe that drains it"};
    case Awaited::GmChange:
      if (!fault.rival.empty()) {
        return {
            fmt::format("no running core can write GM any more, and {} does not fit on the chip beside it",
                        fault.rival),
            "launch so few blocks that both kernels fit on the chip"};
      }
      return {"no core can write GM any more",
              "make sure that the awaited value is written, by a core that runs at the same time"};
  }
  return {};
}

}  // namespace

Finding describe(const KernelDeadlock& fault) {
  const Wait& cause = fault.chain.front();
  const auto [why, fix] = diagnose(cause, fault);
  Finding finding{.kind = fault.kKind,
                  .message = fmt::format("{} waits forever for {}: {}", placeOf(cause), objectOf(cause), why),
                  .fix = fix};
  if (cause.threads.state == ThreadState::Returned)
    finding.assumption = "a thread that has returned does not count as having reached a barrier";
  if (fault.closingWait)
    finding.message += fmt::format(", and {} waits in turn", placeOf(*fault.closingWait));
  for (const Wait& wait : std::span(fault.chain).first(std::min(fault.chain.size(), kLongestChainShown))) {
    finding.sites.push_back(wait.site);
    if (wait.related) finding.sites.push_back(*wait.related);
    if (&wait != &cause)
      finding.message += fmt::format("; behind it, {} waits for {}", placeOf(wait), objectOf(wait));
  }
  return finding;
}

Finding describe(const BarriersShareChip& fault) {
  return {.kind = fault.kKind,
          .message = fmt::format(
              "{} and {} can run at the same time and each waits for all its blocks, but they need {} and {} "
              "of the {} {} cores: each may get some, and wait forever for the rest",
              fault.later.kernel, fault.earlier.kernel, fault.later.cores, fault.earlier.cores,
              fault.coresOnChip, fault.coreKind),
          .sites = {fault.later.barrier, fault.earlier.barrier},
          .fix = "declare the kernels __schedmode__(1), or order the two launches",
          .severity = Severity::warning};
}

Finding describe(const Trapped& fault) {
  return {.kind = fault.kKind,
          .message = fmt::format("{} stops the kernel at a failed assertion or a trap",
                                 fault.site.thread ? threadOf(fault.site) : fault.site.core),
          .sites = {fault.site}};
}

}  // namespace npusan::fault
