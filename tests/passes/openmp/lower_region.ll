; Each form shares the loop in its own way, and a reduction crosses the grid only in a loop form.

;--- loop
; RUN: nam-opt --passes=share_team_variables,lower_region --form=cells %s | FileCheck %s --check-prefix=CELLS
; RUN: nam-opt --passes=share_team_variables,lower_region --form=blocks %s | FileCheck %s --check-prefix=BLOCKS
; RUN: nam-opt --passes=share_team_variables,lower_region --form=teams %s | FileCheck %s --check-prefix=TEAMS
; CELLS: [[ITERATION:%[0-9]+]] = call i64 @nam.omp.iteration()
; CELLS-NEXT: call void @__nam_omp_share_cell(ptr %share, i32 4, i64 0, i64 %n, i64 [[ITERATION]])
; BLOCKS: call void @__nam_omp_begin_serial
; BLOCKS-NEXT: call void @__nam_omp_share_grid(ptr %share, i32 4, i64 0, i64 %n, i64 1)
; TEAMS: call void @nam.omp.spmd()
; TEAMS: call i32 @__nam_omp_begin_team
; TEAMS: call void @__nam_omp_share(ptr %share, i32 4, i64 0, i64 %n, i64 1)
; TEAMS-NOT: call void @__nam_omp_barrier
; TEAMS: call void @nam.omp.end_spmd()
declare void @nam.omp.fork(ptr, i32)
declare void @nam.omp.end_fork(ptr)
declare void @nam.omp.loop(ptr, i32, i64, i64, i64)
declare void @nam.omp.end_loop()
declare void @__nam_omp_barrier()

define void @__nam_entry_0(ptr %share, i64 %n) {
  call void @nam.omp.fork(ptr null, i32 0)
  call void @nam.omp.loop(ptr %share, i32 4, i64 0, i64 %n, i64 1)
  call void @nam.omp.end_loop()
  call void @__nam_omp_barrier()
  call void @nam.omp.end_fork(ptr null)
  ret void
}

;--- reduction
; RUN: nam-opt --passes=share_team_variables,lower_region --form=cells %s | FileCheck %s --check-prefix=GRID
; RUN: nam-opt --passes=share_team_variables,lower_region --form=teams %s | FileCheck %s --check-prefix=TEAM
; GRID: @nam.tile.variable.{{.*}}.records = external global [2048 x i8]
; GRID: call void @__nam_omp_share_grid
; GRID: call i32 @__nam_omp_reduce_grid(ptr @nam.tile.variable.{{.*}}.records, i64 8,
; TEAM: call i32 @__nam_omp_reduce_team(ptr @nam.tile.variable.{{.*}}.records, i64 8,
declare void @nam.omp.fork(ptr, i32)
declare void @nam.omp.end_fork(ptr)
declare void @nam.omp.loop(ptr, i32, i64, i64, i64)
declare void @nam.omp.end_loop()
declare void @nam.omp.item(ptr, i64)
declare i32 @nam.omp.reduce(i32, ptr, ptr)
declare void @nam.omp.end_reduce()
declare void @combine(ptr, ptr)

define void @__nam_entry_0(ptr %share, i64 %n) {
  %sum = alloca i32
  call void @nam.omp.fork(ptr null, i32 0)
  call void @nam.omp.loop(ptr %share, i32 4, i64 0, i64 %n, i64 1)
  call void @nam.omp.end_loop()
  call void @nam.omp.item(ptr %sum, i64 4)
  call i32 @nam.omp.reduce(i32 1, ptr @combine, ptr null)
  call void @nam.omp.end_reduce()
  call void @nam.omp.end_fork(ptr null)
  ret void
}

;--- precondition
; Only a form of cells may leave the test to the launch.
; RUN: nam-opt --passes=share_team_variables,lower_region --form=cells %s | FileCheck %s --check-prefix=CELLS
; RUN: nam-opt --passes=share_team_variables,lower_region --form=blocks %s | FileCheck %s --check-prefix=BLOCKS
; CELLS: br i1 true, label %run
; BLOCKS: br i1 %any, label %run
declare void @nam.omp.fork(ptr, i32)
declare void @nam.omp.end_fork(ptr)
declare void @nam.omp.loop(ptr, i32, i64, i64, i64)
declare void @nam.omp.end_loop()

define void @__nam_entry_0(ptr %share, i64 %n) {
  call void @nam.omp.fork(ptr null, i32 0)
  %any = icmp sgt i64 %n, 0
  br i1 %any, label %run, label %done
run:
  call void @nam.omp.loop(ptr %share, i32 4, i64 0, i64 %n, i64 1)
  call void @nam.omp.end_loop()
  br label %done
done:
  call void @nam.omp.end_fork(ptr null)
  ret void
}
