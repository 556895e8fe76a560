; Each recursive call is charged to the cell's stack, and fails if that or the thread's stack is spent.

;--- charged
; RUN: nam-opt --passes=bound_recursion --target=baseline %s | FileCheck %s
; CHECK-LABEL: define void @nam.entry
; CHECK: call i32 @count(i32 9, i64
; CHECK-LABEL: define internal i32 @count(i32 %0, i64 %1)
; CHECK: call ptr @llvm.stacksave
; CHECK: [[LEFT:%.*]] = sub i64 %1, 48
; CHECK: call void @nam.fail(
; CHECK: call i32 @count(i32 %less, i64 [[LEFT]])
; CHECK: executor: flags=0x100
define void @nam.entry() {
  %result = call i32 @count(i32 9)
  ret void
}

define internal i32 @count(i32 %n) {
  %object = alloca [20 x i8]
  %less = sub i32 %n, 1
  %result = call i32 @count(i32 %less)
  ret i32 %result
}
