; Each way to abort becomes a failure at a numbered site.

;--- aborts
; RUN: nam-opt --passes=mark_fault_sites %s | FileCheck %s
; CHECK: call void @nam.fail(i32 0)
; CHECK-NEXT: call void @nam.fail(i32 1)
; CHECK-NEXT: call void @nam.fail(i32 2)
; CHECK: text=assertion `n > 0` failed
; CHECK: text=abort() was called
; CHECK: text=__builtin_trap() was called
@condition = private constant [6 x i8] c"n > 0\00"

define void @nam.entry() {
  call void @__assert_fail(ptr @condition, ptr null, i32 1, ptr null)
  call void @abort()
  call void @llvm.trap()
  ret void
}

declare void @__assert_fail(ptr, ptr, i32, ptr)
declare void @abort()

;--- own_abort
; RUN: sed 's/^declare void @abort()/define void @abort() { ret void }/' %S/aborts | nam-opt --passes=mark_fault_sites - | FileCheck %s
; CHECK: call void @abort()

;--- on_a_cpu
; A CPU takes the odd numbers.
; RUN: nam-opt --passes=mark_fault_sites --target=baseline %S/aborts | FileCheck %s
; CHECK: call void @nam.fail(i32 1)
; CHECK-NEXT: call void @nam.fail(i32 3)
