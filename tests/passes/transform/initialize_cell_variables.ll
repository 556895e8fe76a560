; The entry gives each of the cell's variables its initial value.

;--- kinds
; RUN: nam-opt --passes=initialize_cell_variables %s | FileCheck %s
; CHECK: @small = internal global i32 undef
; CHECK: @table = internal constant i32 6
; A constant that points at a cell's variable belongs to the cell too.
; CHECK: @pointer = internal global ptr undef
; CHECK-LABEL: define void @nam.entry
; CHECK-NEXT: store i32 5, ptr @small
; CHECK-NEXT: call void @llvm.memset.p0.i64(ptr align 4 @zeros, i8 0, i64 400
; CHECK-NEXT: store ptr @small, ptr @pointer
; CHECK-NEXT: call void @llvm.memcpy.p0.p0.i64(ptr align 8 @mixed, ptr align 8 @{{[0-9]+}}, i64 40
; CHECK-NEXT: store ptr @small, ptr getelementptr {{.*}}(i8, ptr @mixed, i64 32)
; CHECK-NEXT: ret void
@small = internal global i32 5
@table = internal constant i32 6
@zeros = internal global [100 x i32] zeroinitializer
@pointer = internal constant ptr @small
@mixed = internal global {[4 x i64], ptr} {[4 x i64] [i64 1, i64 2, i64 3, i64 4], ptr @small}

define void @nam.entry() {
  ret void
}

;--- repeated_address
; A loop stores it, at offsets from a table.
; RUN: nam-opt --passes=initialize_cell_variables %s | FileCheck %s
; CHECK: [[INDEX:%.*]] = phi i32
; CHECK: [[OFFSET:%.*]] = load i64
; CHECK: [[PLACE:%.*]] = getelementptr i8, ptr @pointers, i64 [[OFFSET]]
; CHECK: store ptr @x, ptr [[PLACE]]
; CHECK: icmp eq i32 {{%.*}}, 5
@x = internal constant i32 0
@pointers = internal global [5 x ptr] [ptr @x, ptr @x, ptr @x, ptr @x, ptr @x]

define void @nam.entry() {
  ret void
}
