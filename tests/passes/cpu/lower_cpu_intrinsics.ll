; On a CPU a cell's position comes from its row, a subgroup is one cell, and arithmetic is exact.

;--- position
; Only x depends on the cell's index in its row. nam_row.cell is at 80, and nam_row.tile at 104.
; RUN: nam-opt --passes=lower_cpu_intrinsics,tidy_variant --target=baseline %s | FileCheck %s
; CHECK: [[INDEX:%.*]] = call i64 @nam.cell_index()
; CHECK: [[FIRST:%.*]] = call i64 @nam.row_number(i32 80)
; CHECK: add i64 [[FIRST]], [[INDEX]]
; CHECK: store volatile
; CHECK-NEXT: call i64 @nam.row_number(i32 112)
define void @nam.entry() {
  %x = call i32 @__nam_cell_id(i32 0)
  store volatile i32 %x, ptr null
  %y = call i32 @__nam_group_id(i32 1)
  store volatile i32 %y, ptr null
  ret void
}

declare i32 @__nam_cell_id(i32)
declare i32 @__nam_group_id(i32)

;--- subgroups_and_arithmetic
; RUN: nam-opt --passes=lower_cpu_intrinsics --target=baseline %s | FileCheck %s
; CHECK: define float @f
; CHECK-NEXT: %sum = add i32 %n, 1
; CHECK-NEXT: [[FUSED:%.*]] = call float @llvm.fma.f32(float %x, float %x, float %x)
; CHECK-NEXT: call float @__nam_cpu_sinf(float [[FUSED]])
; CHECK: define internal {{.*}} @__nam_cpu_sinf
define float @f(i32 %n, float %x) {
  call void @__nam_subgroup_sync()
  %same = call i32 @__nam_subgroup_shuffle(i32 %n, i32 0)
  %size = call i32 @__nam_subgroup_size()
  %sum = add i32 %same, %size
  %fused = call float @llvm.fmuladd.f32(float %x, float %x, float %x)
  %sine = call float @__nam_native_sinf(float %fused)
  ret float %sine
}

define void @nam.entry() {
  ret void
}

declare void @__nam_subgroup_sync()
declare i32 @__nam_subgroup_shuffle(i32, i32)
declare i32 @__nam_subgroup_size()
declare float @__nam_native_sinf(float)
