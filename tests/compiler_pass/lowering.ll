; RUN: %opt -passes=npusan-lower %s | FileCheck %s

@first = internal addrspace(6) global [3 x float] undef
@second = internal addrspace(6) global [8 x float] undef
@rest = external addrspace(6) global [0 x float]

; Arrays are laid out from 0 in 32-byte blocks, and an extern one follows them.
; CHECK-LABEL: define void @arrays(
; CHECK: @take(ptr addrspace(6) null, ptr addrspace(6) inttoptr (i64 32 to ptr addrspace(6)), ptr addrspace(6) inttoptr (i64 64 to ptr addrspace(6)))
define void @arrays() "npusan.kernel" {
  call void @take(ptr addrspace(6) @first, ptr addrspace(6) @second, ptr addrspace(6) @rest)
  ret void
}

; CHECK-LABEL: define void @another_kernel_starts_again(
; CHECK: @take(ptr addrspace(6) null,
define void @another_kernel_starts_again() "npusan.kernel" {
  call void @take(ptr addrspace(6) @second, ptr addrspace(6) @second, ptr addrspace(6) @second)
  ret void
}
declare void @take(ptr addrspace(6), ptr addrspace(6), ptr addrspace(6))

; CHECK-LABEL: define i64 @accesses_and_assembly(
; CHECK: [[HOST:%.*]] = call ptr @__npusan_model_locate(i32 6, i64 {{%.*}}, i64 4, i32 1)
; CHECK-NEXT: store i32 7, ptr [[HOST]], align 1
; CHECK-NEXT: [[CYCLES:%.*]] = call i64 @__cce_get_sys_cnt()
; CHECK-NEXT: ret i64 [[CYCLES]]
define i64 @accesses_and_assembly(ptr addrspace(6) %ub) {
  store i32 7, ptr addrspace(6) %ub
  %cycles = call i64 asm sideeffect "MOV $0, SYS_CNT", "=l,0"(i64 0)
  ret i64 %cycles
}

; CHECK-LABEL: define i64 @unknown_assembly(
; CHECK-NEXT: call void @__npusan_model_gap(ptr @{{.*}}, i32 1)
; CHECK-NEXT: br label %on
define i64 @unknown_assembly() {
  callbr void asm sideeffect "JUMP ${0:l}", "!i"() to label %on [label %away]
on:
  ret i64 0
away:
  ret i64 1
}
