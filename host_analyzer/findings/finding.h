// Findings are data; each report format is a renderer of them.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "host_analyzer/base/region.h"
#include "host_analyzer/base/stacks.h"
#include "host_analyzer/findings/kinds.h"
#include "host_analyzer/findings/missing_sync.h"
#include "host_analyzer/findings/reach.h"
#include "host_analyzer/findings/source_edit.h"
#include "host_analyzer/findings/tests.h"
#include "recorder/records/threads.h"

namespace npusan {

struct LaunchId {
  u32 run = 0;     // which of the dumps
  u64 number = 0;  // counted from 0 in each, as `npusan print` does

  auto operator<=>(const LaunchId&) const = default;
};

// Which record of which core an instruction is.
struct Execution {
  LaunchId launch;
  u32 block;
  u32 core;
  u32 epoch;
};

// The launch or host call that a site belongs to, where it conflicts with another.
struct SiteTask {
  u32 stream;         // 0 if a host thread does it
  std::string place;  // such as "stream 2" or "the host"
  std::string call;   // or the kernel
  StackId stack;
  StackId recordedAt = kNoStack;  // an event that follows it, and that the other task could wait for
};

// Empty strings do not apply.
struct FindingSite {
  std::string core;  // or "host"
  std::string pipe;
  std::string access;  // what it does: "read", "write", "wait", "free", ...
  std::string instruction;
  StackId stack = kNoStack;
  std::optional<Range> bytes;  // the span that it accesses
  std::optional<Execution> execution;
  std::optional<Dim3> thread;       // its threadIdx
  std::optional<Dim3> threadBlock;  // its blockIdx, in a pure SIMT kernel
  std::optional<SiteTask> task;
};

FindingSite hostSite(std::string_view access, std::string_view call, StackId stack);
// Such as "write by vadd on aiv0, pipe V", and between tasks ", in launch 1 on stream 2".
std::string headingOf(const FindingSite& site);
// Such as "thread (5,0,0)" or "thread (5,0,0) of block (1,0,0)". Empty if the site names none.
std::string threadOf(const FindingSite& site);

// The allocation, on-chip buffer or tensor that a finding is about.
struct FindingBuffer {
  std::string description;
  Range bounds;
  StackId allocatedAt = kNoStack;
};

// One of the instructions around the two accesses of a race.
struct Step {
  std::string core;
  Pipe pipe;
  std::string instruction;
  std::string operands;  // of a synchronisation
  StackId stack;
  u64 skipped = 0;                   // instructions of this core left out before it
  std::optional<size_t> site;        // of the finding, if it is one of the two
  std::optional<size_t> releasedBy;  // the step that ends this wait
};

// What `--confirm` has seen of a race under other schedules.
struct Confirmation {
  std::string message;
  std::vector<std::string> tried;
  std::string option;                   // that changes an output; empty if none did
  std::optional<FindingBuffer> buffer;  // that changes, unless the program crashes instead

  bool changed() const { return !option.empty(); }
  std::string_view label() const { return changed() ? "confirmed" : "not confirmed"; }
};

// One cause gives one finding: those of one kind at the same one or two user stacks fold.
struct FindingKey {
  Kind kind;
  StackId first;
  StackId second = kNoStack;
  u32 aspect = 0;    // keeps apart different faults of one kind at one place
  u64 unplaced = 0;  // set by Verdict: a hash of the calls that have no stack to tell them apart

  auto operator<=>(const FindingKey&) const = default;
};

struct Finding {
  Kind kind;
  std::string message;
  std::vector<FindingSite> sites;  // the first is where it is reported
  std::string kernel;
  std::optional<Space> space;
  Range bytes;
  std::optional<FindingBuffer> buffer;
  std::string fix;
  std::string assumption;  // an unsettled hardware rule that it rests on, or a guess at an operator's inputs
  Severity severity = infoOf(kind).severity;
  u64 count = 1;
  std::vector<Step> steps;  // in each core's program order; only for the HTML report
  std::optional<Confirmation> confirmation;
  // Under `npusan op`: the smallest case that shows it, and the command that runs that case.
  std::string shapes;
  std::string repeat;
  // Of a race inside a core.
  RaceCauses causes;
  std::vector<Finding> folded;    // the other races that its cure orders; `count` includes theirs
  std::vector<EditedFile> edits;  // its part of the patch
  std::string patchNote;          // what that adds, or why there is none
  // Set by Verdict.
  FindingKey key{};
  Reaches reaches;  // of all occurrences, if the kind gathers them
  TestTally tests;

  // What follows it in its launch has not run.
  bool endsLaunch() const {
    return (kind == Kind::Deadlock || kind == Kind::Trap) && severity == Severity::error;
  }
  void addOccurrences(TestId test, u64 occurrences) {
    count += occurrences;
    tests.add(test, occurrences);
  }
  // Later records have explained them.
  void withdraw(TestId test, u64 occurrences) {
    count -= occurrences;
    tests.remove(test, occurrences);
  }
  // Takes in the occurrences of another, which describes them all if it is more severe.
  void absorb(Finding other);
};

// Those that were gathered, or else that of the occurrence which describes the finding.
Reaches reachesOf(const Finding& finding);

}  // namespace npusan
