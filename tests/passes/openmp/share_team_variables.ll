; What a parallel region writes of the team's moves to tile memory, or to scratch memory if it is large.

;--- variables
; RUN: nam-opt --passes=share_team_variables --form=teams %s | FileCheck %s
; RUN: nam-opt --passes=share_team_variables --form=blocks %s | FileCheck %s --check-prefix=LOOP
; CHECK: %read = alloca i32
; CHECK: %own = alloca i32
; CHECK: [[LARGE:%[0-9]+]] = getelementptr i8, ptr @nam.omp.scratch
; CHECK: call i32 @__nam_omp_begin_team
; CHECK: store i32 %x, ptr @nam.tile.variable.omp0.written
; CHECK-NEXT: store i32 %x, ptr [[LARGE]]
; CHECK-NEXT: store i32 %x, ptr %own
; LOOP: store i32 %x, ptr %written
declare void @nam.omp.capture(ptr)
declare void @nam.omp.fork(ptr, i32)
declare void @nam.omp.end_fork(ptr)

define void @__nam_entry_0(ptr %unused) {
  %read = alloca i32
  %written = alloca i32
  %large = alloca [10000 x i32]
  %own = alloca i32
  store i32 1, ptr %read
  call void @nam.omp.capture(ptr %read)
  call void @nam.omp.capture(ptr %written)
  call void @nam.omp.capture(ptr %large)
  call void @nam.omp.fork(ptr null, i32 0)
  %x = load i32, ptr %read
  store i32 %x, ptr %written
  store i32 %x, ptr %large
  store i32 %x, ptr %own
  call void @nam.omp.end_fork(ptr null)
  ret void
}
