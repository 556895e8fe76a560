; Many calls of a large function become a loop around one. The RUN lines repeat the callee's store.

;--- fires
; RUN: awk '{ for (n = /repeat$/ ? 80 : 1; n--;) print }' %s | nam-opt --passes=reroll_calls - | FileCheck %s
; CHECK-LABEL: define void @nam.entry
; CHECK: [[COUNTER:%.*]] = phi i32 [ 0,
; CHECK: switch i32 [[COUNTER]]
; CHECK: store volatile i32 5
; CHECK: [[ARGUMENT:%.*]] = phi i32 [ 1,
; CHECK-NEXT: [[RESULT:%.*]] = call i32 @f(i32 [[ARGUMENT]])
; CHECK: icmp eq i32 {{%.*}}, 3
; CHECK-NOT: call i32 @f
; CHECK: store volatile i32 [[RESULT]]
define internal i32 @f(i32 %x) {
  store volatile i32 %x, ptr null ; repeat
  ret i32 %x
}

define void @nam.entry() {
  %a = call i32 @f(i32 1)
  store volatile i32 5, ptr null
  %b = call i32 @f(i32 %a)
  %c = call i32 @f(i32 %a)
  store volatile i32 %c, ptr null
  ret void
}

declare void @__nam_sync()

;--- holds_back
; If the callee is small, and if a barrier lies between the calls.
; RUN: nam-opt --passes=reroll_calls %S/fires | FileCheck %s
; RUN: awk '/^  store volatile i32 5/ { $0 = "call void @__nam_sync()" } { for (n = /repeat$/ ? 80 : 1; n--;) print }' %S/fires | nam-opt --passes=reroll_calls - | FileCheck %s
; CHECK-COUNT-3: call i32 @f

;--- holds_back_from_arithmetic
; RUN: awk '{ for (n = /repeat$/ ? 80 : 1; n--;) print }' %s | nam-opt --passes=reroll_calls - | FileCheck %s
; CHECK-COUNT-3: call float @divide
define internal float @divide(float %x) "nam.library" {
  store volatile float %x, ptr null ; repeat
  ret float %x
}

define void @nam.entry() {
  %a = call float @divide(float 1.0)
  %b = call float @divide(float %a)
  %c = call float @divide(float %b)
  ret void
}
