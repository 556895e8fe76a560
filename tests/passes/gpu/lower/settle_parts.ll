; The form for matrix units goes on only if every part is a value.

;--- values
; RUN: nam-opt --passes=settle_parts %s | FileCheck %s
; CHECK: [[CHOSEN:%.*]] = phi i32 [ %part, %{{.*}} ], [ 0, %{{.*}} ]
; CHECK: call void @__nam_part_store(ptr @nam.tile.0, i32 64, i32 0, i32 [[CHOSEN]], i32 33)
@nam.tile.0 = external global [256 x float], align 16

define void @nam.entry() !nam !0 {
  %own = alloca [256 x float]
  %test = load i1, ptr @nam.tile.0
  %part = call i32 @__nam_part_load(ptr @nam.tile.0, i32 64, i32 1, i32 33)
  %chosen = select i1 %test, i32 %part, i32 0
  call void @__nam_part_store(ptr @nam.tile.0, i32 64, i32 0, i32 %chosen, i32 33)
  ret void
}

declare i32 @__nam_part_load(ptr, i32, i32, i32)
declare void @__nam_part_store(ptr, i32, i32, i32, i32)

!0 = !{}

;--- abandons
; A handle in memory, a number as a handle, a part of another kind, and a load from the cell's own memory.
; RUN: sed '/%chosen =/i store i32 %part, ptr %own' %S/values | nam-opt --passes=settle_parts - | FileCheck %s
; RUN: sed 's/%part, i32 0/%part, i32 7/' %S/values | nam-opt --passes=settle_parts - | FileCheck %s
; RUN: sed 's/i32 1, i32 33/i32 1, i32 2/' %S/values | nam-opt --passes=settle_parts - | FileCheck %s
; RUN: sed 's/load(ptr @nam.tile.0/load(ptr %own/' %S/values | nam-opt --passes=settle_parts - | FileCheck %s
; CHECK: abandoned by settle_parts
