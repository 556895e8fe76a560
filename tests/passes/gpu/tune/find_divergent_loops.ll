; Flags a nam whose cells leave a loop at different times.

;--- fires
; The exit depends on data.
; RUN: nam-opt --passes=find_divergent_loops --target=gpu %s | FileCheck %s
; CHECK: flags=NAM_HAS_DIVERGENT_LOOP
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
  %more = fcmp ogt float %value, 0.0
  br i1 %more, label %loop, label %done
done:
  store float %new, ptr %out
  ret void
}

!0 = !{!{!"slot", !"extent=NAM_EXTENT_SLICE", !"element_size=4", !"effects=NAM_SLOT_READ"},
       !{!"slot", !"offset=8", !"extent=NAM_EXTENT_SLICE", !"element_size=4", !"effects=NAM_SLOT_WRITTEN"}}

;--- holds_back
; The loop is counted.
; RUN: sed 's/%more = .*/%more = icmp ult i64 %next, %n/' %S/fires | nam-opt --passes=find_divergent_loops --target=gpu - | FileCheck %s
; CHECK: @nam.entry
; CHECK-NOT: NAM_HAS_DIVERGENT_LOOP
