; Globals become parts of the row, or objects of the entry.

;--- implicit_arguments
; RUN: nam-opt --passes=bind_to_row --target=baseline %s | FileCheck %s
; CHECK: define internal void @needs_nothing()
;
; CHECK: define internal void @callee(ptr [[ROW:%.*]], i64 [[INDEX:%.*]], ptr [[SHARED:%.*]]) {
; CHECK: store i32 1, ptr [[SHARED]]
; CHECK: call void @nam.fail_cell(ptr [[ROW]], i32 4, i64 [[INDEX]])
;
; CHECK: define void @nam.entry(ptr [[ROW:%.*]], i64 [[FIRST:%.*]], ptr
; CHECK-DAG: [[OWN:%.*]] = alloca i32
; CHECK-DAG: [[SHARED:%.*]] = alloca [4 x i8]
; CHECK: [[LANE:%.*]] = call i64 @nam.lane()
; CHECK: [[INDEX:%.*]] = add i64 [[FIRST]], [[LANE]]
; CHECK: [[ARGUMENTS:%.*]] = load ptr, ptr [[ROW]], {{.*}}!invariant.load
; CHECK: load i32, ptr [[ARGUMENTS]], {{.*}}!invariant.load
; CHECK: store i32 %x, ptr [[OWN]]
; CHECK: call void @callee(ptr [[ROW]], i64 [[INDEX]], ptr [[SHARED]])
; CHECK: executor: flags=0{{ }}
@nam.arguments = external constant [128 x i8], align 16
@in_callee = internal global i32 undef
@in_entry = internal global i32 undef

define internal void @needs_nothing() {
  ret void
}

define internal void @callee() {
  store i32 1, ptr @in_callee
  call void @nam.fail(i32 4)
  unreachable
}

define void @nam.entry() {
  %x = load i32, ptr @nam.arguments
  store i32 %x, ptr @in_entry
  call void @needs_nothing()
  call void @callee()
  ret void
}

declare void @nam.fail(i32)

;--- tile_memory
; Each variable starts a cache line. One thread runs the tile, so its atomics need no lock.
; RUN: nam-opt --passes=bind_to_row --target=baseline %s | FileCheck %s
; CHECK: [[SECOND:%.*]] = getelementptr inbounds i8, ptr {{%.*}}, i64 64
; CHECK: store i32 0, ptr
; CHECK: atomicrmw add ptr [[SECOND]], {{.*}} !nam.own_update
; CHECK: executor: flags=0x1 {{.*}} tile_bytes=68
@nam.tile.a = external global i32
@nam.tile.b = external global i32

define void @nam.entry() {
  store atomic i32 0, ptr @nam.tile.a seq_cst, align 4
  %old = atomicrmw add ptr @nam.tile.b, i32 1 seq_cst
  ret void
}

;--- large_object
; It leaves the thread's stack, unless a debugger must find it there.
; RUN: nam-opt --passes=bind_to_row --target=baseline %s | FileCheck %s
; RUN: nam-opt --passes=bind_to_row --target=debug %s | FileCheck %s --check-prefix=DEBUG
; CHECK: define void @nam.entry(ptr
; CHECK-NEXT: alloca [5000 x i8]
; DEBUG: define internal void @callee()
; DEBUG-NEXT: alloca [5000 x i8]
; DEBUG: define void @nam.entry(ptr
define internal void @callee() {
  %large = alloca [5000 x i8]
  store i8 0, ptr %large
  ret void
}

define void @nam.entry() {
  call void @callee()
  ret void
}
