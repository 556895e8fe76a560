; A nam that only adds to integer counters gets a form that counts in tile memory.

;--- fires
; RUN: nam-opt --passes=plan_privatization --target=gpu %s | FileCheck %s
; CHECK: !"coarsening", !"tiles=32", !"privatizes"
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
       !{!"kernel", !"flags=NAM_IGNORES_TILE"}}

;--- holds_back
; From a cell that uses the old count, that reads a counter, that does not add, or that knows its tile.
; RUN: sed 's/^  ret void/store i32 %old, ptr null\n&/' %S/fires | nam-opt --passes=plan_privatization --target=gpu - | FileCheck %s
; RUN: sed 's/^  ret void/%now = load i32, ptr %bins\n&/' %S/fires | nam-opt --passes=plan_privatization --target=gpu - | FileCheck %s
; RUN: sed 's/atomicrmw add/atomicrmw xchg/' %S/fires | nam-opt --passes=plan_privatization --target=gpu - | FileCheck %s
; RUN: sed 's/NAM_IGNORES_TILE/0/' %S/fires | nam-opt --passes=plan_privatization --target=gpu - | FileCheck %s
; CHECK: @nam.entry
; CHECK-NOT: "coarsening"
