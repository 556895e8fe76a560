; A cell's stack starts after the fixed frames in its part of the stack buffer.

;--- grows
; RUN: nam-opt --passes=start_gpu_stack %s | FileCheck %s
; CHECK: [[BUFFER:%.*]] = call ptr @__nam_stack_buffer()
; CHECK: [[BASE:%.*]] = getelementptr i8, ptr [[BUFFER]],
; CHECK: [[FIXED:%.*]] = call i64 @nam.fixed_stack_bytes()
; CHECK: [[TOP:%.*]] = getelementptr i8, ptr [[BASE]], i64 [[FIXED]]
; CHECK: store ptr [[TOP]], ptr @nam.stack_top
; CHECK: store i64 {{%.*}}, ptr @nam.stack_limit
define void @nam.entry() !nam !0 {
  ret void
}

!0 = !{!{!"kernel", !"flags=NAM_GROWS_STACK"}}

;--- does_not_grow
; RUN: sed 's/NAM_GROWS_STACK/0/' %S/grows | nam-opt --passes=start_gpu_stack - | FileCheck %s
; CHECK: define void @nam.entry
; CHECK-NEXT: ret void
