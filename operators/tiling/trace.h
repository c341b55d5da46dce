// What the host code of an operator does in one call, as Clang's -fsanitize-coverage hooks see it.
#pragma once

#include <array>
#include <csignal>

#include "recorder/base/reflection.h"

namespace npusan::op {

NPUSAN_ENUM(Failure, None, DivisionByZero, Crash, Abort, Endless, MissingCode, Exit)

struct Comparison {
  u64 left;
  u64 right;
  NPUSAN_FIELDS(left, right)
};

// It lies in shared memory, so it outlasts a process that fails.
struct Trace {
  static constexpr u32 kMostEdges = 1U << 14U;
  static constexpr u32 kMostComparisons = 256;
  static constexpr u32 kMostFrames = 48;

  bool inCall;
  u32 edgeCount;
  u32 comparisonCount;
  u32 frameCount;
  Failure failure;
  std::array<u32, kMostEdges> edges;
  std::array<Comparison, kMostComparisons> comparisons;  // the first at each place
  std::array<void*, kMostFrames> frames;                 // of the failure
};

// A host library calls this in place of each function that none of its sources defines.
constexpr const char* kMissingCodeHook = "__sanitizer_cov_missing_code";

// It ends a call as Failure::Endless.
constexpr int kTimeUpSignal = SIGPROF;

// From now on a signal that would end this process is first noted in `trace`.
void traceInto(Trace& trace);
// Clears the trace, and gives the call a limited time.
void beginCall();
void endCall();

}  // namespace npusan::op
