; A cell function has only its ports, its arguments, the domain's size and the traits.

;--- accepted
; RUN: nam-opt --passes=check_cell_function --target=cell %s | FileCheck %s
; CHECK: define void @nam.entry
@nam.arguments = external constant [128 x i8], align 16

define void @nam.entry() !nam !0 {
  %x = call i32 @nam.read_port(i32 0)
  %size = call i32 @__nam_domain_size(i32 0)
  %argument = load i32, ptr @nam.arguments
  ret void
}

declare i32 @nam.read_port(i32)
declare i32 @__nam_domain_size(i32)

!0 = !{!{!"kernel", !"flags=0"}}

;--- abandoned
; It needs its tile, may fail, or has an object in the stack buffer.
; RUN: sed 's/__nam_domain_size/__nam_tile_size/' %S/accepted | nam-opt --passes=check_cell_function --target=cell - | FileCheck %s
; RUN: sed 's/flags=0/flags=NAM_MAY_FAULT/' %S/accepted | nam-opt --passes=check_cell_function --target=cell - | FileCheck %s
; RUN: sed '/^define/a alloca [2000 x i32]' %S/accepted | nam-opt --passes=place_objects,check_cell_function --target=cell - | FileCheck %s
; CHECK: abandoned by check_cell_function
