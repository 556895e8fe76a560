; The functions that reach a barrier are inlined, and no others.

;--- barrier
; RUN: nam-opt --passes=inline_collectives - <%s | FileCheck %s --implicit-check-not=@waits
; CHECK-LABEL: define void @nam.entry
; CHECK-NEXT: call void @__nam_sync()
; CHECK-NEXT: call void @plain()
define void @nam.entry() !nam !{!{!"kernel", !"flags=NAM_IS_COLLECTIVE"}} {
  call void @waits()
  call void @plain()
  ret void
}

define internal void @waits() noinline {
  call void @__nam_sync()
  ret void
}

define internal void @plain() {
  ret void
}

declare void @__nam_sync()
