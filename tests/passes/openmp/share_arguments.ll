; A copy in which threads meet becomes the parameter's memory. One that is only a temporary becomes a register.

;--- copies
; RUN: nam-opt --passes=share_arguments %s | FileCheck %s
; CHECK: define void @__nam_entry_0(ptr %unused, ptr "nam.omp.scalar"="true" %count, i64 %step)
; CHECK-NOT: store
; CHECK: atomicrmw add ptr %count, i64 2
declare void @nam.omp.argument_copy(ptr, i32, i32)
declare void @nam.omp.fork(ptr, i32)
declare void @nam.omp.end_fork(ptr)

define void @__nam_entry_0(ptr %unused, i64 %count, i64 %step) {
  %count.addr = alloca i64
  %step.addr = alloca i64
  call void @nam.omp.fork(ptr null, i32 0)
  store i64 %count, ptr %count.addr, !nam.omp.initial !{}
  call void @nam.omp.argument_copy(ptr %count.addr, i32 1, i32 1)
  store i64 %step, ptr %step.addr, !nam.omp.initial !{}
  call void @nam.omp.argument_copy(ptr %step.addr, i32 2, i32 1)
  store i64 2, ptr %step.addr
  %amount = load i64, ptr %step.addr
  atomicrmw add ptr %count.addr, i64 %amount monotonic
  call void @nam.omp.end_fork(ptr null)
  ret void
}
