; Repeated work goes, but no narrow type comes back, as it would with instcombine.

;--- tidies
; RUN: nam-opt --passes=tidy_legalized %s | FileCheck %s
; CHECK: %wide = zext i8 %byte to i32
; CHECK-NEXT: %low = and i32 %wide, 15
; CHECK-NEXT: %product = mul i32 %low, %low
define void @nam.entry() {
  %byte = load volatile i8, ptr null
  %wide = zext i8 %byte to i32
  %low = and i32 %wide, 15
  %again = and i32 %wide, 15
  %product = mul i32 %low, %again
  store volatile i32 %product, ptr null
  ret void
}
