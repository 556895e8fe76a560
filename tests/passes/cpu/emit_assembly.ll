; The assembly can stand in any C file, even twice: every symbol and label holds a hash of the code.

;--- symbols
; RUN: nam-opt --passes=bind_to_row,finish_gangs,split_at_barriers,build_row_function,emit_assembly --target=baseline %s | FileCheck %s --implicit-check-not=.file
; CHECK: .ifndef __nam_executor_[[HASH:[0-9a-f]+]]
; CHECK-NEXT: .pushsection .text
; CHECK: scale.baseline.[[HASH]]:
; CHECK: .L[[HASH]]_text.[[HASH]]:
; Data that happens to look like a label or like the mark is left alone.
; CHECK-NEXT: .asciz ".L NAMHASH"
; CHECK: __nam_executor_[[HASH]]:
; CHECK: .popsection
; CHECK-NEXT: .endif
@text = internal constant [11 x i8] c".L NAMHASH\00"

define void @nam.entry() !nam !0 {
  store volatile ptr @text, ptr null
  ret void
}

!0 = !{!{!"signature", !"name=scale"}}
