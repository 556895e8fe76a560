; A pointer's test against its end becomes one of the distance that it has gone.

;--- fires
; RUN: nam-opt --passes=count_pointer_loops %s | FileCheck %s
; CHECK: [[BYTES:%[0-9]+]] = mul i64 %n, 4
; CHECK: [[LENGTH:%[0-9]+]] = add i64 [[BYTES]], 0
; CHECK: [[GONE:%[0-9]+]] = phi i64 [ 0, %start ], [ [[NEXT:%[0-9]+]], %loop ]
; CHECK: [[NEXT]] = add i64 [[GONE]], 4
; CHECK: icmp slt i64 [[NEXT]], [[LENGTH]]
define void @walk(ptr %all, i64 %first, i64 %n) {
start:
  %row = getelementptr float, ptr %all, i64 %first
  %end = getelementptr float, ptr %row, i64 %n
  br label %loop
loop:
  %at = phi ptr [ %row, %start ], [ %next, %loop ]
  store float 0.0, ptr %at
  %next = getelementptr i8, ptr %at, i64 4
  %more = icmp ult ptr %next, %end
  br i1 %more, label %loop, label %done
done:
  ret void
}

define void @nam.entry() {
  ret void
}

;--- holds_back
; The end does not follow from the start.
; RUN: sed 's/%end = getelementptr float, ptr %row/%end = getelementptr float, ptr %all/' %S/fires | nam-opt --passes=count_pointer_loops - | FileCheck %s
; CHECK: icmp ult ptr %next, %end
