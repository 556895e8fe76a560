; Each poll of a busy wait gets a mark.

;--- lock
; RUN: nam-opt --passes=mark_busy_waits %s | FileCheck %s
; CHECK: {{^}}poll:
; CHECK-NEXT: call void @nam.wait()
; CHECK-NEXT: atomicrmw xchg
@nam.arguments = external constant [8 x i8], align 16

define void @nam.entry() !nam !{!{!"slot", !"extent=NAM_EXTENT_ONE", !"element_size=4", !"is_atomic"}} {
entry:
  %lock = load ptr, ptr @nam.arguments
  br label %poll
poll:
  %old = atomicrmw xchg ptr %lock, i32 1 acquire
  %is_taken = icmp ne i32 %old, 0
  br i1 %is_taken, label %poll, label %locked
locked:
  store atomic i32 0, ptr %lock release, align 4
  ret void
}

declare void @nam.fail(i32)

;--- never_released
; RUN: sed '/store atomic/d' %S/lock | nam-opt --passes=mark_busy_waits - | FileCheck %s
; CHECK-NOT: nam.wait

;--- whole_subgroup_polls
; No lane is held up by a loop that all of them run.
; RUN: sed -e 's/^poll:/& call void @__nam_subgroup_sync()/' -e '$a declare void @__nam_subgroup_sync()' %S/lock | nam-opt --passes=mark_busy_waits - | FileCheck %s
; CHECK-NOT: nam.wait

;--- holder_may_fail
; Then a waiting cell looks for a fault, and fails too.
; RUN: sed 's/^locked:/& call void @nam.fail(i32 5)/' %S/lock | nam-opt --passes=mark_busy_waits - | FileCheck %s
; CHECK: @__nam_header()
; CHECK: call void @nam.fail(i32 0)
; CHECK: call void @nam.wait()
