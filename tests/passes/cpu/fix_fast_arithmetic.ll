; Under NAM_FAST, products are fused here, and the code generator is left no choice.

;--- fast
; RUN: nam-opt --passes=fix_fast_arithmetic --target=scalar %s | FileCheck %s
; CHECK: [[SUM:%.*]] = call {{.*}} @llvm.fma.f32(float %a, float %a, float %b)
; CHECK: fdiv afn float %b, [[SUM]]
define void @nam.entry(float %a, float %b, ptr %out) {
  %product = fmul contract float %a, %a
  %sum = fadd contract float %product, %b
  %quotient = fdiv arcp contract afn float %b, %sum
  store float %quotient, ptr %out
  ret void
}
