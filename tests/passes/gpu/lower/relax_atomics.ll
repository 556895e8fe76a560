; Atomics become relaxed if no cell could observe their order.

;--- fires_when_counting
; RUN: nam-opt --passes=relax_atomics %s | FileCheck %s
; CHECK: atomicrmw add {{.*}} monotonic
@nam.arguments = external constant [128 x i8], align 16

define void @nam.entry() !nam !0 {
  %counter = load ptr, ptr @nam.arguments
  %data = load ptr, ptr getelementptr (i8, ptr @nam.arguments, i64 8)
  store i32 1, ptr %data
  %old = atomicrmw add ptr %counter, i32 1 seq_cst
  store i32 2, ptr %data
  ret void
}

!0 = !{!{!"slot", !"extent=NAM_EXTENT_ONE", !"is_atomic"}, !{!"slot", !"offset=8", !"extent=NAM_EXTENT_SLICE"}}

;--- fires_when_nothing_is_published
; The result is used, but shared memory is touched only afterwards.
; RUN: sed 's/store i32 2/store i32 %old/; /store i32 1/d' %S/fires_when_counting | nam-opt --passes=relax_atomics - | FileCheck %s
; CHECK: atomicrmw add {{.*}} monotonic
; CHECK: store i32 %old

;--- holds_back
; The result is used, and the atomic publishes the store before it.
; RUN: sed 's/store i32 2/store i32 %old/' %S/fires_when_counting | nam-opt --passes=relax_atomics - | FileCheck %s
; CHECK: atomicrmw add {{.*}} seq_cst

;--- holds_back_in_a_loop
; A store after the atomic comes before it in the next iteration.
; RUN: nam-opt --passes=relax_atomics %s | FileCheck %s
; RUN: sed 's/^  br label %loop ; again/ret void/' %s | nam-opt --passes=relax_atomics - | FileCheck %s --check-prefix=ONCE
; CHECK: atomicrmw add {{.*}} seq_cst
; ONCE: atomicrmw add {{.*}} monotonic
@nam.arguments = external constant [128 x i8], align 16

define void @nam.entry() !nam !0 {
  %counter = load ptr, ptr @nam.arguments
  %data = load ptr, ptr getelementptr (i8, ptr @nam.arguments, i64 8)
  br label %loop
loop:
  %old = atomicrmw add ptr %counter, i32 1 seq_cst
  store i32 %old, ptr %data
  br label %loop ; again
}

!0 = !{!{!"slot", !"extent=NAM_EXTENT_ONE", !"is_atomic"}, !{!"slot", !"offset=8", !"extent=NAM_EXTENT_SLICE"}}
