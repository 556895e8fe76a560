; Four products of the bytes of two words become one dot product.

;--- fires
; The first word's bytes are unsigned, and the second's signed.
; RUN: nam-opt --passes=pack_byte_dots %s | FileCheck %s
; RUN: nam-opt --passes=pack_byte_dots,emit_spirv --target=gpu %s | FileCheck %s --check-prefix=SPIRV
; CHECK: [[DOT:%.*]] = call i32 @nam.byte_dot(i32 %b, i32 %a, i32 1)
; CHECK-NEXT: add i32 %start, [[DOT]]
; CHECK-NOT: mul
; SPIRV: OpCapability DotProductInput4x8BitPacked
; SPIRV: OpSUDot %uint {{.*}} PackedVectorFormat4x8Bit
define i32 @dot(i32 %a, i32 %b, i32 %start) {
  %a0 = and i32 %a, 255
  %a8 = lshr i32 %a, 8
  %a1 = and i32 %a8, 255
  %a16 = lshr i32 %a, 16
  %a2 = and i32 %a16, 255
  %a3 = lshr i32 %a, 24
  %b24 = shl i32 %b, 24
  %b0 = ashr i32 %b24, 24
  %b16 = shl i32 %b, 16
  %b1 = ashr i32 %b16, 24
  %b8 = shl i32 %b, 8
  %b2 = ashr i32 %b8, 24
  %b3 = ashr i32 %b, 24
  %p0 = mul i32 %a0, %b0
  %p1 = mul i32 %b1, %a1
  %p2 = mul i32 %a2, %b2
  %p3 = mul i32 %a3, %b3
  %s0 = add i32 %p0, %start
  %s1 = add i32 %s0, %p1
  %s2 = add i32 %p3, %p2
  %sum = add i32 %s1, %s2
  ret i32 %sum
}

define void @nam.entry() !nam !0 {
  ret void
}

!0 = !{!{!"signature", !"name=dot"}}

;--- fires_for_nibbles
; RUN: sed 's/, 255/, 15/' %S/fires | nam-opt --passes=pack_byte_dots - | FileCheck %s
; CHECK: [[MASKED:%.*]] = and i32 %a, -15790321
; CHECK: call i32 @nam.byte_dot(i32 %b, i32 [[MASKED]], i32 1)

;--- holds_back
; A byte of the other sign, one from another lane, one of nine bits, and a missing product.
; RUN: sed 's/b3 = ashr/b3 = lshr/' %S/fires | nam-opt --passes=pack_byte_dots - | FileCheck %s
; RUN: sed 's/mul i32 %a2, %b2/mul i32 %a2, %b1/' %S/fires | nam-opt --passes=pack_byte_dots - | FileCheck %s
; RUN: sed 's/%a8, 255/%a8, 511/' %S/fires | nam-opt --passes=pack_byte_dots - | FileCheck %s
; RUN: sed 's/add i32 %p3, %p2/add i32 %p2, %p2/' %S/fires | nam-opt --passes=pack_byte_dots - | FileCheck %s
; CHECK-NOT: nam.byte_dot
; CHECK: ret i32 %sum
