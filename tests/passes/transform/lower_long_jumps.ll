; longjmp becomes a return, and each caller tests for one. The function with the setjmp catches it.

;--- through_a_helper
; RUN: nam-opt --passes=lower_long_jumps %s | FileCheck %s --implicit-check-not=noreturn
; CHECK-LABEL: define void @helper(
; CHECK: call void @longjmp(
; CHECK-NEXT: load i32, ptr @nam.jump_value
; CHECK: ret void
; CHECK-LABEL: define i32 @f(
; CHECK-NOT: call i32 @_setjmp
; CHECK: store i32 0, ptr @nam.jump_value
; CHECK: call void @helper(
; CHECK-NEXT: load i32, ptr @nam.jump_value
; CHECK: load i64, ptr @nam.jump_frame
; CHECK: switch i32
; CHECK-LABEL: define internal void @longjmp(
define void @helper(ptr %buffer) noreturn {
  call void @longjmp(ptr %buffer, i32 2) noreturn
  unreachable
}

define i32 @f(ptr %buffer) {
  %caught = call i32 @_setjmp(ptr %buffer)
  %is_first = icmp eq i32 %caught, 0
  br i1 %is_first, label %try, label %done
try:
  call void @helper(ptr %buffer)
  unreachable
done:
  ret i32 %caught
}

declare i32 @_setjmp(ptr) returns_twice
declare void @longjmp(ptr, i32) noreturn
