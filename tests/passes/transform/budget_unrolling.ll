; If unrolling all constant loops would make the nam too large, they are marked to stay rolled.

;--- loops
; A case repeats each store, so that either loop unrolls to 100 times that many instructions.
define void @nam.entry() {
entry:
  br label %first
first:
  %i = phi i32 [0, %entry], [%next_i, %first]
  store volatile i32 %i, ptr null
  %next_i = add i32 %i, 1
  %more_i = icmp ult i32 %next_i, 100
  br i1 %more_i, label %first, label %second
second:
  %j = phi i32 [0, %first], [%next_j, %second]
  store volatile i32 %j, ptr null
  %next_j = add i32 %j, 1
  %more_j = icmp ult i32 %next_j, 100
  br i1 %more_j, label %second, label %done
done:
  ret void
}

!0 = distinct !{!0, !{!"llvm.loop.unroll.full"}}

;--- fires
; RUN: awk '{ for (n = /^  store/ ? 90 : 1; n; n--) print }' %S/loops | nam-opt --passes=budget_unrolling - | FileCheck %s
; CHECK: label %first, label %second, !llvm.loop
; CHECK: label %second, label %done, !llvm.loop
; CHECK: !"llvm.loop.unroll.disable"
; CHECK: !"nam.loop.rolled.size"

;--- holds_back_within_the_budget
; RUN: awk '{ for (n = /^  store/ ? 70 : 1; n; n--) print }' %S/loops | nam-opt --passes=budget_unrolling - | FileCheck %s
; CHECK-NOT: llvm.loop

;--- holds_back_from_a_pragma
; RUN: sed 's/label %done/&, !llvm.loop !0/' %S/loops | awk '{ for (n = /^  store/ ? 90 : 1; n; n--) print }' | nam-opt --passes=budget_unrolling - | FileCheck %s
; CHECK: label %second, label %done, !llvm.loop [[LOOP:.*]]
; CHECK: [[LOOP]] = distinct !{[[LOOP]], [[FULL:![0-9]+]]}
; CHECK: [[FULL]] = !{!"llvm.loop.unroll.full"}
