; A task is a local variable, and runs where it is started.

;--- task
; RUN: nam-opt --passes=lower_tasks %s | FileCheck %s
; CHECK-LABEL: define void @maker
; CHECK: [[TASK:%[0-9]+]] = alloca [48 x i8], align 64
; CHECK: call void @__nam_omp_make_task(ptr [[TASK]], ptr {{%[0-9]+}}, i32 1)
; CHECK-NEXT: call void @__nam_omp_run_task(ptr [[TASK]], ptr @entry)
; CHECK-LABEL: define i32 @entry
; CHECK-NEXT: call void @__nam_omp_continue_task(ptr %task)
declare ptr @__kmpc_omp_task_alloc(ptr, i32, i32, i64, i64, ptr)
declare i32 @__kmpc_omp_task(ptr, i32, ptr)

define void @maker() {
  %task = call ptr @__kmpc_omp_task_alloc(ptr null, i32 0, i32 1, i64 48, i64 8, ptr @entry)
  call i32 @__kmpc_omp_task(ptr null, i32 0, ptr %task)
  ret void
}

define i32 @entry(i32 %thread, ptr %task) {
  call i32 @__kmpc_omp_task(ptr null, i32 0, ptr %task)
  ret i32 0
}
