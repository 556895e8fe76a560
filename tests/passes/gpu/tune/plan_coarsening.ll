; Decides how many tiles one workgroup runs.

;--- fires
; RUN: nam-opt --passes=plan_coarsening --target=gpu %s | FileCheck %s
; CHECK: !"coarsening", !"tiles=4"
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

;--- fires_only_for_a_trial
; The cells have nothing in common, and no wait to hide, so only timing can tell.
; RUN: sed 's/%value = .*/%value = uitofp i32 %tile to float/' %S/fires | nam-opt --passes=plan_coarsening --target=gpu - | FileCheck %s
; CHECK: !"coarsening", !"tiles=4", !"is_trial_only"

;--- holds_back
; From a cell that waits for another, and from one that has an array.
; RUN: sed 's/^  ret void/br label %wait wait: %is_set = load volatile i1, ptr %out br i1 %is_set, label %done, label %wait done: &/' %S/fires | nam-opt --passes=plan_coarsening --target=gpu - | FileCheck %s
; RUN: sed 's/^start:/& %array = alloca [8 x i32]/' %S/fires | nam-opt --passes=plan_coarsening --target=gpu - | FileCheck %s
; CHECK: @nam.entry
; CHECK-NOT: "coarsening"
