; Functions that call each other become one, in which calls are jumps.

;--- mutual
; RUN: nam-opt --passes=merge_recursion %s | FileCheck %s --implicit-check-not=@even --implicit-check-not=@odd
; CHECK-LABEL: define void @nam.entry
; CHECK: store i32 9, ptr @nam.register.0.i32
; CHECK: call void @nam.merged(
; CHECK: load i32, ptr @nam.register.-1.i32
; CHECK-LABEL: define internal void @nam.merged
; CHECK-NOT: call void @nam.merged
; The value that is live across the call is pushed, and popped for the multiplication.
; CHECK: [[LESS:%.*]] = sub i32
; CHECK: store i32 {{[12]}}, ptr %
; CHECK-NEXT: getelementptr
; CHECK-NEXT: store i32 [[LESS]], ptr %
; CHECK: [[POPPED:%.*]] = load i32, ptr %
; CHECK: mul i32 {{%.*}}, [[POPPED]]
; CHECK: switch i32
; CHECK: flags=NAM_GROWS_STACK
define void @nam.entry() {
  %r = call i32 @even(i32 9)
  store volatile i32 %r, ptr null
  ret void
}

define internal i32 @even(i32 %n) {
  %done = icmp eq i32 %n, 0
  br i1 %done, label %base, label %step
base:
  ret i32 1
step:
  %less = sub i32 %n, 1
  %r = call i32 @odd(i32 %less)
  %product = mul i32 %r, %less
  ret i32 %product
}

define internal i32 @odd(i32 %n) {
  %r = call i32 @even(i32 %n)
  ret i32 %r
}

;--- no_cycle
; RUN: sed 's/call i32 @even(i32 %n)/add i32 %n, 1/' %S/mutual | nam-opt --passes=merge_recursion - | FileCheck %s
; CHECK: call i32 @odd
; CHECK-NOT: nam.merged

;--- local_object
; Each activation needs an object of its own, so that moves to the stack.
; RUN: nam-opt --passes=merge_recursion %s | FileCheck %s --implicit-check-not=alloca
; CHECK: getelementptr i8, ptr {{%.*}}, i64 400
; CHECK: icmp ule i64
define void @nam.entry() {
  call void @f(ptr null)
  ret void
}

define internal void @f(ptr %outer) {
  %object = alloca [100 x i32]
  store ptr %outer, ptr %object
  call void @f(ptr %object)
  ret void
}
