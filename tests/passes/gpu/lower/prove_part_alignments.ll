; Each question about an address's alignment gets its answer.

;--- answers
; RUN: nam-opt --passes=prove_part_alignments %s | FileCheck %s
; CHECK: store volatile i32 1,
; CHECK: store volatile i32 0,
@nam.tile.0 = external global [1024 x half], align 16

define void @nam.entry() !nam !0 {
  %i = load i32, ptr @nam.tile.0
  %row = getelementptr [24 x half], ptr @nam.tile.0, i32 %i
  %element = getelementptr half, ptr %row, i32 %i
  %yes = call i32 @__nam_part_is_aligned(ptr %row)
  %no = call i32 @__nam_part_is_aligned(ptr %element)
  store volatile i32 %yes, ptr @nam.tile.0
  store volatile i32 %no, ptr @nam.tile.0
  ret void
}

declare i32 @__nam_part_is_aligned(ptr)

!0 = !{}
