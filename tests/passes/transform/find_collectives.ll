; A nam is collective if it can call its way to a barrier.

;--- through_a_call
; RUN: nam-opt --passes=find_collectives %s | FileCheck %s
; CHECK: flags=NAM_IS_COLLECTIVE
define void @nam.entry() {
  call void @helper()
  ret void
}

define internal void @helper() {
  call void @__nam_sync()
  ret void
}

declare void @__nam_sync()

;--- not_called
; RUN: sed '/call void @helper/d' %S/through_a_call | nam-opt --passes=find_collectives - | FileCheck %s
; CHECK-NOT: NAM_IS_COLLECTIVE
