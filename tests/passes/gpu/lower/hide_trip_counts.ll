; A loop that must stay rolled gets a bound that no driver knows.

;--- fires
; RUN: nam-opt --passes=hide_trip_counts %s | FileCheck %s
; CHECK: [[ZERO:%.*]] = call i32 @__nam_native_zero()
; CHECK: [[BOUND:%.*]] = add i32 [[ZERO]], 100
; CHECK: icmp ult i32 %next, [[BOUND]]
define void @nam.entry() {
start:
  br label %loop
loop:
  %i = phi i32 [ 0, %start ], [ %next, %loop ]
  %next = add i32 %i, 1
  %more = icmp ult i32 %next, 100
  br i1 %more, label %loop, label %done, !llvm.loop !0
done:
  ret void
}

!0 = distinct !{!0, !{!"llvm.loop.unroll.disable"}, !{!"nam.loop.rolled.size"}}

;--- holds_back
; The source's own `#pragma nounroll` is only a hint.
; RUN: sed 's/rolled.size/rolled.pragma/' %S/fires | nam-opt --passes=hide_trip_counts - | FileCheck %s
; CHECK: icmp ult i32 %next, 100
