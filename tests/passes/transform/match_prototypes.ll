; A call gets its callee's own type, if the ABI passes the arguments alike.

;--- alike
; RUN: nam-opt --passes=match_prototypes %s | FileCheck %s
; CHECK-LABEL: define void @caller
; CHECK: [[POINTER:%.*]] = inttoptr i64 %n to ptr
; CHECK: call i32 @callee(ptr [[POINTER]])
define void @caller(i64 %n) {
  call void @callee(i64 %n, i32 1)
  ret void
}

define i32 @callee(ptr %p) {
  ret i32 0
}

;--- unlike
; RUN: sed 's/i64 %n/double %n/' %S/alike | nam-opt --passes=match_prototypes - | FileCheck %s
; CHECK: call void @callee.mismatched(double %n, i32 1)
; CHECK: "nam.mismatch"="callee"
