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
