; A cell's stack starts after the fixed frames in its tile's part of the stack buffer.

;--- interleaved
; A step along the stack passes over the same step of each other cell.
; RUN: nam-opt --passes=start_gpu_stack %s | FileCheck %s
; CHECK: call i64 @nam.fixed_stack_bytes()
; CHECK: call ptr @__nam_stack_buffer()
; CHECK: mul i64 {{%.*}}, 16
; CHECK: store ptr {{%.*}}, ptr @nam.stack_top
; CHECK: store i64 {{%.*}}, ptr @nam.stack_limit
; CHECK: [[STEPS:%.*]] = mul i64 {{%.*}}, 32
; CHECK: [[STEP:%.*]] = getelementptr i8, ptr %top, i64 [[STEPS]]
; CHECK: getelementptr i8, ptr [[STEP]], i64 4
define void @nam.entry() !nam !0 {
  %top = load ptr, ptr null
  %field = getelementptr i8, ptr %top, i64 36, !nam.stack_move !{}
  store i32 0, ptr %field
  ret void
}

!0 = !{!{!"kernel", !"flags=NAM_GROWS_STACK"}}

;--- long_objects
; RUN: sed 's/NAM_GROWS_STACK"/&, !"has_long_stack_objects"/' %S/interleaved | nam-opt --passes=start_gpu_stack - | FileCheck %s
; CHECK: store ptr {{%.*}}, ptr @nam.stack_top
; CHECK: %field = getelementptr i8, ptr %top, i64 36

;--- does_not_grow
; RUN: sed 's/NAM_GROWS_STACK/0/' %S/interleaved | nam-opt --passes=start_gpu_stack - | FileCheck %s
; CHECK: define void @nam.entry
; CHECK-NEXT: %top = load
