; In the executor for debuggers, calls stay calls, but each recursive one is charged to the cell's stack.

;--- recursive
; RUN: nam-opt --passes=limit_recursion %s | FileCheck %s
; CHECK-LABEL: define internal void @f
; CHECK-NEXT: alloca i32
; CHECK-NEXT: [[TOP:%.*]] = load ptr, ptr @nam.stack_top
; CHECK: getelementptr i8, ptr [[TOP]], i64 16
; CHECK: icmp ule i64
; CHECK: call void @nam.fail
; CHECK: call void @f()
; CHECK-NEXT: store ptr [[TOP]], ptr @nam.stack_top
; CHECK-LABEL: define void @nam.entry
; CHECK-NEXT: call void @f()
define internal void @f() {
  call void @f()
  %variable = alloca i32
  ret void
}

define void @nam.entry() {
  call void @f()
  ret void
}
