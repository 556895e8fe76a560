; A loop that indexes an array of fragments is to be unrolled, and the loop around it is not.

;--- nest
; RUN: nam-opt --passes=unroll_fragment_loops %s | FileCheck %s
; CHECK: @nam.tile.0 = external global [64 x i32], align 16
; CHECK: br i1 %more, label %inner, label %latch, !llvm.loop
; CHECK: br i1 %again, label %outer, label %end{{$}}
; CHECK: !"llvm.loop.unroll.full"
@nam.tile.0 = external global [64 x i32], align 4

define void @nam.entry() !nam !0 {
start:
  %parts = alloca [4 x i32]
  br label %outer
outer:
  %k = phi i32 [0, %start], [%k1, %latch]
  br label %inner
inner:
  %i = phi i32 [0, %outer], [%i1, %inner]
  %part = call i32 @__nam_part_fill(i32 %k, i32 33)
  %place = getelementptr i32, ptr %parts, i32 %i
  store i32 %part, ptr %place
  %i1 = add i32 %i, 1
  %more = icmp ult i32 %i1, 4
  br i1 %more, label %inner, label %latch
latch:
  %k1 = add i32 %k, 1
  %again = icmp ult i32 %k1, 8
  br i1 %again, label %outer, label %end
end:
  ret void
}

declare i32 @__nam_part_fill(i32, i32)

!0 = !{}
