; Cleans up after bind_to_row.

;--- tidies
; A cell's variable becomes a register, and a field of the row is loaded once.
; RUN: nam-opt --passes=tidy_bound_entry --target=avx2 %s | FileCheck %s
; CHECK-NOT: alloca
; CHECK: %a = load i64, ptr %row
; CHECK-NEXT: %product = mul i64 %a, %a
define void @nam.entry(ptr %row, i64 %first, ptr %frame) {
  %variable = alloca i64
  %a = load i64, ptr %row, !invariant.load !{}
  store i64 %a, ptr %variable
  %b = load i64, ptr %row, !invariant.load !{}
  %again = load i64, ptr %variable
  %product = mul i64 %again, %b
  store i64 %product, ptr %frame
  ret void
}
