#include "host_analyzer/findings/diagnostics/threads.h"

#include "host_analyzer/findings/diagnostics/phrases.h"

namespace npusan::fault {
namespace {

// A core runs one block, so it names that where blockIdx does not.
std::string threadBeside(FindingSite site, const FindingSite& other) {
  if (!site.thread)
    return fmt::format("{} on {}", site.instruction, site.core == other.core ? site.pipe : site.core);
  if (site.core == other.core) site.threadBlock.reset();
  return threadOf(site) + (site.core == other.core || site.threadBlock ? "" : " of " + site.core);
}

std::string cureOf(const ThreadRace& fault) {
  if (fault.barrierBefore)
    return fmt::format("insert `asc_syncthreads();` before {}", lineOf(*fault.barrierBefore));
  const bool bothWrite = fault.later.mode != Mode::Read && fault.earlier.mode != Mode::Read;
  const bool sameBlock = fault.later.site.core == fault.earlier.site.core;
  if (bothWrite && (sameBlock || fault.later.site.stack == fault.earlier.site.stack))
    return "give each thread bytes of its own, or update them with an atomic such as asc_atomic_add";
  if (sameBlock) return "part the two with asc_syncthreads(), or give each thread bytes of its own";
  return "give each block bytes of its own, or hand them over: asc_threadfence() after the access, and then "
         "an "
         "atomic or a volatile flag that the other block waits for";
}

}  // namespace

Finding describe(const ThreadRace& fault) {
  const auto& [later, laterMode] = fault.later;
  const auto& [earlier, earlierMode] = fault.earlier;
  return at(fault.object, fault.bytes,
            {.kind = fault.kKind,
             .message = fmt::format(
                 "{} {} {}, which {} {}{}, and nothing orders the two", threadBeside(later, earlier),
                 verbOf(laterMode), describeBytes(fault.object, fault.bytes), threadBeside(earlier, later),
                 later.core == earlier.core ? "of another warp " : "", verbOf(earlierMode)),
             .sites = {later, earlier},
             .fix = cureOf(fault)});
}

Finding describe(const LanesClash& fault) {
  return at(fault.object, fault.bytes,
            {.kind = fault.kKind,
             .message =
                 fmt::format("{} and {} store different values to {} at once, and either may win",
                             threadBeside(fault.first, fault.second), threadBeside(fault.second, fault.first),
                             describeBytes(fault.object, fault.bytes)),
             .sites = {fault.second, fault.first},
             .fix = "let one lane store, or update the bytes with an atomic such as asc_atomic_add"});
}

Finding describe(const StaleThreadLine& fault) {
  return at(
      fault.allocation, {fault.line, fault.line + kThreadCacheLineBytes},
      {.kind = fault.kKind,
       .message = fmt::format(
           "{} reads {} through a line of the threads' cache that may be older than the write by {}",
           threadBeside(fault.load, fault.write),
           describeBytes(fault.allocation, fault.load.bytes.value_or(Range{})),
           threadBeside(fault.write, fault.load)),
       .sites = {fault.load, fault.write},
       .fix = "load it through a volatile pointer or with asc_ldcg, or call asc_dcci_single on it first",
       .assumption = fault.filledByEarlierFunction
                         ? "the threads' cache keeps its lines from one vector function to the next"
                         : ""});
}

Finding describe(const BadThreadCount& fault) {
  const u32 most = std::min(fault.begin.launchBounds, kMostThreads);
  const u64 count = fault.begin.threads.count();
  return {.kind = fault.kKind,
          .message = fmt::format("{} starts {} threads, and its function takes 1 to {}",
                                 fault.site.instruction, count, most),
          .sites = {fault.site},
          .fix = count > most && count <= kMostThreads
                     ? fmt::format("give the function __launch_bounds__({})", count)
                     : ""};
}

Finding describe(const ThreadStackOverflow& fault) {
  return {.kind = fault.kKind,
          .message = fmt::format("{} needs more stack for its local arrays and calls than a thread has",
                                 threadOf(fault.site)),
          .sites = {fault.site},
          .space = Space::Stack,
          .fix =
              "keep arrays in UB or GM and turn recursion into a loop, or raise simt_stack_size in the file "
              "that aclInit is given"};
}

}  // namespace npusan::fault
