; Abandons the vector form where single cells would be far faster, and tells the runtime where they might be.

;--- fires
; Each lane would make the call in turn, which is a little slower; chasing pointers is much slower.
; RUN: nam-opt --passes=weigh_vectorization --target=avx512 %s | FileCheck %s --check-prefix=CALL
; CALL: executor: flags=0xa0
; RUN: sed 's/^  call void @helper.*/%a = inttoptr i64 %x to ptr\n%b = load ptr, ptr %a\n%c = load ptr, ptr %b\n%d = load ptr, ptr %c\n%e = load ptr, ptr %d\n%f = load ptr, ptr %e\nstore i32 7, ptr %f/' %s | nam-opt --passes=weigh_vectorization --target=avx512 - | FileCheck %s
; CHECK: abandoned by weigh_vectorization
@out = external global [0 x i32]

define void @nam.entry(ptr %row, i64 %first, ptr %frame) {
start:
  %lane = call i64 @nam.lane()
  %x = add i64 %first, %lane
  call void @helper(i64 %x)
  ret void
}

declare i64 @nam.lane()

define internal void @helper(i64 %at) {
  %to = getelementptr i32, ptr @out, i64 %at
  store i32 7, ptr %to
  ret void
}

;--- holds_back
; The same store, inlined.
; RUN: sed 's/^  call void @helper.*/%to = getelementptr i32, ptr @out, i64 %x\nstore i32 7, ptr %to/' %S/fires | nam-opt --passes=weigh_vectorization --target=avx512 - | FileCheck %s
; CHECK: executor: flags=0{{ }}

;--- mostly_scalar
; It flags a nam whose time goes into atomic updates.
; RUN: NAMCC_ALWAYS_VECTORIZE=1 nam-opt --passes=weigh_vectorization --target=avx512 %s | FileCheck %s
; CHECK: executor: flags=0x40
@out = external global [0 x i32]

define void @nam.entry(ptr %row, i64 %first, ptr %frame) {
start:
  %lane = call i64 @nam.lane()
  %x = add i64 %first, %lane
  %to = getelementptr i32, ptr @out, i64 %x
  %old = atomicrmw add ptr %to, i32 1 monotonic
  ret void
}

declare i64 @nam.lane()
