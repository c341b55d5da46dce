; RUN: %opt -passes=npusan-instrument %s | FileCheck %s
; A second run changes nothing.
; RUN: %opt -passes=npusan %s > %t.once
; RUN: %opt -passes=npusan,npusan %s | diff - %t.once

@table = constant [4 x i32] [i32 1, i32 2, i32 3, i32 4]

; CHECK-LABEL: define void @gm_and_ub(
; CHECK: [[INFO:%.*]] = call ptr @__npusan_mem_info()
; CHECK: call void @__sanitizer_report_load(ptr [[INFO]], i64 0, i64 0, i64 {{%.*}}, i32 1, ptr %gm, i64 4)
; CHECK-NEXT: load float, ptr %gm
; CHECK: call void @__sanitizer_report_store({{.*}}, i32 6, ptr addrspace(6) %ub, i64 4)
; CHECK-NEXT: store float
define void @gm_and_ub(ptr %gm, ptr addrspace(6) %ub) {
  %value = load float, ptr %gm, align 4
  store float %value, ptr addrspace(6) %ub, align 4
  ret void
}

; CHECK-LABEL: define i32 @locals_and_constants_are_skipped(
; CHECK-NOT: __sanitizer_report
; CHECK: ret i32
define i32 @locals_and_constants_are_skipped(i64 %i) {
  %local = alloca [4 x i32]
  store [4 x i32] zeroinitializer, ptr %local
  %slot = getelementptr i32, ptr %local, i64 %i
  %entry = getelementptr i32, ptr @table, i64 %i
  %value = load i32, ptr %entry
  store i32 %value, ptr %slot
  ret i32 %value
}

; CHECK-LABEL: define void @either_local_or_gm(
; CHECK: @__sanitizer_report_store({{.*}}, i32 1, ptr %either, i64 1)
define void @either_local_or_gm(ptr %gm, i1 %choice) {
  %local = alloca i8
  %either = select i1 %choice, ptr %gm, ptr %local
  store i8 0, ptr %either
  ret void
}

; CHECK-LABEL: define void @a_cast_keeps_the_space(
; CHECK: @__sanitizer_report_store({{.*}}, i32 6, ptr %generic, i64 1)
define void @a_cast_keeps_the_space(ptr addrspace(6) %ub) {
  %generic = addrspacecast ptr addrspace(6) %ub to ptr
  store i8 0, ptr %generic
  ret void
}

; CHECK-LABEL: define void @bulk_and_packed(
; CHECK: @__sanitizer_report_load_bytes({{.*}}, i32 1, ptr %gm, i64 %size)
; CHECK: @__sanitizer_report_store_bytes({{.*}}, i32 6, ptr addrspace(6) %ub, i64 %size)
; CHECK-NEXT: @llvm.memcpy
; CHECK: @__sanitizer_report_store_bytes({{.*}}, i32 1, ptr %gm, i64 24)
; CHECK-NEXT: @llvm.memset
; CHECK: @__sanitizer_report_store_bytes({{.*}}, i32 1, ptr %gm, i64 8)
; CHECK-NEXT: store i64
define void @bulk_and_packed(ptr %gm, ptr addrspace(6) %ub, i64 %size) {
  call void @llvm.memcpy.p6.p0.i64(ptr addrspace(6) %ub, ptr %gm, i64 %size, i1 false)
  call void @llvm.memset.p0.i64(ptr %gm, i8 0, i64 24, i1 false)
  store i64 0, ptr %gm, align 1
  ret void
}

; CHECK-LABEL: define void @atomics(
; CHECK: @__sanitizer_report_atomic({{.*}}, i32 1, ptr %gm, i64 4)
; CHECK-NEXT: atomicrmw
; CHECK: @__sanitizer_report_atomic({{.*}}, i32 1, ptr %gm, i64 8)
; CHECK-NEXT: cmpxchg
define void @atomics(ptr %gm) {
  atomicrmw add ptr %gm, i32 1 seq_cst
  cmpxchg ptr %gm, i64 0, i64 1 seq_cst seq_cst
  ret void
}

; CHECK-LABEL: define void @nosanitize_is_skipped(
; CHECK-NOT: __sanitizer_report
; CHECK: ret void
define void @nosanitize_is_skipped(ptr %gm) {
  store i8 0, ptr %gm, !nosanitize !{}
  ret void
}
