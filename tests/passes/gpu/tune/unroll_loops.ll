; Loops are unrolled, and the loads of all the copies start together.

;--- fires
; One test covers sixteen iterations, whose loads come before any sum. The old loop takes the remainder.
; RUN: nam-opt --passes=unroll_loops --target=gpu %s | FileCheck %s
; CHECK: icmp ugt i64 {{%.*}}, 14
; CHECK-NOT: fadd
; CHECK-COUNT-16: load float
; CHECK-COUNT-16: fadd float
; CHECK: %value = load float
; CHECK-NOT: load float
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
  %new = fadd float %total, %value
  %next = add i64 %i, 1
  %more = icmp ult i64 %next, %n
  br i1 %more, label %loop, label %done
done:
  store float %new, ptr %out
  ret void
}

!0 = !{!{!"slot", !"extent=NAM_EXTENT_SLICE", !"element_size=4", !"effects=NAM_SLOT_READ"},
       !{!"slot", !"offset=8", !"extent=NAM_EXTENT_SLICE", !"element_size=4", !"effects=NAM_SLOT_WRITTEN"}}

;--- fires_with_a_long_stride
; The remainder is unrolled too, by four, with predicated loads.
; RUN: sed 's/%i, 1$/%i, 4096/' %S/fires | nam-opt --passes=unroll_loops --target=gpu - | FileCheck %s
; CHECK-COUNT-20: load float
; CHECK-NOT: load float

;--- fires_predicated
; The bound comes from a vector, so each of six loads waits only for its own condition.
; RUN: sed 's/%n = .*/%n = load i64, ptr %in/' %S/fires | nam-opt --passes=unroll_loops --target=gpu - | FileCheck %s
; CHECK-NOT: fadd
; CHECK-COUNT-6: load float
; CHECK-NOT: load float
; CHECK-COUNT-6: fadd float
; CHECK-NOT: load float

;--- reads_memory_that_is_written_elsewhere
; RUN: sed 's/effects=NAM_SLOT_READ/&|NAM_SLOT_WRITTEN/' %S/fires | nam-opt --passes=unroll_loops --target=gpu - | FileCheck %s
; CHECK-COUNT-8: load float

;--- holds_back_from_written_memory
; The cell may change the value, or learn that another has.
; RUN: sed 's/effects=NAM_SLOT_READ/&|NAM_SLOT_WRITTEN/; s/.*= load float.*/& store float 0.0, ptr %in/' %S/fires | nam-opt --passes=unroll_loops --target=gpu - | FileCheck %s
; RUN: sed 's/effects=NAM_SLOT_READ/&|NAM_SLOT_WRITTEN/; s/.*= load float.*/& fence acquire/' %S/fires | nam-opt --passes=unroll_loops --target=gpu - | FileCheck %s
; CHECK: load float
; CHECK-NOT: load float

;--- holds_back_if_the_exit_needs_a_load
; Later iterations might read past the end.
; RUN: sed 's/%more = .*/%more = fcmp ogt float %value, 0.0/' %S/fires | nam-opt --passes=unroll_loops --target=gpu - | FileCheck %s
; CHECK: load float
; CHECK-NOT: load float

;--- holds_back_from_a_call
; The call might not return.
; RUN: sed 's/.*%next = add/  call void @f()\n&/; $a declare void @f()' %S/fires | nam-opt --passes=unroll_loops --target=gpu - | FileCheck %s
; CHECK: load float
; CHECK-NOT: load float

;--- holds_back_from_a_nested_loop
; Its stride is short, so its loads mostly hit the cache.
; RUN: sed 's/^  br label %loop/  br label %outer\nouter:\n&/; s/.start ]/%outer ]/; s/ret void/br label %outer/' %S/fires | nam-opt --passes=unroll_loops --target=gpu - | FileCheck %s
; CHECK: load float
; CHECK-NOT: load float

;--- fires_on_arithmetic
; A warm-up of 128 iterations, and then sixteen at a time, with the old loop for the remainder.
; RUN: nam-opt --passes=unroll_loops --target=gpu %s | FileCheck %s
; CHECK: add i64 {{.*}}, 128
; CHECK-COUNT-18: fmul float
; CHECK-NOT: fmul
@nam.arguments = external constant [32 x i8], align 16

define void @nam.entry() !nam !0 {
start:
  %in = load ptr, ptr @nam.arguments
  %out = load ptr, ptr getelementptr (i8, ptr @nam.arguments, i64 8)
  %n = load i64, ptr getelementptr (i8, ptr @nam.arguments, i64 16)
  br label %loop
loop:
  %i = phi i64 [ 0, %start ], [ %next, %loop ]
  %z = phi float [ 1.5, %start ], [ %new, %loop ]
  %new = fmul float %z, %z
  %next = add i64 %i, 1
  %early = icmp ult i64 %next, %n
  %near = fcmp olt float %new, 4.0
  %more = and i1 %early, %near
  br i1 %more, label %loop, label %done
done:
  store float %new, ptr %out
  ret void
}

!0 = !{!{!"slot", !"extent=NAM_EXTENT_SLICE", !"element_size=4", !"effects=NAM_SLOT_READ"},
       !{!"slot", !"offset=8", !"extent=NAM_EXTENT_SLICE", !"element_size=4", !"effects=NAM_SLOT_WRITTEN"}}

;--- holds_back_from_short_arithmetic
; The loop would end during its warm-up.
; RUN: sed 's/%next, %n$/%next, 100/' %S/fires_on_arithmetic | nam-opt --passes=unroll_loops --target=gpu - | FileCheck %s
; CHECK: fmul
; CHECK-NOT: fmul

;--- fires_across_barriers
; RUN: sed 's/^  %new = /  call void @__nam_sync() &/; $a declare void @__nam_sync()' %S/fires | nam-opt --passes=unroll_loops --target=gpu - | FileCheck %s
; CHECK-NOT: call void @__nam_sync
; CHECK-COUNT-8: load float
; CHECK-COUNT-8: call void @__nam_sync
