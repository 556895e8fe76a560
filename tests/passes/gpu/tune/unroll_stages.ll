; A short loop of barriers that divides by its counter is to be unrolled fully.

;--- fires
; RUN: nam-opt --passes=unroll_stages --target=gpu %s | FileCheck %s
; CHECK: llvm.loop.unroll.full
define void @nam.entry(float %x, i32 %n) !nam !0 {
start:
  br label %loop
loop:
  %half = phi i32 [ 1, %start ], [ %next, %loop ]
  %length = sitofp i32 %half to float
  %angle = fdiv float %x, %length
  store float %angle, ptr null
  call void @__nam_sync()
  %next = shl i32 %half, 1
  %more = icmp slt i32 %next, 512
  br i1 %more, label %loop, label %done
done:
  ret void
}

declare void @__nam_sync()

!0 = !{!{!"kernel", !"flags=NAM_IS_COLLECTIVE"}}

;--- holds_back
; If the divisor stays the same, and if there are many stages.
; RUN: sed 's/sitofp i32 %half/sitofp i32 %n/' %S/fires | nam-opt --passes=unroll_stages --target=gpu - | FileCheck %s
; RUN: sed 's/512/1048576/' %S/fires | nam-opt --passes=unroll_stages --target=gpu - | FileCheck %s
; CHECK: fdiv
; CHECK-NOT: llvm.loop.unroll
