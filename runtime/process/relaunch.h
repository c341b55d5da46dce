#pragma once

namespace npusan::model {

// An instrumented program that was started on its own replaces itself with `npusan run -- PROGRAM ARGUMENTS`.
// So does one under a run, if it was given other NPUSAN_OPTIONS than that run. Otherwise this returns.
void relaunchUnderChecker();

}  // namespace npusan::model
