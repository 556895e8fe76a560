; A failure returns through every caller, and the entry reports it.

;--- in_a_callee
; RUN: nam-opt --passes=lower_faults %s | FileCheck %s
; CHECK-LABEL: define internal i32 @check
; CHECK: store i32 8, ptr @nam.failure
; CHECK-NEXT: br label %[[EXIT:.*]]
; CHECK: {{^}}[[EXIT]]:
; CHECK-NEXT: ret i32 0
define internal i32 @check(i1 %bad) {
  br i1 %bad, label %fail, label %fine
fail:
  call void @nam.fail(i32 7)
  unreachable
fine:
  ret i32 1
}

; CHECK-LABEL: define void @nam.entry
; CHECK: store i32 0, ptr @nam.failure
; CHECK: call i32 @check
; CHECK-NEXT: [[FAILURE:%.*]] = load i32, ptr @nam.failure
; CHECK-NEXT: [[FAILED:%.*]] = icmp ne i32 [[FAILURE]], 0
; CHECK-NEXT: br i1 [[FAILED]]
; CHECK: store volatile i32
; CHECK: cmpxchg
; CHECK: ret void, !nam.failed
; CHECK: flags=NAM_MAY_FAULT
define void @nam.entry() {
  %r = call i32 @check(i1 true)
  store volatile i32 %r, ptr null
  ret void
}

declare void @nam.fail(i32)

;--- cannot_fail
; RUN: sed '/call void @nam.fail/d' %S/in_a_callee | nam-opt --passes=lower_faults - | FileCheck %s
; CHECK-NOT: {{nam.failure|NAM_MAY_FAULT}}
