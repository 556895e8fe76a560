; A main loop that waits on its own results gets gangs of several registers.

;--- fires
; RUN: nam-opt --passes=plan_unmasked_gangs,plan_wide_gangs,vectorize,tidy_gangs --target=avx512 %s | FileCheck %s
; CHECK-LABEL: define i64
; CHECK: fmul <64 x float>
; CHECK-LABEL: define void
@in = external global [0 x i32]
@out = external global [0 x i32]

define void @nam.entry(ptr %row, i64 %first, ptr %frame) {
start:
  %lane = call i64 @nam.lane()
  %x = add i64 %first, %lane
  %from = getelementptr i32, ptr @in, i64 %x
  %to = getelementptr i32, ptr @out, i64 %x
  %first_value = load float, ptr %from
  br label %loop
loop:
  %i = phi i32 [ 0, %start ], [ %next, %loop ]
  %value = phi float [ %first_value, %start ], [ %new, %loop ]
  %product = fmul float %value, %value
  %new = fadd float %product, 1.0
  %next = add i32 %i, 1
  %more = icmp ult i32 %next, 1000
  br i1 %more, label %loop, label %done
done:
  %last = phi float [ %new, %loop ]
  store float %last, ptr %to
  ret void
}

declare i64 @nam.lane()

;--- holds_back_from_large_objects
; They would crowd the cache.
; RUN: sed 's/.*%lane = /  %object = alloca [640 x i8]\n&/' %S/fires | nam-opt --passes=plan_unmasked_gangs,plan_wide_gangs,vectorize,tidy_gangs --target=avx512 - | FileCheck %s
; CHECK-NOT: <{{32|64}} x float>
; CHECK: store <16 x float>
; CHECK-NOT: <{{32|64}} x float>

;--- holds_back_if_busy
; A scatter leaves the processor no idle time.
; RUN: sed 's/.*%next = /%apart = getelementptr [40 x i32], ptr @out, i64 %x\nstore i32 %i, ptr %apart\n&/' %S/fires | nam-opt --passes=plan_unmasked_gangs,plan_wide_gangs,vectorize,tidy_gangs --target=avx512 - | FileCheck %s
; CHECK-NOT: <{{32|64}} x float>
; CHECK: store <16 x float>
; CHECK-NOT: <{{32|64}} x float>
