; memcpy, memmove and memset become loads and stores.

;--- in_line
; All loads come first, so the two may overlap.
; RUN: nam-opt --passes=expand_memory_intrinsics %s | FileCheck %s
; CHECK: [[WORD:%.*]] = load i32
; CHECK: [[REST:%.*]] = load i16
; CHECK: store i32 [[WORD]]
; CHECK: store i16 [[REST]]
; CHECK-NEXT: ret void
define void @f(ptr %to, ptr %from, i64 %n) {
  call void @llvm.memmove.p0.p0.i64(ptr align 4 %to, ptr align 8 %from, i64 6, i1 false)
  ret void
}

define void @nam.entry() {
  ret void
}

;--- unknown_length
; A loop copies bytes, backwards if it must.
; RUN: sed 's/i64 6/i64 %n/' %S/in_line | nam-opt --passes=expand_memory_intrinsics - | FileCheck %s
; CHECK: [[BACKWARDS:%.*]] = icmp ugt ptr %to, %from
; CHECK: icmp eq i64 %n, 0
; CHECK: select i1 [[BACKWARDS]]
; CHECK: load i8

;--- long_memset
; RUN: nam-opt --passes=expand_memory_intrinsics - <%s | FileCheck %s --implicit-check-not=llvm.loop
; CHECK: store i64 72340172838076673
; CHECK: icmp eq i32 {{%.*}}, 100
; CHECK: store i8 1
define void @nam.entry() {
  call void @llvm.memset.p0.i64(ptr align 8 null, i8 1, i64 801, i1 false)
  ret void
}

;--- many_copies
; Their loops must then stay rolled in drivers.
; RUN: awk '{ for (n = /^  call/ ? 20 : 1; n; n--) print }' %S/long_memset | nam-opt --passes=expand_memory_intrinsics - | FileCheck %s
; CHECK: nam.loop.rolled.size
