; A per-cell pointer reaches one element only, and a const argument is never written.

;--- other_element
; out->b is a member of the cell's own element, and out[1] is another cell's.
; RUN: nam-opt --passes=mark_borrow_errors %s | FileCheck %s
; CHECK: %member = getelementptr
; CHECK-NEXT: store i32 0, ptr %member
; CHECK: [[INSIDE:%.*]] = icmp ult i64 {{%.*}}, 8
; CHECK-NEXT: br i1 [[INSIDE]], label %[[WRITE:.*]], label %[[OUTSIDE:.*]]
; CHECK: [[OUTSIDE]]:
; CHECK-NEXT: call void @nam.error(i32 0)
; CHECK: [[WRITE]]:
; CHECK-NEXT: store i32 1, ptr %next
; CHECK: !"code=12", !"message=`out` points at this cell's element only
@nam.arguments = external constant [8 x i8], align 16

define void @nam.entry() !nam !0 {
  %base = load ptr, ptr @nam.arguments
  %out = call ptr @__nam_cell(ptr %base, i64 0)
  %member = getelementptr i8, ptr %out, i64 4
  store i32 0, ptr %member
  %next = getelementptr i8, ptr %out, i64 8
  store i32 1, ptr %next
  ret void
}

declare ptr @__nam_cell(ptr, i64)

!0 = !{!{!"slot", !"name=out", !"element_size=8"}}

;--- in_a_helper
; The index may be 0 whenever the helper runs, so this is a fault at run time and not an error.
; RUN: nam-opt --passes=mark_borrow_errors %s | FileCheck %s --implicit-check-not=nam.error
; CHECK-LABEL: define internal void @clear
; CHECK: icmp ult i64 {{%.*}}, 4
; CHECK: call void @nam.fail(i32 0)
; CHECK: store i32 0, ptr %element
; CHECK: !"site", !"code=4002"
@nam.arguments = external constant [16 x i8], align 16

define void @nam.entry() !nam !0 {
  %base = load ptr, ptr @nam.arguments
  %out = call ptr @__nam_cell(ptr %base, i64 0)
  %i = load i64, ptr getelementptr (i8, ptr @nam.arguments, i64 8)
  call void @clear(ptr %out, i64 %i)
  ret void
}

define internal void @clear(ptr %array, i64 %i) {
  %element = getelementptr i32, ptr %array, i64 %i
  store i32 0, ptr %element
  ret void
}

declare ptr @__nam_cell(ptr, i64)

!0 = !{!{!"slot", !"name=out", !"element_size=4"}}

;--- read_only
; RUN: nam-opt --passes=mark_borrow_errors %s | FileCheck %s
; CHECK: %value = load i32, ptr %in
; CHECK-NEXT: store i32 %value, ptr %out
; CHECK-NEXT: call void @nam.error(i32 0)
; CHECK-NEXT: store i32 0, ptr %in
; CHECK: !"code=13", !"message=`in` is read only
@nam.arguments = external constant [16 x i8], align 16

define void @nam.entry() !nam !0 {
  %in = load ptr, ptr @nam.arguments
  %out = load ptr, ptr getelementptr (i8, ptr @nam.arguments, i64 8)
  %value = load i32, ptr %in
  store i32 %value, ptr %out
  store i32 0, ptr %in
  ret void
}

!0 = !{!{!"slot", !"name=in", !"extent=NAM_EXTENT_SLICE", !"is_const"},
       !{!"slot", !"name=out", !"extent=NAM_EXTENT_SLICE", !"offset=8"}}
