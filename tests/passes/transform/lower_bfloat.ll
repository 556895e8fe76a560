; A __bf16 becomes its bits, and its arithmetic is done in float.

;--- arithmetic
; RUN: nam-opt --passes=lower_bfloat %s | FileCheck %s --implicit-check-not=bfloat
; CHECK: [[BITS:%.*]] = load i16, ptr %p
; CHECK: [[WIDE:%.*]] = zext i16 [[BITS]] to i32
; CHECK: shl i32 [[WIDE]], 16
; CHECK: phi i16
; CHECK: fadd float
; CHECK: add i32 {{.*}}, 32767
; CHECK: fcmp olt float
; CHECK: store i16
source_filename = "sum"

define void @sum(ptr %p) {
start:
  %x = load bfloat, ptr %p
  %wide = fpext bfloat %x to float
  br label %loop
loop:
  %sum = phi bfloat [0xR3F80, %start], [%next, %loop]
  %next = fadd bfloat %sum, %x
  %more = fcmp olt bfloat %next, 0xR4200
  br i1 %more, label %loop, label %end
end:
  store bfloat %next, ptr %p
  store float %wide, ptr %p
  ret void
}

define void @nam.entry() !nam !0 {
  ret void
}

!0 = !{}

;--- signatures
; What is left is only moved, and legalize takes it for an integer.
; RUN: nam-opt --passes=lower_bfloat,legalize,tidy_legalized %s | FileCheck %s
; CHECK: define i32 @negate(i32
; CHECK: xor i32 {{.*}}, 32768
define bfloat @negate(bfloat %x) {
  %y = fneg bfloat %x
  ret bfloat %y
}

define void @nam.entry() !nam !0 {
  ret void
}

!0 = !{}
