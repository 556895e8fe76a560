; The cells of a row use one stack in turn, unless they can be suspended. nam_row.stacks is at 24.

;--- shared
; RUN: nam-opt --passes=start_cpu_stack %s | FileCheck %s
; CHECK: [[STACKS:%.*]] = call ptr @nam.row_pointer(i32 24)
; CHECK: store ptr [[STACKS]], ptr @nam.stack_top
; CHECK: store i64 {{%.*}}, ptr @nam.stack_limit
define void @nam.entry() !nam !0 {
  ret void
}

!0 = !{!{!"kernel", !"flags=NAM_GROWS_STACK"}}

;--- collective
; RUN: sed 's/flags=/&NAM_IS_COLLECTIVE|/' %S/shared | nam-opt --passes=start_cpu_stack - | FileCheck %s
; CHECK: [[INDEX:%.*]] = call i64 @nam.cell_index()
; CHECK: [[OFFSET:%.*]] = mul i64 [[INDEX]],
; CHECK: [[OWN:%.*]] = getelementptr i8, ptr {{%.*}}, i64 [[OFFSET]]
; CHECK: store ptr [[OWN]], ptr @nam.stack_top
