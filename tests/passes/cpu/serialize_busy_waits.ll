; A nam with a busy wait stays scalar, and then needs no yield.

;--- waits
; RUN: nam-opt --passes=serialize_busy_waits --target=baseline %s | FileCheck %s
; CHECK-NOT: call void @nam.wait
; CHECK: must_be_scalar=1
define void @nam.entry() {
  call void @nam.wait()
  ret void
}

declare void @nam.wait()

;--- does_not_wait
; RUN: sed '/^  call/d' %S/waits | nam-opt --passes=serialize_busy_waits --target=baseline - | FileCheck %s
; CHECK: must_be_scalar=0

;--- threads_of_a_team_yield
; RUN: nam-opt --passes=serialize_busy_waits --target=baseline %s | FileCheck %s
; CHECK: call void @nam.yield()
define void @nam.entry() !nam !0 {
  call void @nam.wait()
  ret void
}

declare void @nam.wait()

!0 = !{!{!"signature", !"is_region"}, !{!"kernel", !"flags=NAM_IS_COLLECTIVE"}}
