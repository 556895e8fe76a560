; Each check is added only to a nam that relies on what it tests.

;--- loop
; RUN: nam-opt --passes=add_driver_checks %s | FileCheck %s --implicit-check-not=nam.prologue
; CHECK: define void @nam.epilogue()
; CHECK: call i32 @__nam_traits()
; CHECK: !"flags=NAM_CHECKS_LOOP_CAP"
define void @nam.entry() {
  br label %loop
loop:
  br label %loop
}

;--- no_loop
; RUN: sed '/^loop:/{n;s/br .*/ret void/}' %S/loop | nam-opt --passes=add_driver_checks - | FileCheck %s
; CHECK-NOT: {{nam.prologue|nam.epilogue}}

;--- will_become_a_loop
; RUN: nam-opt --passes=add_driver_checks %s | FileCheck %s
; CHECK: define void @nam.epilogue()
define void @nam.entry() {
  call void @llvm.memset.p0.i64(ptr null, i8 0, i64 4096, i1 false)
  ret void
}

;--- subgroups
; RUN: nam-opt --passes=add_driver_checks %s | FileCheck %s --implicit-check-not=nam.epilogue
; CHECK: define void @nam.prologue()
; CHECK: call i32 @__nam_subgroup_shuffle
; CHECK: !"flags=NAM_CHECKS_LANES"
define void @nam.entry() {
  call void @__nam_subgroup_sync()
  ret void
}

declare void @__nam_subgroup_sync()
