; The iteration becomes the position. A pointer that only it indexes is the cell's element.

;--- collapsed
; RUN: nam-opt --passes=split_iteration --form=cells %s | FileCheck %s --implicit-check-not=div --implicit-check-not=rem
; CHECK: %product = mul
; CHECK: store i64 %product, ptr %own
; CHECK: store i64 %product, ptr %shifted
declare i64 @nam.omp.iteration()

define void @__nam_entry_0(ptr %unused, i64 %n, ptr %own, ptr %other) {
  %k = call i64 @nam.omp.iteration()
  %i = sdiv i64 %k, %n
  %j = srem i64 %k, %n
  %product = mul i64 %i, %j
  %element = getelementptr i64, ptr %own, i64 %k
  store i64 %product, ptr %element
  %shifted = getelementptr i64, ptr %other, i64 %j
  store i64 %product, ptr %shifted
  ret void
}
