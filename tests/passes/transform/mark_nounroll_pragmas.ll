; A loop that the source keeps rolled gets a hint that says so, and keeps its others.

;--- pragma
; RUN: nam-opt --passes=mark_nounroll_pragmas %s | FileCheck %s
; CHECK: br label %loop, !llvm.loop [[LOOP:.*]]
; CHECK: [[LOOP]] = distinct !{[[LOOP]], [[PROGRESS:![0-9]+]], [[DISABLE:![0-9]+]], [[PRAGMA:![0-9]+]]}
; CHECK: [[PROGRESS]] = !{!"llvm.loop.mustprogress"}
; CHECK: [[DISABLE]] = !{!"llvm.loop.unroll.disable"}
; CHECK: [[PRAGMA]] = !{!"nam.loop.rolled.pragma"}
define void @f() {
  br label %loop
loop:
  br label %loop, !llvm.loop !0
}

!0 = distinct !{!0, !{!"llvm.loop.mustprogress"}, !{!"llvm.loop.unroll.disable"}}

;--- another_pragma
; RUN: sed 's/unroll.disable/unroll.full/' %S/pragma | nam-opt --passes=mark_nounroll_pragmas - | FileCheck %s
; CHECK-NOT: nam.loop
