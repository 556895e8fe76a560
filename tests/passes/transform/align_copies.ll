; A copy gets the alignment that its addresses are proven to have.

;--- fires
; RUN: nam-opt --passes=align_copies %s | FileCheck %s
; CHECK: call void @llvm.memcpy.p0.p0.i64(ptr align 8 %local, ptr align 4 %from
@nam.arguments = external constant [8 x i8], align 16

define void @nam.entry() !nam !{!{!"slot", !"element_size=4", !"element_align=4"}} {
  %local = alloca [4 x i64]
  %in = load ptr, ptr @nam.arguments
  %from = getelementptr i8, ptr %in, i64 12
  call void @llvm.memcpy.p0.p0.i64(ptr align 1 %local, ptr align 1 %from, i64 32, i1 false)
  ret void
}

;--- holds_back_at_an_odd_offset
; RUN: sed 's/i64 12/i64 13/' %S/fires | nam-opt --passes=align_copies - | FileCheck %s
; CHECK: ptr align 1 %from

;--- holds_back_from_a_stored_pointer
; RUN: sed 's/load ptr, ptr @nam.arguments/load ptr, ptr %local/' %S/fires | nam-opt --passes=align_copies - | FileCheck %s
; CHECK: ptr align 1 %from
