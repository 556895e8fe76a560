; A loop that reads what an earlier iteration left is flagged, and its threads may not take turns.

;--- loops
; RUN: nam-opt --passes=mark_carried_state %s | FileCheck %s
; CHECK: call void @nam.omp.loop(ptr null, i32 0, {{.*}} !nam.omp.carries
; CHECK: call void @nam.omp.loop(ptr null, i32 4, i64 0, i64 9, i64 1){{$}}
declare void @nam.omp.loop(ptr, i32, i64, i64, i64)
declare void @nam.omp.end_loop()

define void @__nam_entry_0(ptr %unused) {
  %seed = alloca i32
  %temporary = alloca i32
  store i32 1, ptr %seed
  store i32 1, ptr %temporary
  call void @nam.omp.loop(ptr null, i32 4, i64 0, i64 9, i64 1)
  %old = load i32, ptr %seed
  %new = mul i32 %old, 3
  store i32 %new, ptr %seed
  call void @nam.omp.end_loop()
  call void @nam.omp.loop(ptr null, i32 4, i64 0, i64 9, i64 1)
  store i32 2, ptr %temporary
  %own = load i32, ptr %temporary
  call void @nam.omp.end_loop()
  ret void
}
