; What only the vectoriser needed to see becomes plain code.

;--- lowers
; RUN: nam-opt --passes=finish_gangs --target=baseline %s | FileCheck %s
; CHECK: [[OLD:%.*]] = load i32, ptr %row
; CHECK: [[NEW:%.*]] = add i32 [[OLD]], 1
; CHECK: store i32 [[NEW]], ptr %row
; CHECK: atomicrmw add ptr %row, i32 2
; CHECK: call void @nam.report_failure(ptr %row, i32 4, i64 0)
; CHECK: define internal void @nam.report_failure
; CHECK: [[CALLBACK:%.*]] = load ptr
; CHECK: call void [[CALLBACK]](
define void @nam.entry(ptr %row, i64 %first, ptr %frame) {
  %own = atomicrmw add ptr %row, i32 1 monotonic, !nam.own_update !{}
  %shared = atomicrmw add ptr %row, i32 2 monotonic
  %lane = call i64 @nam.lane()
  call void @nam.fail_cell(ptr %row, i32 4, i64 %lane)
  unreachable
}

declare i64 @nam.lane()
declare void @nam.fail_cell(ptr, i32, i64)
