; Where a block has more results than registers, a few whole chains run at a time.

;--- fires
; Seventeen results, each a product and a sum.
; RUN: nam-opt --passes=vectorize,reduce_register_pressure --target=avx512 %s | FileCheck %s
; CHECK: fmul <16 x float>
; CHECK-NEXT: fadd <16 x float>
@in = external global [0 x i32]

define void @nam.entry(ptr %row, i64 %first, ptr %frame) {
start:
  %lane = call i64 @nam.lane()
  %x = add i64 %first, %lane
  %from = getelementptr i32, ptr @in, i64 %x
  %value = load float, ptr %from
  %a0 = fmul float %value, 0.0
  %a1 = fmul float %value, 1.0
  %a2 = fmul float %value, 2.0
  %a3 = fmul float %value, 3.0
  %a4 = fmul float %value, 4.0
  %a5 = fmul float %value, 5.0
  %a6 = fmul float %value, 6.0
  %a7 = fmul float %value, 7.0
  %a8 = fmul float %value, 8.0
  %a9 = fmul float %value, 9.0
  %a10 = fmul float %value, 10.0
  %a11 = fmul float %value, 11.0
  %a12 = fmul float %value, 12.0
  %a13 = fmul float %value, 13.0
  %a14 = fmul float %value, 14.0
  %a15 = fmul float %value, 15.0
  %a16 = fmul float %value, 16.0
  %b0 = fadd float %a0, %value
  %b1 = fadd float %a1, %value
  %b2 = fadd float %a2, %value
  %b3 = fadd float %a3, %value
  %b4 = fadd float %a4, %value
  %b5 = fadd float %a5, %value
  %b6 = fadd float %a6, %value
  %b7 = fadd float %a7, %value
  %b8 = fadd float %a8, %value
  %b9 = fadd float %a9, %value
  %b10 = fadd float %a10, %value
  %b11 = fadd float %a11, %value
  %b12 = fadd float %a12, %value
  %b13 = fadd float %a13, %value
  %b14 = fadd float %a14, %value
  %b15 = fadd float %a15, %value
  %b16 = fadd float %a16, %value
  br label %done
done:
  store float %b0, ptr %from
  store float %b1, ptr %from
  store float %b2, ptr %from
  store float %b3, ptr %from
  store float %b4, ptr %from
  store float %b5, ptr %from
  store float %b6, ptr %from
  store float %b7, ptr %from
  store float %b8, ptr %from
  store float %b9, ptr %from
  store float %b10, ptr %from
  store float %b11, ptr %from
  store float %b12, ptr %from
  store float %b13, ptr %from
  store float %b14, ptr %from
  store float %b15, ptr %from
  store float %b16, ptr %from
  ret void
}

declare i64 @nam.lane()

;--- holds_back
; Sixteen results fit.
; RUN: sed '/%[ab]16/d' %S/fires | nam-opt --passes=vectorize,reduce_register_pressure --target=avx512 - | FileCheck %s
; CHECK-COUNT-16: fmul <16 x float>
; CHECK: fadd <16 x float>
