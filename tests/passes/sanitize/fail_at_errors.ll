; In a checked nam, a deferred error becomes a fault.

;--- error
; RUN: nam-opt --passes=fail_at_errors %s | FileCheck %s
; CHECK-LABEL: define void @nam.entry
; CHECK-NEXT: call void @nam.fail(i32 0)
; CHECK-NEXT: call ptr @getenv
; CHECK: !"site", !"code=4001", {{.*}}!"text=undefined behaviour led to host-only code"
define void @nam.entry() {
  call void @nam.error(i32 0)
  %p = call ptr @getenv(ptr null)
  ret void
}

declare void @nam.error(i32)
declare ptr @getenv(ptr)
