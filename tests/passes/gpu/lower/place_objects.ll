; Each object goes to an array of its own, the stack buffer, constant data, or the tagged array in tile memory.

;--- fires_private_array
; RUN: nam-opt --passes=place_objects --target=gpu %s | FileCheck %s --implicit-check-not=alloca
; CHECK-NOT: @__nam_stack_buffer
; CHECK: [[ELEMENT:%.*]] = call ptr @nam.element(i32 0, i32 {{%.*}})
; CHECK-NEXT: store i32 7, ptr [[ELEMENT]]
define void @nam.entry() {
  %array = alloca [8 x i32]
  %i = load volatile i64, ptr null
  %p = getelementptr i32, ptr %array, i64 %i
  store i32 7, ptr %p
  ret void
}

;--- holds_back_from_an_array
; An object whose address escapes, or that is large, lives in the stack buffer.
; RUN: sed '/^  store/a store ptr %p, ptr null' %S/fires_private_array | nam-opt --passes=place_objects --target=gpu - | FileCheck %s
; RUN: sed 's/8 x i32/2000 x i32/' %S/fires_private_array | nam-opt --passes=place_objects --target=gpu - | FileCheck %s
; CHECK: [[BUFFER:%.*]] = call ptr @__nam_stack_buffer()
; CHECK: [[SUBGROUPS:%.*]] = getelementptr i8, ptr [[BUFFER]],
; CHECK: [[BASE:%.*]] = getelementptr i8, ptr [[SUBGROUPS]],
; CHECK: %p = getelementptr i32, ptr [[BASE]], i64 %i
; CHECK: store i32 7, ptr %p

;--- frames
; A callee's frame starts where its caller's ends.
; RUN: nam-opt --passes=place_objects --target=gpu %s | FileCheck %s
; CHECK-LABEL: define internal void @callee
; CHECK: [[INNER:%.*]] = getelementptr inbounds i8, ptr {{%.*}}, i64 40
; CHECK: store ptr [[INNER]]
; CHECK-LABEL: define void @nam.entry
; CHECK: store i64 64, ptr null
define internal void @callee() {
  %inner = alloca i32
  store ptr %inner, ptr null
  ret void
}

define void @nam.entry() {
  %outer = alloca [10 x i32]
  store ptr %outer, ptr null
  call void @callee()
  %bytes = call i64 @nam.fixed_stack_bytes()
  store i64 %bytes, ptr null
  ret void
}

declare i64 @nam.fixed_stack_bytes()

;--- part_of_a_word
; Another cell may be storing to the rest of a word of tile memory.
; RUN: nam-opt --passes=place_objects --target=gpu %s | FileCheck %s
; CHECK: atomicrmw and ptr [[WORD:%.*]], i32 -65281
; CHECK: atomicrmw or ptr [[WORD]], i32 256
@nam.tile.word = external global i32

define void @nam.entry() {
  store i8 1, ptr getelementptr (i8, ptr @nam.tile.word, i64 1)
  %all = load i32, ptr @nam.tile.word
  ret void
}

;--- tagged
; A pointer that may be to tile or to device memory is tested.
; RUN: nam-opt --passes=place_objects --target=gpu %s | FileCheck %s
; CHECK: call ptr @nam.arguments_address()
; CHECK: [[EITHER:%.*]] = select i1 {{%.*}}, ptr inttoptr (i64 4611686018427387904 to ptr), ptr %
; CHECK: icmp eq i32 {{%.*}}, 1073741824
; CHECK: [[ELEMENT:%.*]] = call ptr @nam.element(i32 0,
; CHECK: store i32 7, ptr [[ELEMENT]]
; CHECK: store i32 7, ptr [[EITHER]]
@nam.arguments = external constant [128 x i8], align 16
@nam.tile.word = external global i32

define void @nam.entry() !nam !0 {
  %device = load ptr, ptr @nam.arguments
  %c = load volatile i1, ptr null
  %either = select i1 %c, ptr @nam.tile.word, ptr %device
  store i32 7, ptr %either
  ret void
}

!0 = !{!{!"slot", !"element_size=4"}}

;--- constants
; The table is laid out first, and then the string that it points to.
; RUN: nam-opt --passes=place_objects --target=gpu %s | FileCheck %s
; CHECK: call ptr @__nam_header()
; CHECK: [[TABLE:%.*]] = load ptr, {{.*}} !invariant.load
; CHECK: [[TEXT:%.*]] = getelementptr inbounds i8, ptr {{%.*}}, i64 8
; CHECK: load ptr, ptr [[TABLE]]
; CHECK: load i8, ptr [[TEXT]]
@text = internal constant [2 x i8] c"a\00"
@table = internal constant ptr @text

define void @nam.entry() {
  %pointer = load ptr, ptr @table
  %letter = load i8, ptr @text
  ret void
}

;--- quads
; An array of tile memory holds vectors if it is accessed four words at a time, and otherwise words.
; RUN: nam-opt --passes=place_objects --target=gpu %s | FileCheck %s
; RUN: sed '/store i32 3/d' %s | nam-opt --passes=place_objects --target=gpu - | FileCheck %s --check-prefix=WORDS
; CHECK: store <4 x i32> <i32 1, i32 2, i32 3, i32 4>
; CHECK: [[QUAD:%.*]] = call ptr @nam.element(i32 0, i32 1)
; CHECK-NEXT: load <4 x i32>, ptr [[QUAD]]
; WORDS-NOT: <4 x i32>
@nam.tile.words = external global [8 x i32]

define void @nam.entry() {
  store i32 1, ptr @nam.tile.words
  store i32 2, ptr getelementptr (i8, ptr @nam.tile.words, i64 4)
  store i32 3, ptr getelementptr (i8, ptr @nam.tile.words, i64 8)
  store i32 4, ptr getelementptr (i8, ptr @nam.tile.words, i64 12)
  %a = load i32, ptr getelementptr (i8, ptr @nam.tile.words, i64 16)
  %b = load i32, ptr getelementptr (i8, ptr @nam.tile.words, i64 20)
  %c = load i32, ptr getelementptr (i8, ptr @nam.tile.words, i64 24)
  %d = load i32, ptr getelementptr (i8, ptr @nam.tile.words, i64 28)
  ret void
}
