; Code for a GPU does not call the race detector.

;--- event
; RUN: nam-opt --passes=drop_race_events --target=gpu %s | FileCheck %s
; CHECK-LABEL: define void @nam.entry
; CHECK-NEXT: call void @__nam_sync()
; CHECK-NEXT: ret void
define void @nam.entry() {
  call void @__nam_sync()
  call void @nam_watch_(i64 0, i32 4, i64 0, i64 0, i64 0)
  ret void
}

declare void @__nam_sync()
declare void @nam_watch_(i64, i32, i64, i64, i64)
