; Operations that a GPU would not round correctly call the device library.

;--- exact
; RUN: nam-opt --passes=call_exact_arithmetic %s | FileCheck %s
; CHECK-LABEL: define double @f
; CHECK: [[Q:%.*]] = call double @__nam_div(double %a, double %b)
; CHECK: [[R:%.*]] = call double @__nam_sqrt(double [[Q]])
; CHECK: call double @__nam_fma(double %a, double %b, double [[R]])
; CHECK: define internal {{.*}} @__nam_div(
define double @f(double %a, double %b) {
  %q = fdiv double %a, %b
  %r = call double @llvm.sqrt.f64(double %q)
  %s = call double @llvm.fma.f64(double %a, double %b, double %r)
  ret double %s
}

define void @nam.entry() {
  ret void
}

;--- approximate
; RUN: sed -E 's/= (fdiv|call)/& afn/' %S/exact | nam-opt --passes=call_exact_arithmetic - | FileCheck %s
; CHECK: fdiv afn double %a, %b
; CHECK: call afn double @llvm.sqrt
; CHECK: call double @__nam_native_fma(

;--- fires_reciprocal_root
; The second argument says that the radicand cannot be tiny.
; RUN: nam-opt --passes=call_exact_arithmetic %s | FileCheck %s
; CHECK: [[BOTH:%.*]] = call float @__nam_reciprocal_rootf(float %sum, i32 1)
; CHECK-NEXT: fadd float [[BOTH]], 2.0
define float @f(float %x) {
  %square = fmul float %x, %x
  %sum = fadd float %square, 0.5
  %root = call float @llvm.sqrt.f32(float %sum)
  %reciprocal = fdiv float 1.0, %root
  %result = fadd float %reciprocal, 2.0
  ret float %result
}

define void @nam.entry() {
  ret void
}

;--- holds_back_if_the_root_is_used
; RUN: sed 's/, 2.0/, %root/' %S/fires_reciprocal_root | nam-opt --passes=call_exact_arithmetic - | FileCheck %s
; CHECK: [[ROOT:%.*]] = call float @__nam_rootf(float %sum, i32 1)
; CHECK-NEXT: call float @__nam_divf(float 1.0{{.*}}, float [[ROOT]])

;--- holds_back_if_it_may_be_tiny
; RUN: sed 's/, 0.5/, -0.5/' %S/fires_reciprocal_root | nam-opt --passes=call_exact_arithmetic - | FileCheck %s
; CHECK: call float @__nam_reciprocal_rootf(float %sum, i32 0)

;--- gradual_underflow
; The factor that shows its arithmetic comes first, where it is always hidden. Of the others, only a sum is hidden.
; RUN: nam-opt --passes=call_exact_arithmetic %s | FileCheck %s
; CHECK: [[FIRST:%.*]] = call float @__nam_gradual_fmaf(float %sum, float %loaded, float %sum, i32 0, i32 1)
; CHECK: call float @__nam_gradual_fmaf(float %loaded, float %loaded, float [[FIRST]], i32 0, i32 0)
; CHECK: call float @__nam_fmaf(float %loaded,
define float @f(ptr %p) {
  %loaded = load float, ptr %p
  %sum = fadd float %loaded, 1.0
  %first = call float @llvm.fma.f32(float %loaded, float %sum, float %sum)
  %second = call float @llvm.fma.f32(float %loaded, float %loaded, float %first)
  %never_subnormal = call arcp float @llvm.fma.f32(float %loaded, float %loaded, float %second)
  ret float %never_subnormal
}

define void @nam.entry() {
  ret void
}

;--- double_rounding
; RUN: nam-opt --passes=call_exact_arithmetic %s | FileCheck %s
; CHECK: [[SHORT:%.*]] = call i64 @__nam_shorten_for_float(i64 %long, i32 1)
; CHECK-NEXT: sitofp i64 [[SHORT]] to float
; CHECK-NEXT: sitofp i32 %int to float
; CHECK-NEXT: [[ODD:%.*]] = call float @__nam_narrow_to_odd(double %x)
; CHECK-NEXT: fptrunc float [[ODD]] to half
define void @f(i64 %long, i32 %int, double %x) {
  %a = sitofp i64 %long to float
  %b = sitofp i32 %int to float
  %c = fptrunc double %x to half
  ret void
}

define void @nam.entry() {
  ret void
}
