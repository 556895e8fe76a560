; A loop whose counter indexes a small local array asks to be unrolled.

;--- fires
; RUN: nam-opt --passes=place_objects,hint_unrolling --target=gpu --short-slots %s | FileCheck %s
; CHECK: br i1 %more, label %loop, label %done, !llvm.loop
define void @nam.entry() {
start:
  %array = alloca [8 x i32]
  %n = load volatile i32, ptr null
  br label %loop
loop:
  %i = phi i32 [ 0, %start ], [ %next, %loop ]
  %p = getelementptr i32, ptr %array, i32 %i
  store i32 7, ptr %p
  %next = add i32 %i, 1
  %more = icmp slt i32 %next, %n
  br i1 %more, label %loop, label %done
done:
  ret void
}

;--- holds_back
; From a long array, and from an index that is no counter.
; RUN: sed 's/8 x i32/500 x i32/' %S/fires | nam-opt --passes=place_objects,hint_unrolling --target=gpu --short-slots - | FileCheck %s
; RUN: sed 's/%array, i32 %i/%array, i32 %n/' %S/fires | nam-opt --passes=place_objects,hint_unrolling --target=gpu --short-slots - | FileCheck %s
; CHECK: br i1 %more, label %loop, label %done{{$}}

;--- repeated_edges
; Both of a switch's edges into a phi get the same hidden bound.
; RUN: nam-opt --passes=place_objects,hint_unrolling --target=gpu --short-slots %s | FileCheck %s
; CHECK: %n = phi i32 [ [[BOUND:%[0-9]+]], %start ], [ [[BOUND]], %start ]
define void @nam.entry() {
start:
  %array = alloca [8 x i32]
  %choice = load volatile i32, ptr null
  switch i32 %choice, label %other [ i32 1, label %chosen  i32 7, label %chosen ]
other:
  br label %chosen
chosen:
  %n = phi i32 [ 900, %start ], [ 900, %start ], [ %choice, %other ]
  br label %loop
loop:
  %i = phi i32 [ 0, %chosen ], [ %next, %loop ]
  %p = getelementptr i32, ptr %array, i32 %i
  store i32 7, ptr %p
  %next = add i32 %i, 1
  %more = icmp slt i32 %next, %n
  br i1 %more, label %loop, label %done
done:
  ret void
}
