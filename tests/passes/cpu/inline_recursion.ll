; A small function is inlined into itself, twice over.

;--- fires
; RUN: nam-opt --passes=inline_recursion --target=baseline %s | FileCheck %s
; CHECK-LABEL: define internal i32 @count
; CHECK: [[LESS:%.*]] = add i32 %n, -4
; CHECK: call i32 @count(i32 [[LESS]])
define void @nam.entry() {
  %result = call i32 @count(i32 9)
  ret void
}

define internal i32 @count(i32 %n) {
  %less = sub i32 %n, 1
  %result = call i32 @count(i32 %less)
  ret i32 %result
}

;--- holds_back_from_objects
; RUN: sed '/^  %less/i %object = alloca i32' %S/fires | nam-opt --passes=inline_recursion --target=baseline - | FileCheck %s
; CHECK: %less = sub i32 %n, 1
; CHECK-NEXT: call i32 @count(i32 %less)
