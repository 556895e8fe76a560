; Full gangs get code with no mask.

;--- fires
; A main loop, and then the masked function for the rest.
; RUN: nam-opt --passes=plan_unmasked_gangs,vectorize,tidy_gangs --target=avx512 %s | FileCheck %s
; CHECK-LABEL: define i64
; CHECK: [[DONE:%.*]] = phi i64
; CHECK: [[VALUE:%.*]] = load <16 x i32>
; CHECK: store <16 x i32> [[VALUE]]
; CHECK: add i64 [[DONE]], 16
; CHECK-LABEL: define void
; CHECK: @llvm.masked.load
@in = external global [0 x i32]
@out = external global [0 x i32]

define void @nam.entry(ptr %row, i64 %first, ptr %frame) {
start:
  %lane = call i64 @nam.lane()
  %x = add i64 %first, %lane
  %from = getelementptr i32, ptr @in, i64 %x
  %to = getelementptr i32, ptr @out, i64 %x
  %value = load i32, ptr %from
  store i32 %value, ptr %to
  ret void
}

declare i64 @nam.lane()

;--- holds_back_from_looping_if_collective
; A gang must be resumed in the function that it left, so the unmasked function runs just one.
; RUN: sed 's/%frame) {/%frame) !nam !{!{!"kernel", !"flags=NAM_IS_COLLECTIVE"}} {/' %S/fires | nam-opt --passes=plan_unmasked_gangs,vectorize,tidy_gangs --target=avx512 - | FileCheck %s
; CHECK-NOT: define i64
; CHECK: define void
; CHECK: store <16 x i32>
; CHECK: define void
; CHECK: @llvm.masked.load

;--- holds_back_from_a_large_nam
; The copy would cost more to compile than it saves.
; RUN: sed '/^  store/{s/.*/&&&&&&&&&/;s//&&&&&&&&&/;s//&&&&&&&&&/}' %S/fires | nam-opt --passes=plan_unmasked_gangs,vectorize,tidy_gangs --target=avx512 - | FileCheck %s
; CHECK-NOT: load <16 x i32>
; CHECK: @llvm.masked.load
; CHECK-NOT: define
