; The members of neighbouring structs move as whole vectors.

;--- fires
; RUN: nam-opt --passes=plan_unmasked_gangs,plan_interleave_groups,vectorize,tidy_gangs --target=avx512 %s | FileCheck %s
; CHECK-LABEL: define i64
; CHECK-COUNT-2: load <16 x float>
; CHECK: shufflevector
; CHECK-NOT: load i32
; CHECK: add <16 x i32>
; CHECK-LABEL: define void
@in = external global [0 x i32]
@out = external global [0 x i32]

define void @nam.entry(ptr %row, i64 %first, ptr %frame) {
start:
  %lane = call i64 @nam.lane()
  %x = add i64 %first, %lane
  %to = getelementptr i32, ptr @out, i64 %x
  %even = getelementptr [2 x i32], ptr @in, i64 %x, i64 0
  %odd = getelementptr [2 x i32], ptr @in, i64 %x, i64 1
  %a = load i32, ptr %even
  %b = load i32, ptr %odd
  %total = add i32 %a, %b
  store i32 %total, ptr %to
  ret void
}

declare i64 @nam.lane()

;--- holds_back_from_large_structs
; Most of what it moved would go unused.
; RUN: sed 's/2 x i32/12 x i32/' %S/fires | nam-opt --passes=plan_unmasked_gangs,plan_interleave_groups,vectorize,tidy_gangs --target=avx512 - | FileCheck %s
; CHECK-LABEL: define i64
; CHECK-NOT: load <16
; CHECK-COUNT-32: load i32
; CHECK-LABEL: define void

;--- fires_on_stores
; RUN: nam-opt --passes=plan_unmasked_gangs,plan_interleave_groups,vectorize,tidy_gangs --target=avx512 %s | FileCheck %s
; CHECK-LABEL: define i64
; CHECK-NOT: store i32
; CHECK-COUNT-2: store <16 x float>
; CHECK-LABEL: define void
@out = external global [0 x i32]

define void @nam.entry(ptr %row, i64 %first, ptr %frame) {
start:
  %lane = call i64 @nam.lane()
  %x = add i64 %first, %lane
  %even = getelementptr [2 x i32], ptr @out, i64 %x, i64 0
  %odd = getelementptr [2 x i32], ptr @out, i64 %x, i64 1
  store i32 1, ptr %even
  store i32 2, ptr %odd
  ret void
}

declare i64 @nam.lane()

;--- holds_back_from_stores_with_gaps
; Another cell may write the member in between.
; RUN: sed '/store i32 2/d' %S/fires_on_stores | nam-opt --passes=plan_unmasked_gangs,plan_interleave_groups,vectorize,tidy_gangs --target=avx512 - | FileCheck %s
; CHECK-LABEL: define i64
; CHECK-NOT: store <16
; CHECK-COUNT-16: store i32 1
; CHECK-LABEL: define void
