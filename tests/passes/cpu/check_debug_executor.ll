; A nam gets no executor for debuggers if that could overflow the thread's stack, or could not stop at a barrier.

;--- accepted
; RUN: nam-opt --passes=check_debug_executor %s | FileCheck %s
; CHECK: define void @nam.entry
define internal void @f() {
  %local = alloca [4096 x i8]
  call void @f()
  ret void
}

define void @nam.entry() {
  %large = alloca [1000000 x i8]
  call void @f()
  ret void
}

declare void @__nam_sync()

;--- abandoned
; RUN: sed 's/4096/4097/' %S/accepted | nam-opt --passes=check_debug_executor - | FileCheck %s
; RUN: sed 's/1000000/2000000/' %S/accepted | nam-opt --passes=check_debug_executor - | FileCheck %s
; RUN: sed '/^  %local/a call void @__nam_sync()' %S/accepted | nam-opt --passes=check_debug_executor - | FileCheck %s
; CHECK: abandoned by check_debug_executor
