; An access gets the alignment that its address proves, given what the variant assumes of the arguments.

;--- fires
; RUN: nam-opt --passes=raise_alignment --target=gpu --align=16 %s | FileCheck %s
; CHECK: store i32 0, ptr %element, align 16
@nam.arguments = external constant [128 x i8], align 16

define void @nam.entry() !nam !0 {
  %p = load ptr, ptr @nam.arguments
  %i = load i64, ptr %p
  %element = getelementptr [4 x i32], ptr %p, i64 %i
  store i32 0, ptr %element, align 4
  ret void
}

!0 = !{!{!"slot", !"element_size=4", !"element_align=4"}}

;--- holds_back
; In the general variant, and for a stride of 12 bytes.
; RUN: nam-opt --passes=raise_alignment --target=gpu %S/fires | FileCheck %s
; RUN: sed 's/4 x i32/3 x i32/' %S/fires | nam-opt --passes=raise_alignment --target=gpu --align=16 - | FileCheck %s
; CHECK: store i32 0, ptr %element, align 4
