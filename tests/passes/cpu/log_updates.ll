; Updates whose results are ignored are appended to a log, and a function of their own makes them later.

;--- fires
; RUN: nam-opt --passes=log_updates --target=baseline %s | FileCheck %s
; CHECK-LABEL: @nam.entry
; CHECK-NOT: atomicrmw
; CHECK: call void @nam.log_update({{.*}}, i64 1)
; CHECK: call void @nam.log_update({{.*}}, i64 1073741824)
; CHECK-LABEL: define void @nam.apply_updates
; CHECK-DAG: atomicrmw max
; CHECK-DAG: = fadd float
; CHECK-DAG: atomicrmw fadd
@nam.arguments = external constant [128 x i8], align 16

define void @nam.entry() !nam !0 {
  %bins = load ptr, ptr @nam.arguments
  %bin = getelementptr i32, ptr %bins, i64 3
  %old = atomicrmw max ptr %bin, i32 1 monotonic
  %sum = atomicrmw fadd ptr %bins, float 2.0 seq_cst
  ret void
}

!0 = !{!{!"slot", !"extent=NAM_EXTENT_SLICE", !"element_size=4", !"is_atomic"}}

;--- holds_back
; If a result is used, and if the memory is read.
; RUN: sed '/^  ret/i store i32 %old, ptr null' %S/fires | nam-opt --passes=log_updates --target=baseline - | FileCheck %s
; RUN: sed '/^  ret/i load i32, ptr %bins' %S/fires | nam-opt --passes=log_updates --target=baseline - | FileCheck %s
; CHECK-NOT: nam.log_update
; CHECK: atomicrmw max
