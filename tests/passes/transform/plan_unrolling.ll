; A small nam that indexes a local array gets a high unroll threshold.

;--- fires
; RUN: nam-opt --passes=plan_unrolling %s | FileCheck %s
; CHECK: unroll_threshold=2000"
define void @nam.entry() {
  %array = alloca [8 x i32]
  %i = load i64, ptr null
  %element = getelementptr i32, ptr %array, i64 %i
  store i32 0, ptr %element
  ret void
}

;--- holds_back_with_no_array
; RUN: sed 's/i64 %i/i64 1/' %S/fires | nam-opt --passes=plan_unrolling - | FileCheck %s
; CHECK: unroll_threshold=300"

;--- holds_back_if_the_array_stays_in_memory
; RUN: sed 's/store i32 0/store ptr %element/' %S/fires | nam-opt --passes=plan_unrolling - | FileCheck %s
; CHECK: unroll_threshold=100"

;--- holds_back_in_a_large_nam
; RUN: awk '{ for (n = /^  store/ ? 2000 : 1; n; n--) print }' %S/fires | nam-opt --passes=plan_unrolling - | FileCheck %s
; CHECK: unroll_threshold=100"
