; Arguments at fixed places travel as push constants.

;--- fires
; Pairs come first. A root of an argument is hidden from the driver's constant folding.
; RUN: nam-opt --passes=place_objects,push_arguments --target=gpu %s | FileCheck %s
; CHECK-DAG: call i64 @nam.pushed_pair(i32 0)
; CHECK-DAG: call i32 @nam.pushed_word(i32 2)
; CHECK-NOT: load
; CHECK: call i32 @__nam_native_zero()
; CHECK: call float @__nam_native_rsqrtf
@nam.arguments = external constant [16 x i8], align 16

define void @nam.entry() !nam !0 {
  %n = load i32, ptr @nam.arguments
  %out = load ptr, ptr getelementptr (i8, ptr @nam.arguments, i64 8)
  %real = sitofp i32 %n to float
  %root = call float @__nam_native_rsqrtf(float %real)
  store float %root, ptr %out
  ret void
}

declare float @__nam_native_rsqrtf(float)

!0 = !{!{!"signature", !"argument_bytes=16"}, !{!"slot", !"offset=8", !"element_size=4"}}

;--- holds_back_from_a_cell_function
; RUN: nam-opt --passes=place_objects,push_arguments --target=cell %S/fires | FileCheck %s --implicit-check-not=nam.pushed
; CHECK: load i32
