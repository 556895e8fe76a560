; Decides how many tiles one workgroup runs.

;--- fires
; RUN: nam-opt --passes=plan_coarsening --target=gpu %s | FileCheck %s
; CHECK: coarse_tiles=4
@nam.arguments = external constant [32 x i8], align 16

define void @nam.entry() !nam !0 {
start:
  %in = load ptr, ptr @nam.arguments
  %out = load ptr, ptr getelementptr (i8, ptr @nam.arguments, i64 8)
  %tile = call i32 @__nam_group_id(i32 0)
  %from = getelementptr float, ptr %in, i32 %tile
  %to = getelementptr float, ptr %out, i32 %tile
  %value = load float, ptr %from
  store float %value, ptr %to
  ret void
}

declare i32 @__nam_group_id(i32)

!0 = !{!{!"slot", !"extent=NAM_EXTENT_SLICE", !"element_size=4", !"effects=NAM_SLOT_READ"},
       !{!"slot", !"offset=8", !"extent=NAM_EXTENT_SLICE", !"element_size=4", !"effects=NAM_SLOT_WRITTEN"}}

;--- fires_for_fewer_tiles
; The loads of four would take too many registers.
; RUN: sed 's/\(load\|store\) float/\1 [16 x float]/' %S/fires | nam-opt --passes=plan_coarsening --target=gpu - | FileCheck %s
; CHECK: coarse_tiles=2

;--- holds_back_from_a_collective_nam
; A barrier is for one tile.
; RUN: sed 's/^!0 = !{/&!{!"kernel", !"flags=NAM_IS_COLLECTIVE"}, /' %S/fires | nam-opt --passes=plan_coarsening --target=gpu - | FileCheck %s
; CHECK: @nam.entry
; CHECK-NOT: coarse_tiles

;--- holds_back_from_a_loop
; A loop has its own ways to keep memory busy.
; RUN: sed 's/^  ret void/  br label %loop\nloop:\n  br label %loop/' %S/fires | nam-opt --passes=plan_coarsening --target=gpu - | FileCheck %s
; CHECK: @nam.entry
; CHECK-NOT: coarse_tiles

;--- holds_back_without_loads
; There is no wait to hide.
; RUN: sed 's/%value = .*/%value = uitofp i32 %tile to float/' %S/fires | nam-opt --passes=plan_coarsening --target=gpu - | FileCheck %s
; CHECK: @nam.entry
; CHECK-NOT: coarse_tiles
