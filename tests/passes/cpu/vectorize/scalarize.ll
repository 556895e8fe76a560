; The source's own vectors become scalars, since the lanes are to hold cells.

;--- splits
; RUN: nam-opt --passes=scalarize --target=avx2 %s | FileCheck %s
; CHECK-COUNT-2: fmul float
; CHECK-NOT: fmul
define void @nam.entry(ptr %row, i64 %first, ptr %frame) {
  %pair = load <2 x float>, ptr %row
  %product = fmul <2 x float> %pair, %pair
  store <2 x float> %product, ptr %row
  ret void
}

;--- constant_indices
; legalize relies on there being no shuffle and no variable index afterwards.
; RUN: nam-opt --passes=scalarize %s | FileCheck %s --implicit-check-not={shufflevector,'%v, i32 %i'}
; CHECK: select i1
define float @nam.entry(i32 %i, <2 x float> %v) {
  %swapped = shufflevector <2 x float> %v, <2 x float> poison, <2 x i32> <i32 1, i32 0>
  store <2 x float> %swapped, ptr @pair
  %lane = extractelement <2 x float> %v, i32 %i
  ret float %lane
}

@pair = external global <2 x float>
