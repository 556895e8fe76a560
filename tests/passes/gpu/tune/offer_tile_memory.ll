; A trait chooses between a cell's own array and its column of one in tile memory.

;--- fires
; RUN: nam-opt --passes=place_objects,offer_tile_memory --target=gpu --short-slots %s | FileCheck %s
; CHECK: call i32 @__nam_traits()
; CHECK-DAG: call ptr @nam.element(i32 1,
; CHECK-DAG: store i32 7
; CHECK-DAG: store i32 7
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
; From a long array, and from one that registers can hold.
; RUN: sed 's/8 x i32/200 x i32/' %S/fires | nam-opt --passes=place_objects,offer_tile_memory --target=gpu --short-slots - | FileCheck %s
; RUN: sed 's/%array, i32 %i/%array, i32 3/' %S/fires | nam-opt --passes=place_objects,offer_tile_memory --target=gpu --short-slots - | FileCheck %s
; CHECK: @nam.entry
; CHECK-NOT: @nam.element(i32 1,
