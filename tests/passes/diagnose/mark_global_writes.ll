; A write to a global is a deferred error, or a test at run time where the address only may lie in one.

;--- derived
; RUN: nam-opt --passes=mark_global_writes %s | FileCheck %s
; CHECK-LABEL: define internal void @f
; CHECK-NEXT: %local = alloca
; CHECK-NEXT: store i32 0, ptr %local
; CHECK-NEXT: call void @nam.error(i32 0)
; CHECK-NEXT: store i32 1, ptr @counts
; CHECK: %either = select
; CHECK-NEXT: call void @nam.error(i32 1)
; CHECK-NEXT: store i32 2, ptr %either
; CHECK: !"code=7", !"message=`counts` is a global variable
;
; RUN: nam-opt --passes=mark_global_writes --private-globals %s | FileCheck %s --check-prefix=PRIVATE
; PRIVATE-NOT: nam.error
@counts = internal global [4 x i32] zeroinitializer

define void @nam.entry() !nam !0 {
  ret void
}

define internal void @f(i1 %which, i64 %i) {
  %local = alloca i32
  store i32 0, ptr %local
  store i32 1, ptr @counts
  %element = getelementptr i32, ptr @counts, i64 %i
  %either = select i1 %which, ptr %local, ptr %element
  store i32 2, ptr %either
  ret void
}

!0 = !{!{!"global", !"symbol=counts", !"name=counts"}, !{!"use", !"symbol=counts", !"may_be_written"}}

;--- through_memory
; RUN: nam-opt --passes=mark_global_writes %s | FileCheck %s --implicit-check-not=nam.error
; CHECK: [[DISTANCE:%.*]] = sub i64 {{%.*}}, ptrtoint (ptr @counts to i64)
; CHECK-NEXT: [[OUTSIDE:%.*]] = icmp uge i64 [[DISTANCE]], 16
; CHECK-NEXT: br i1 [[OUTSIDE]], label %[[WRITE:.*]], label %[[FAIL:.*]]
; CHECK: [[FAIL]]:
; CHECK-NEXT: call void @nam.fail(i32 0)
; CHECK: [[WRITE]]:
; CHECK-NEXT: store i32 1, ptr %p
; CHECK: !"text=a write reached the global variable `counts`"
@counts = internal global [4 x i32] zeroinitializer

define void @nam.entry() !nam !0 {
  %local = alloca i32
  %holder = alloca ptr
  store ptr @counts, ptr %holder
  store ptr %local, ptr %holder
  %p = load ptr, ptr %holder
  store i32 1, ptr %p
  ret void
}

!0 = !{!{!"global", !"symbol=counts", !"name=counts"}, !{!"use", !"symbol=counts", !"may_be_written"}}
