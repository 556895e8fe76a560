; Each function whose address device code takes gets a marker.

;--- marks
; RUN: nam-opt --passes=list_callees %s | FileCheck %s --implicit-check-not=nam.callee
; CHECK: @nam.callee.in_table = constant ptr @in_table
; CHECK: @nam.callee.passed = constant ptr @passed
@table = constant [1 x ptr] [ptr @in_table]
@nam.host_callee.of_host = constant ptr @of_host

define void @__nam_entry_0() {
  call void @called(ptr @passed)
  ret void
}

declare void @in_table()
declare void @passed()
declare void @called(ptr)
declare void @of_host()
