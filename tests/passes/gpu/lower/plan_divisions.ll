; A nam with many different divisors gets the compact division. The RUN lines repeat one.

;--- fires
; RUN: awk '{ for (n = /repeat$/ ? 16 : 1; n--;) { s = $0; gsub(/N/, n, s); print /repeat$/ ? s : $0 } }' %s | nam-opt --passes=plan_divisions --target=gpu - | FileCheck %s
; CHECK: NAM_DIVIDES_OFTEN
define float @nam.entry(float %a, float %b) {
  %bN = fadd float %b, N.0 %qN = fdiv float %a, %bN ; repeat
  ret float %a
}

;--- holds_back
; With few divisions, with one divisor, and beside fmaf.
; RUN: awk '{ for (n = /repeat$/ ? 15 : 1; n--;) { s = $0; gsub(/N/, n, s); print /repeat$/ ? s : $0 } }' %S/fires | nam-opt --passes=plan_divisions --target=gpu - | FileCheck %s
; RUN: awk '{ for (n = /repeat$/ ? 16 : 1; n--;) { s = $0; gsub(/N/, n, s); print /repeat$/ ? s : $0 } }' %S/fires | sed 's/%a, %b[0-9]*/%a, %b/' | nam-opt --passes=plan_divisions --target=gpu - | FileCheck %s
; RUN: awk '{ for (n = /repeat$/ ? 16 : 1; n--;) { s = $0; gsub(/N/, n, s); print /repeat$/ ? s : $0 } }' %S/fires | sed 's/^  ret/  call float @llvm.fma.f32(float %a, float %a, float %b) &/' | nam-opt --passes=plan_divisions --target=gpu - | FileCheck %s
; CHECK: fdiv
; CHECK-NOT: NAM_DIVIDES_OFTEN
