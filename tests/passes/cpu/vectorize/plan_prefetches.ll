; What the processor's own prefetcher would miss is fetched early.

;--- fires_in_a_tile
; The next row and the next tile along x.
; RUN: nam-opt --passes=plan_prefetches,vectorize,tidy_gangs --target=avx512 %s | FileCheck %s
; CHECK: @llvm.prefetch.p0(ptr {{%.*}}, i32 0, i32 3,
; CHECK: @llvm.prefetch.p0(ptr {{%.*}}, i32 0, i32 2,
; CHECK: @llvm.masked.store
@out = external global [0 x i32]

define void @nam.entry(ptr %row, i64 %first, ptr %frame) !nam !0 {
start:
  %lane = call i64 @nam.lane()
  %x = add i64 %first, %lane
  %n = load i64, ptr %row, !invariant.load !{}
  %left_field = getelementptr i8, ptr %row, i64 56 ; position[0]
  %y_field = getelementptr i8, ptr %row, i64 64
  %left = load i64, ptr %left_field
  %y = load i64, ptr %y_field
  %above = mul i64 %y, %n
  %corner = add i64 %above, %left
  %at = add i64 %corner, %x
  %to = getelementptr i32, ptr @out, i64 %at
  store i32 7, ptr %to
  call void @__nam_sync()
  ret void
}

declare i64 @nam.lane()
declare void @__nam_sync()

!0 = !{!{!"kernel", !"flags=NAM_IS_COLLECTIVE"}}

;--- holds_back_without_a_barrier
; Rows are then long enough for the processor.
; RUN: sed '/^  call void/d' %S/fires_in_a_tile | nam-opt --passes=plan_prefetches,vectorize,tidy_gangs --target=avx512 - | FileCheck %s
; CHECK: define
; CHECK-NOT: @llvm.prefetch

;--- fires_in_a_stencil
; Each of three rows.
; RUN: nam-opt --passes=plan_unmasked_gangs,plan_prefetches,vectorize,tidy_gangs --target=avx512 %s | FileCheck %s
; CHECK-LABEL: define i64
; CHECK-COUNT-3: call void @llvm.prefetch
; CHECK-LABEL: define void
@out = external global [0 x i32]

define void @nam.entry(ptr %row, i64 %first, ptr %frame) !nam !0 {
start:
  %lane = call i64 @nam.lane()
  %x = add i64 %first, %lane
  %arguments = load ptr, ptr %row, !invariant.load !{}
  %base = load ptr, ptr %arguments, !invariant.load !{}
  %to = getelementptr i32, ptr @out, i64 %x
  %top = getelementptr i32, ptr %base, i64 %x
  %middle = getelementptr i32, ptr %top, i64 4000
  %bottom = getelementptr i32, ptr %top, i64 8000
  %a = load i32, ptr %top
  %b = load i32, ptr %middle
  %c = load i32, ptr %bottom
  %ab = add i32 %a, %b
  %abc = add i32 %ab, %c
  store i32 %abc, ptr %to
  ret void
}

declare i64 @nam.lane()

!0 = !{!{!"slot", !"element_size=4"}}

;--- holds_back_from_one_row
; The three loads make one stream.
; RUN: sed 's/000$//' %S/fires_in_a_stencil | nam-opt --passes=plan_unmasked_gangs,plan_prefetches,vectorize,tidy_gangs --target=avx512 - | FileCheck %s
; CHECK: define
; CHECK-NOT: @llvm.prefetch
