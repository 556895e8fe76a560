; libomp's calls become intrinsics, or calls of the device's library, or nothing.

;--- parallel
; RUN: nam-opt --passes=mark_constructs %s | FileCheck %s
; CHECK-LABEL: define void @region
; CHECK: call void @nam.omp.capture(ptr %x)
; CHECK-NEXT: call void @nam.omp.fork(ptr [[SAVED:%[0-9]+]], i32 4)
; CHECK: call void @body(ptr {{%[0-9]+}}, ptr {{%[0-9]+}}, ptr %x)
; CHECK-NEXT: call void @nam.omp.end_fork(ptr [[SAVED]])
; CHECK-LABEL: define void @body
; CHECK-NEXT: call void @__nam_omp_barrier()
; CHECK-NEXT: ret void
declare void @__kmpc_push_num_threads(ptr, i32, i32)
declare void @__kmpc_fork_call(ptr, i32, ptr, ...)
declare void @__kmpc_barrier(ptr, i32)
declare i32 @__kmpc_omp_taskwait(ptr, i32)

define void @region(ptr %x) {
  call void @__kmpc_push_num_threads(ptr null, i32 0, i32 4)
  call void (ptr, i32, ptr, ...) @__kmpc_fork_call(ptr null, i32 1, ptr @body, ptr %x)
  ret void
}

define void @body(ptr %thread, ptr %bound, ptr %x) {
  call void @__kmpc_barrier(ptr null, i32 0)
  call i32 @__kmpc_omp_taskwait(ptr null, i32 0)
  ret void
}
