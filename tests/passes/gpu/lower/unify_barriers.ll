; Where cells might reach barriers out of step, the entry becomes a state machine with one barrier.

;--- may_fail
; RUN: nam-opt --passes=unify_barriers %s | FileCheck %s --implicit-check-not='call void @__nam_sync'
; CHECK: [[X:%.*]] = load volatile i32
; CHECK: failed:
; CHECK: store atomic i32 1, ptr
; CHECK: store volatile i32 [[KEPT:%.*]], ptr null
; CHECK: [[KEPT]] = phi i32 {{.*}}[ [[X]],
; CHECK: call void @__nam_sync()
; CHECK: getelementptr i8, ptr @nam.tile.failed
; CHECK-NEXT: load atomic i32
; CHECK: switch i32
; CHECK-NEXT: i32 1, label
; CHECK-NEXT: i32 2, label
; CHECK-NEXT: i32 3, label
define void @nam.entry() !nam !0 {
  %x = load volatile i32, ptr null
  call void @__nam_sync()
  %bad = icmp eq i32 %x, 0
  br i1 %bad, label %failed, label %fine
failed:
  ret void, !nam.failed !{}
fine:
  call void @__nam_sync()
  store volatile i32 %x, ptr null
  ret void
}

declare void @__nam_sync()

!0 = !{!{!"kernel", !"flags=NAM_IS_COLLECTIVE|NAM_MAY_FAULT"}}

;--- stays_in_step
; RUN: sed 's/|NAM_MAY_FAULT//' %S/may_fail | nam-opt --passes=unify_barriers - | FileCheck %s
; CHECK-COUNT-2: call void @__nam_sync()
; CHECK-NOT: switch

;--- irreducible
; The lanes meet before a subgroup operation, with a vote and no barrier.
; RUN: nam-opt --passes=unify_barriers %s | FileCheck %s --implicit-check-not={nam.tile.failed,'call void @__nam_sync'}
; CHECK: call void @__nam_subgroup_sync()
; CHECK: call i32 @__nam_subgroup_ballot(
; CHECK: switch i32
define void @nam.entry() !nam !0 {
  %c = load volatile i1, ptr null
  br i1 %c, label %a, label %b
a:
  call void @__nam_subgroup_sync()
  br label %b
b:
  br label %a
}

declare void @__nam_subgroup_sync()

!0 = !{!{!"kernel", !"flags=NAM_IS_COLLECTIVE"}}

;--- busy_wait
; It yields with no barrier, and the next state is hidden from the driver.
; RUN: nam-opt --passes=unify_barriers %s | FileCheck %s --implicit-check-not='call void @__nam_sync'
; CHECK: [[ZERO:%.*]] = call i32 @__nam_native_zero()
; CHECK-NEXT: xor i32 {{%.*}}, [[ZERO]]
; CHECK: switch i32
define void @nam.entry() {
  br label %poll
poll:
  call void @nam.wait()
  %held = load volatile i1, ptr null
  br i1 %held, label %poll, label %done
done:
  ret void
}

declare void @nam.wait()
