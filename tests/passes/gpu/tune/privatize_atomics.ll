; A workgroup clears its own counters, counts in them, and adds them to the real ones.

;--- counts_in_the_tile
; RUN: nam-opt --passes=privatize_atomics --target=gpu %s | FileCheck %s
; CHECK: store i32 0, ptr
; CHECK: call void @__nam_sync()
; CHECK: getelementptr i8, ptr @{{.*}}counters
; CHECK: atomicrmw add ptr {{%.*}}, i32 1 monotonic
; CHECK: call void @__nam_sync()
; CHECK: [[TOTAL:%.*]] = load i32
; CHECK: atomicrmw add ptr {{%.*}}, i32 [[TOTAL]] monotonic
; CHECK: NAM_IS_COLLECTIVE
@nam.arguments = external constant [32 x i8], align 16

define void @nam.entry() !nam !0 {
start:
  %bins = load ptr, ptr @nam.arguments
  %cell = call i32 @__nam_cell_id(i32 0)
  %bin = getelementptr i32, ptr %bins, i32 %cell
  %old = atomicrmw add ptr %bin, i32 1 monotonic
  ret void
}

declare i32 @__nam_cell_id(i32)

!0 = !{!{!"slot", !"extent=NAM_EXTENT_SLICE", !"element_size=4", !"is_atomic"},
       !{!"kernel", !"privatizes"}}

;--- other_forms
; RUN: sed 's/!"privatizes"/!"tiles=4"/' %S/counts_in_the_tile | nam-opt --passes=privatize_atomics --target=gpu - | FileCheck %s --implicit-check-not=__nam_sync
; CHECK: atomicrmw add ptr %bin
