#pragma once

namespace npusan::model {

// An instrumented program that was started on its own replaces itself with
// `npusan run $NPUSAN_OPTIONS -- PROGRAM ARGUMENTS`. Returns if it already runs under the checker.
void relaunchUnderChecker();

}  // namespace npusan::model
