; A deferred error is reported only if its call has survived, and once for each line.

;--- survives
; RUN: not nam-opt --passes=report_errors %s 2>&1 | FileCheck %s --implicit-check-not=error[
; CHECK: a.c:3:1: error[E0006]: second
; CHECK: note: in the nam `scale`
; CHECK: help: mend it
; CHECK: abandoned by report_errors
define void @nam.entry() !nam !0 {
  call void @nam.error(i32 1)
  call void @nam.error(i32 1)
  ret void
}

declare void @nam.error(i32)

!0 = !{!{!"signature", !"name=scale", !"file=a.c", !"line=3", !"column=1"},
       !{!"error", !"code=2", !"message=first", !"help=mend it"},
       !{!"error", !"code=6", !"message=second", !"help=mend it"}}

;--- optimised_away
; RUN: nam-opt --passes=report_errors %s 2>&1 | FileCheck %s --implicit-check-not=error[
; CHECK: define void @nam.entry
define void @nam.entry() !nam !0 {
  ret void
}

!0 = !{!{!"error", !"code=2", !"message=first", !"help=mend it"}}
