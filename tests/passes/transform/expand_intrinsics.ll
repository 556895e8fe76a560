; LLVM's intrinsics become plain instructions.

;--- shapes
; RUN: nam-opt --passes=expand_intrinsics %s | FileCheck %s
; CHECK-LABEL: define void @nam.entry
; CHECK-NEXT: ret void
define void @nam.entry() {
  call void @llvm.assume(i1 true)
  ret void
}

; CHECK-LABEL: define i64 @integers
; CHECK: [[LESS:%.*]] = icmp ult i64 %a, %b
; CHECK: select i1 [[LESS]], i64 %a, i64 %b
; CHECK-COUNT-2: call i32 @llvm.ctpop.i32
define i64 @integers(i64 %a, i64 %b) {
  %least = call i64 @llvm.umin.i64(i64 %a, i64 %b)
  %count = call i64 @llvm.ctpop.i64(i64 %least)
  ret i64 %count
}

; CHECK-LABEL: define half @halves
; CHECK: call float @llvm.floor.f32
define half @halves(half %x) {
  %r = call half @llvm.floor.f16(half %x)
  ret half %r
}

;--- values
; With constant arguments, the expansions fold to their results.
; RUN: nam-opt --passes=expand_intrinsics %s | FileCheck %s
; CHECK: call void (...) @use(i16 513, i24 1193046, i8 127, i8 0, i1 true, i1 false, float -0.0{{.*}}, i32 6, i16 513)
define void @nam.entry() {
  %swapped = call i16 @llvm.bswap.i16(i16 258)
  %rotated = call i24 @llvm.fshl.i24(i24 u0x561234, i24 u0x561234, i24 32)
  %highest = call i8 @llvm.sadd.sat.i8(i8 100, i8 100)
  %lowest = call i8 @llvm.usub.sat.i8(i8 1, i8 2)
  %is_subnormal = call i1 @llvm.is.fpclass.f32(float 0x36A0000000000000, i32 128)
  %is_nan = call i1 @llvm.is.fpclass.f32(float 0x7FF0000000000000, i32 3)
  %zero = call float @llvm.minimum.f32(float 0.0, float -0.0)
  %sum = call i32 @llvm.vector.reduce.add.v3i32(<3 x i32> <i32 1, i32 2, i32 3>)
  %bits = bitcast <2 x i8> <i8 1, i8 2> to i16
  call void (...) @use(i16 %swapped, i24 %rotated, i8 %highest, i8 %lowest, i1 %is_subnormal, i1 %is_nan, float %zero,
                       i32 %sum, i16 %bits)
  ret void
}

declare void @use(...)
