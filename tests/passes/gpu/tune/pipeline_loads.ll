; The next iteration's loads start after this one's barrier.

;--- fires
; The last iteration loads its own element again.
; RUN: nam-opt --passes=pipeline_loads --target=gpu %s | FileCheck %s
; CHECK: [[FIRST:%.*]] = load float
; CHECK-LABEL: loop:
; CHECK: [[VALUE:%.*]] = phi float [ [[FIRST]], {{.*}} ], [ [[AHEAD:%.*]], %loop ]
; CHECK-NOT: load
; CHECK: call void @__nam_sync()
; CHECK: [[INDEX:%.*]] = select i1
; CHECK: [[AT:%.*]] = getelementptr float, ptr %in, i64 [[INDEX]]
; CHECK: [[AHEAD]] = load float, ptr [[AT]]
; CHECK: fadd float {{%.*}}, [[VALUE]]
@nam.arguments = external constant [32 x i8], align 16

define void @nam.entry() !nam !0 {
start:
  %in = load ptr, ptr @nam.arguments
  %out = load ptr, ptr getelementptr (i8, ptr @nam.arguments, i64 8)
  %n = load i64, ptr getelementptr (i8, ptr @nam.arguments, i64 16)
  br label %loop
loop:
  %i = phi i64 [ 0, %start ], [ %next, %loop ]
  %total = phi float [ 0.0, %start ], [ %new, %loop ]
  %at = getelementptr float, ptr %in, i64 %i
  %value = load float, ptr %at
  call void @__nam_sync()
  %new = fadd float %total, %value
  %next = add i64 %i, 64
  %more = icmp ult i64 %next, %n
  br i1 %more, label %loop, label %done
done:
  store float %new, ptr %out
  ret void
}

declare void @__nam_sync()

!0 = !{!{!"slot", !"extent=NAM_EXTENT_SLICE", !"element_size=4", !"effects=NAM_SLOT_READ"},
       !{!"slot", !"offset=8", !"extent=NAM_EXTENT_SLICE", !"element_size=4", !"effects=NAM_SLOT_WRITTEN"},
       !{!"kernel", !"flags=NAM_IS_COLLECTIVE"}}

;--- keeps_a_condition
; RUN: sed 's/^  %value = load.*/  %inside = icmp ult i64 %i, 1000 br i1 %inside, label %read, label %meet read: %own = load float, ptr %at br label %meet meet: %value = phi float [ %own, %read ], [ 1.0, %loop ]/; s/\(%ne[wxt]*\), %loop/\1, %meet/' %S/fires | nam-opt --passes=pipeline_loads --target=gpu - | FileCheck %s
; CHECK: call void @__nam_sync()
; CHECK: [[INDEX:%.*]] = select i1
; CHECK: [[INSIDE:%.*]] = icmp ult i64 [[INDEX]], 1000
; CHECK: br i1 [[INSIDE]]
; CHECK: load float
; CHECK-NOT: load float

;--- load_after_the_barrier
; It starts at the end of the iteration before.
; RUN: sed '/^  call void/d; s/^  %at = /  call void @__nam_sync() &/' %S/fires | nam-opt --passes=pipeline_loads --target=gpu - | FileCheck %s
; CHECK: call void @__nam_sync()
; CHECK: fadd float
; CHECK: load float

;--- holds_back_from_written_memory
; Another cell may write the next block before the next barrier.
; RUN: sed 's/effects=NAM_SLOT_READ/&|NAM_SLOT_WRITTEN/' %S/fires | nam-opt --passes=pipeline_loads --target=gpu - | FileCheck %s
; CHECK-LABEL: loop:
; CHECK: %value = load float
; CHECK-NOT: load float

;--- holds_back_without_a_barrier
; Then unroll_loops does better.
; RUN: sed '/^  call void/d' %S/fires | nam-opt --passes=pipeline_loads --target=gpu - | FileCheck %s
; CHECK-LABEL: loop:
; CHECK: %value = load float
; CHECK-NOT: load float

;--- steps_a_pointer
; The address is one of the header's phis, which the prologue replaces.
; RUN: sed '/^  %at = /d; s/^  %total = phi float . 0.0, \([^ ]*\).*/& %at = phi ptr [ %in, \1 ], [ %on, %loop ]/; s/^  %more = /  %on = getelementptr float, ptr %at, i64 %n &/' %S/fires | nam-opt --passes=pipeline_loads --target=gpu - | FileCheck %s
; CHECK: call void @__nam_sync()
; CHECK: [[AT:%.*]] = select i1 {{.*}}, ptr
; CHECK: load float, ptr [[AT]]
