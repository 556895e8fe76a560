; The gang is inlined into the loop over the row, and loads of arguments leave that loop.

;--- hoists
; RUN: nam-opt --passes=bind_to_row,finish_gangs,split_at_barriers,build_row_function,tidy_executor --target=baseline %s | FileCheck %s
; CHECK-NOT: gang0
; CHECK: [[X:%.*]] = load i32
; CHECK: phi i64
; CHECK: store volatile i32 [[X]]
@nam.arguments = external constant [128 x i8], align 16

define void @nam.entry() !nam !0 {
  %x = load i32, ptr @nam.arguments
  store volatile i32 %x, ptr null
  ret void
}

!0 = !{!{!"signature", !"argument_bytes=4"}}
