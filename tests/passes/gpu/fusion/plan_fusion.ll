; A small nam with per-cell elements may get a cell function. Under NAM_FAST, its contractions are then fixed.

;--- fires
; RUN: nam-opt --passes=plan_fusion %s | FileCheck %s
; CHECK: [[FUSED:%.*]] = call afn float @llvm.fmuladd.f32(float %x, float %x, float 1.0
; CHECK: fmul float [[FUSED]], %x
; CHECK: !"is_fusible"
define void @nam.entry() !nam !0 {
  br label %body
body:
  %x = load float, ptr null
  %square = fmul contract float %x, %x
  %sum = fadd contract float %square, 1.0
  %result = fmul contract float %sum, %x
  ret void
}

!0 = !{!{!"signature", !"is_fast"}, !{!"slot", !"element_size=64"}, !{!"kernel", !"flags=0"}}

;--- holds_back
; For a collective nam, a large element, no per-cell element, and a loop under NAM_FAST.
; RUN: sed 's/flags=0/flags=NAM_IS_COLLECTIVE/' %S/fires | nam-opt --passes=plan_fusion - | FileCheck %s
; RUN: sed 's/size=64/size=68/' %S/fires | nam-opt --passes=plan_fusion - | FileCheck %s
; RUN: sed 's/element_size=64/extent=NAM_EXTENT_SLICE/' %S/fires | nam-opt --passes=plan_fusion - | FileCheck %s
; RUN: sed 's/ret void/br label %body/' %S/fires | nam-opt --passes=plan_fusion - | FileCheck %s
; CHECK: fadd contract float
; CHECK-NOT: is_fusible
