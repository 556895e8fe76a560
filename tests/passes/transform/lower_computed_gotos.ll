; Labels become numbers, and a computed goto a switch.

;--- table
; RUN: nam-opt --passes=lower_computed_gotos %s | FileCheck %s
; CHECK: @labels = constant [2 x ptr] [ptr inttoptr (i64 2 to ptr), ptr inttoptr (i64 1 to ptr)]
; CHECK: [[NUMBER:%.*]] = ptrtoint ptr %target to i32
; CHECK: switch i32 [[NUMBER]], label
; CHECK-NEXT: i32 1, label %one
; CHECK-NEXT: i32 2, label %two
; A label that is listed twice keeps both edges, which its phi expects.
; CHECK-NEXT: i32 -2, label %one
@labels = constant [2 x ptr] [ptr blockaddress(@f, %two), ptr blockaddress(@f, %one)]

define i32 @f(ptr %target) {
entry:
  indirectbr ptr %target, [label %one, label %two, label %one]
one:
  %r = phi i32 [1, %entry], [1, %entry]
  ret i32 %r
two:
  ret i32 2
}
