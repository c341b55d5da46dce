; What LLVM asks of any pass. opt verifies the module, and that each pass admits what it changed.
; RUN: %opt -verify-each -verify-analysis-invalidation -passes=npusan,npusan-lower %s | FileCheck %s

; None needs the others to have run.
; RUN: %opt -verify-each -passes=npusan-instrument %s | FileCheck %s --check-prefix=ALONE
; RUN: %opt -verify-each -passes=npusan-lower %s -o /dev/null

; A second run of any changes nothing.
; RUN: %opt -passes=npusan-flatten,npusan-instrument,npusan-lower %s > %t.once
; RUN: %opt -passes=npusan-flatten,npusan-flatten,npusan,npusan-lower,npusan-lower %s | diff - %t.once

; They are required, so bisection cannot skip them.
; RUN: %opt -opt-bisect-limit=0 -passes=npusan,npusan-lower %s | diff - %t.once

; A printed pipeline can be read again.
; RUN: %opt -passes=npusan,npusan-lower -print-pipeline-passes %s | FileCheck %s --check-prefix=NAMES
; NAMES: npusan-flatten,npusan-instrument,npusan-lower

; Polling loops are found once.
; RUN: %opt -passes=npusan,npusan-lower -debug-pass-manager %s 2>&1 | FileCheck %s --check-prefix=ONCE
; ONCE: Running analysis: {{.*}}PollingLoopAnalysis on unoptimised
; ONCE-NOT: Running analysis: {{.*}}PollingLoopAnalysis on unoptimised

; CHECK: Function Attrs: {{.*}}optnone
; CHECK-NEXT: define void @unoptimised(
; CHECK: @__sanitizer_report_store(
define void @unoptimised(ptr %gm) noinline optnone {
  store i8 0, ptr %gm
  ret void
}

; The linker may choose another definition.
; CHECK-LABEL: define void @calls_a_weak_function(
; CHECK: call void @replaceable(
define void @calls_a_weak_function(ptr %gm) {
  call void @replaceable(ptr %gm)
  ret void
}
define weak void @replaceable(ptr %gm) {
  store i8 0, ptr %gm
  ret void
}

; CHECK-LABEL: define void @forced_tail_call(
; CHECK: musttail call void %next(
; CHECK-NEXT: ret void
define void @forced_tail_call(ptr %next) {
  musttail call void %next(ptr %next)
  ret void
}

; Writing a record is a side effect, so the optimiser must keep a call whose result is unused.
; RUN: %opt -passes='npusan,function(dce)' %s | FileCheck %s --check-prefix=KEPT
; KEPT-LABEL: define void @ignores_a_pure_result(
; KEPT: call i8 @pure_elsewhere(
define void @ignores_a_pure_result(ptr %gm) {
  call i8 @pure_elsewhere(ptr %gm) memory(read) nounwind willreturn
  ret void
}
declare i8 @pure_elsewhere(ptr) memory(read) nounwind willreturn "npusan.device"

; ALONE-LABEL: define void @invokes(
; ALONE: @__sanitizer_report_pipe_barrier.pipe(
; ALONE-NEXT: invoke void @__cce_pipe_barrier.pipe(
define void @invokes(ptr %text) personality ptr @__gxx_personality_v0 {
  invoke void @__cce_pipe_barrier.pipe(i32 6) to label %print unwind label %thrown
print:
  invoke i32 (ptr, ...) @printf(ptr %text) to label %done unwind label %thrown
done:
  ret void
thrown:
  %exception = landingpad { ptr, i32 } cleanup
  resume { ptr, i32 } %exception
}
declare void @__cce_pipe_barrier.pipe(i32)
declare i32 @printf(ptr, ...)
declare i32 @__gxx_personality_v0(...)
