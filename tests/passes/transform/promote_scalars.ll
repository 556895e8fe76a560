; Scalar variables become SSA values. Arrays stay, so that --checked sees an access that is out of bounds.

;--- scalar_and_array
; RUN: nam-opt --passes=promote_scalars - <%s | FileCheck %s --implicit-check-not=%scalar
; CHECK: store i32 %x, ptr %beyond
define void @f(i32 %x) {
  %scalar = alloca i32
  %array = alloca [2 x i32]
  store i32 %x, ptr %scalar
  %y = load i32, ptr %scalar
  %beyond = getelementptr i32, ptr %array, i64 2
  store i32 %y, ptr %beyond
  ret void
}
