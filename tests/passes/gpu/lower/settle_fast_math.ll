; What NAM_FAST allows is decided here, and not by the driver.

;--- fast
; RUN: nam-opt --passes=settle_fast_math %s | FileCheck %s
; CHECK: [[ROOT:%.*]] = call float @__nam_native_rsqrtf(float %b)
; CHECK: @llvm.fmuladd.f32(float %a, float [[ROOT]], float %c)
define void @nam.entry() {
  %a = load volatile float, ptr null
  %b = load volatile float, ptr null
  %c = load volatile float, ptr null
  %root = call arcp contract afn float @llvm.sqrt.f32(float %b)
  %ratio = fdiv arcp contract afn float %a, %root
  %sum = fadd arcp contract afn float %ratio, %c
  store float %sum, ptr null
  ret void
}

;--- exact
; RUN: sed 's/ arcp contract afn//' %S/fast | nam-opt --passes=settle_fast_math - | FileCheck %s
; CHECK: %ratio = fdiv float %a, %root
; CHECK: %sum = fadd float %ratio, %c
