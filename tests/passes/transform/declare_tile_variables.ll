; Variables that are marked NAM_TILE move to tile memory.

;--- local_and_static
; RUN: nam-opt --passes=declare_tile_variables %s | FileCheck %s
; CHECK: @nam.tile.variable.0.row = external global [64 x float], align 16
; CHECK: @nam.tile.variable.1.total = external global i32
; CHECK: store float 1.0{{.*}}, ptr @nam.tile.variable.0.row
; CHECK: store i32 2, ptr @nam.tile.variable.1.total
@mark = private constant [9 x i8] c"nam_tile\00"
@total = internal global i32 0
@llvm.global.annotations = appending global [1 x {ptr, ptr}] [{ptr, ptr} {ptr @total, ptr @mark}]

define void @f() {
  %row = alloca [64 x float], align 16
  call void @llvm.var.annotation.p0.p0(ptr %row, ptr @mark, ptr null, i32 0, ptr null)
  br label %body
body:
  store float 1.0, ptr %row
  store i32 2, ptr @total
  ret void
}

;--- misplaced
; Tile memory has a fixed size, and no initialiser.
; RUN: sed 's/x float\], align/x float], i32 3, align/; s/global i32 0/global i32 7/' %S/local_and_static | nam-opt --passes=declare_tile_variables - | FileCheck %s
; CHECK: call void @nam.misplaced_tile()
; CHECK: store float 1.0{{.*}}, ptr %row
; CHECK: store i32 2, ptr @nam.misplaced_tile.static
