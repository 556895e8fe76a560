; A freeze would hide a stride.

;--- removes
; Undefined values become zero.
; RUN: nam-opt --passes=remove_freezes --target=avx2 %s | FileCheck %s
; CHECK-NOT: freeze
; CHECK: add i64 %first, 0
define void @nam.entry(ptr %row, i64 %first, ptr %frame) {
  %a = freeze i64 %first
  %b = freeze i64 poison
  %c = add i64 %a, %b
  store i64 %c, ptr %row
  ret void
}
