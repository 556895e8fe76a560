; The thread's state folds away, unless a recursive function reads it.

;--- folds
; RUN: nam-opt --passes=inline_openmp_library %s | FileCheck %s --implicit-check-not=__nam_omp_self
; CHECK: store i32 1, ptr %out
declare void @__nam_omp_start(ptr, ptr, i32)
declare i32 @omp_get_num_threads()

define void @__nam_entry_0(ptr %space, ptr %out) {
  call void @__nam_omp_start(ptr %space, ptr %space, i32 0)
  %threads = call i32 @omp_get_num_threads()
  store i32 %threads, ptr %out
  ret void
}

;--- stays
; RUN: nam-opt --passes=inline_openmp_library %s | FileCheck %s
; CHECK: @__nam_omp_self = internal thread_local global
declare i32 @omp_get_thread_num()

define internal void @recurse(ptr %out) {
  %thread = call i32 @omp_get_thread_num()
  store i32 %thread, ptr %out
  call void @recurse(ptr %out)
  ret void
}

define void @__nam_entry_0(ptr %unused, ptr %out) {
  call void @recurse(ptr %out)
  ret void
}
