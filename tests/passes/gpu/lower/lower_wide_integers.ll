; No driver is given a division beyond 32 bits, or a conversion beyond 64.

;--- division
; RUN: nam-opt --passes=lower_wide_integers %s | FileCheck %s --implicit-check-not='{{(div|rem) i(64|128)}}'
; CHECK-LABEL: define i32 @narrow
; CHECK-NEXT: udiv i32
define i32 @narrow(i32 %a, i32 %b) {
  %q = udiv i32 %a, %b
  ret i32 %q
}

; A remainder has the sign of the dividend.
; CHECK-LABEL: define i64 @signed_remainder
; CHECK: [[NEGATIVE:%.*]] = icmp slt i64 %a, 0
; CHECK: [[Q:%.*]] = call i64 @__nam_divide64(i64 [[A:%.*]], i64 [[B:%.*]])
; CHECK: [[MULTIPLE:%.*]] = mul i64 [[Q]], [[B]]
; CHECK: [[R:%.*]] = sub i64 [[A]], [[MULTIPLE]]
; CHECK: select i1 [[NEGATIVE]], i64 {{%.*}}, i64 [[R]]
define i64 @signed_remainder(i64 %a, i64 %b) {
  %r = srem i64 %a, %b
  ret i64 %r
}

; CHECK-LABEL: define i64 @by_constant
; CHECK-NOT: call
; CHECK: mul i128 {{%.*}}, 11068046444225730970
; CHECK: ret i64
define i64 @by_constant(i64 %a) {
  %q = udiv i64 %a, 10
  ret i64 %q
}

; CHECK-LABEL: define i128 @wide
; CHECK: call void @__nam_divide128
define i128 @wide(i128 %a, i128 %b) {
  %q = udiv i128 %a, %b
  ret i128 %q
}

define void @nam.entry() {
  ret void
}

;--- conversion
; RUN: nam-opt --passes=lower_wide_integers %s | FileCheck %s
; CHECK: call void @__nam_double_to_u128
; CHECK: [[MAGNITUDE:%.*]] = call float @__nam_u128_to_float
; CHECK: fneg float [[MAGNITUDE]]
; CHECK: define internal {{.*}} @__nam_u128_to_float
define float @f(double %x) {
  %n = fptosi double %x to i128
  %y = sitofp i128 %n to float
  ret float %y
}

define void @nam.entry() {
  ret void
}
