; Float divisions and roots become their quick steps, a test, and a branch to the rare cases.

;--- fires_on_divisions
; RUN: nam-opt --passes=expose_guards --target=gpu %s | FileCheck %s
; CHECK: [[QUICK:%.*]] = call float @__nam_quick_divf(float %a, float %b, i32 0)
; CHECK: call i32 @__nam_is_right_divf(float %a, float [[QUICK]])
; CHECK: br i1 {{.*}}, !prof
; CHECK: [[RARE:%.*]] = call float @__nam_rare_divf(float %a, float %b)
; CHECK: [[Q:%.*]] = phi float [ [[QUICK]], {{.*}} ], [ [[RARE]],
; The second divisor is known not to be negative.
; CHECK: call float @__nam_quick_divf(float [[Q]], float {{%.*}}, i32 1)
define float @nam.entry(float %a, float %b) {
  %q = call float @__nam_divf(float %a, float %b)
  %square = fmul float %b, %b
  %r = call float @__nam_divf(float %q, float %square)
  ret float %r
}

declare float @__nam_divf(float, float)

;--- fires_on_roots
; RUN: nam-opt --passes=expose_guards --target=gpu %s | FileCheck %s
; CHECK: [[QUICK:%.*]] = call float @__nam_quick_rootf(float %x)
; CHECK: call i32 @__nam_is_right_rootf(float [[QUICK]])
; CHECK: call float @__nam_rare_rootf(float %x)
define float @nam.entry(float %x) {
  %root = call float @__nam_rootf(float %x, i32 0)
  ret float %root
}

declare float @__nam_rootf(float, i32)

;--- holds_back
; The root of a large number has no rare case, and doubles have no quick steps.
; RUN: nam-opt --passes=expose_guards --target=gpu %s | FileCheck %s
; CHECK-LABEL: define double @nam.entry
; CHECK-NEXT: %root = call float @__nam_rootf(float %x, i32 1)
; CHECK-NEXT: %wide = fpext
; CHECK-NEXT: %q = call double @__nam_div(
define double @nam.entry(float %x, double %y) {
  %root = call float @__nam_rootf(float %x, i32 1)
  %wide = fpext float %root to double
  %q = call double @__nam_div(double %wide, double %y)
  ret double %q
}

declare float @__nam_rootf(float, i32)
declare double @__nam_div(double, double)
