; A region's own copy of an argument is marked if it may change.

;--- copies
; RUN: nam-opt --passes=mark_argument_copies %s | FileCheck %s
; CHECK: store i64 %read, ptr %read.addr
; CHECK-NEXT: store i64 %shared, ptr %shared.addr{{.*}} !nam.omp.initial
; CHECK-NEXT: call void @nam.omp.argument_copy(ptr %shared.addr, i32 2, i32 1)
; CHECK-NOT: call void @nam.omp.argument_copy
declare void @__kmpc_fork_teams(ptr, i32, ptr, ...)

define internal void @region.omp_outlined(ptr %thread, ptr %bound, ptr %shared) {
  ret void
}

define void @__nam_entry_0(ptr %unused, i64 %read, i64 %shared) {
  %read.addr = alloca i64
  %shared.addr = alloca i64
  store i64 %read, ptr %read.addr
  store i64 %shared, ptr %shared.addr
  call void (ptr, i32, ptr, ...) @__kmpc_fork_teams(ptr null, i32 1, ptr @region.omp_outlined, ptr %shared.addr)
  ret void
}
