; Each lane gets its own copy of a local object.

;--- interleaved
; The lanes' copies of an element lie side by side.
; RUN: nam-opt --passes=replicate_objects --target=avx512 %s | FileCheck %s
; CHECK: alloca [32 x i8], align 64, !nam.interleaved
; CHECK: [[LANE:%.*]] = call i64 @nam.lane()
; CHECK: mul i64 [[LANE]], 4
; CHECK: [[COUNT:%.*]] = call i64 @nam.lane_count()
; CHECK: [[OFFSET:%.*]] = mul i64 12, [[COUNT]]
; CHECK: [[AT:%.*]] = getelementptr i8, ptr {{%.*}}, i64 [[OFFSET]]
; CHECK: store i32 7, ptr [[AT]]
define void @nam.entry(ptr %row, i64 %first, ptr %frame) {
  %object = alloca [8 x i32], align 4
  %element = getelementptr i32, ptr %object, i64 3
  store i32 7, ptr %element
  ret void
}

;--- escaping
; Code that gets the address expects the usual layout.
; RUN: sed 's/store i32 7, ptr %element/store ptr %element, ptr %row/' %S/interleaved | nam-opt --passes=replicate_objects --target=avx512 - | FileCheck %s
; CHECK: alloca [32 x i8]
; CHECK: [[LANE:%.*]] = call i64 @nam.lane()
; CHECK: mul i64 [[LANE]], 32
