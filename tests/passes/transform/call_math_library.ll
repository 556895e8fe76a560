; Math that no device has becomes calls of the C library.

;--- calls
; RUN: nam-opt --passes=call_math_library %s | FileCheck %s
; CHECK-LABEL: define double @scalars
; CHECK: call double @fmod(double %x, double %y)
; CHECK: call double @llvm.fabs.f64
define double @scalars(double %x, double %y) {
  %rest = frem double %x, %y
  %r = call double @llvm.fabs.f64(double %rest)
  ret double %r
}

; CHECK-LABEL: define <2 x half> @lanes
; CHECK: fpext half
; CHECK: call float @sinf
; CHECK: fptrunc float
; CHECK: call float @sinf
define <2 x half> @lanes(<2 x half> %x) {
  %r = call <2 x half> @llvm.sin.v2f16(<2 x half> %x)
  ret <2 x half> %r
}

; CHECK-LABEL: @two_results
; CHECK: call float @frexpf(float %x, ptr [[EXPONENT:%.*]])
; CHECK: load i32, ptr [[EXPONENT]]
define {float, i32} @two_results(float %x) {
  %r = call {float, i32} @llvm.frexp.f32.i32(float %x)
  ret {float, i32} %r
}
