; Each target gives the placeholders its own meaning.

;--- gpu
; RUN: nam-opt --passes=build_entry --target=gpu %s | FileCheck %s
; CHECK-LABEL: define void @nam.entry
; CHECK: [[SPACE:%.*]] = alloca [15 x i64]
; CHECK: call i32 @__nam_locate(ptr [[SPACE]], i32 0)
; CHECK: [[OUT:%.*]] = call ptr @__nam_own_element(ptr [[SPACE]], ptr %base, i64 4)
; CHECK: %x = load i64, ptr [[SPACE]]
; CHECK: %narrow = trunc i64 %x to i32
; CHECK: store i32 %narrow, ptr [[OUT]]
;
; RUN: nam-opt --passes=build_entry --target=baseline %s | FileCheck %s --check-prefix=CPU
; CPU: call i64 @nam.cell_index()
; CPU: [[OUT:%.*]] = getelementptr i8, ptr %base,
; CPU: store i32 %narrow, ptr [[OUT]]
;
; RUN: nam-opt --passes=build_entry --target=cell %s | FileCheck %s --check-prefix=CELL
; CELL: call i32 @nam.read_port(i32 0)
; CELL: store i32 %narrow, ptr %base
@nam.arguments = external constant [8 x i8], align 16

define void @nam.entry() !nam !0 {
  %s = call ptr @__nam_space()
  %base = load ptr, ptr @nam.arguments
  %out = call ptr @__nam_cell(ptr %base, i64 0)
  %x = load i64, ptr %s
  %same = call i64 @__nam_uniform(i64 %x)
  %narrow = trunc i64 %same to i32
  store i32 %narrow, ptr %out
  ret void
}

declare ptr @__nam_space()
declare ptr @__nam_cell(ptr, i64)
declare i64 @__nam_uniform(i64)

!0 = !{!{!"signature", !"argument_bytes=8"}, !{!"slot", !"element_size=4", !"element_align=4"}}

;--- collective
; Cells outside the domain run too, on scratch memory that has room for both elements.
; RUN: nam-opt --passes=build_entry --target=gpu %s | FileCheck %s
; CHECK: call i32 @__nam_locate(ptr {{%.*}}, i32 1)
; CHECK: call ptr @__nam_element_or_scratch(ptr {{%.*}}, ptr null, i64 20, i64 0, i64 48)
; CHECK: call ptr @__nam_element_or_scratch(ptr {{%.*}}, ptr null, i64 2, i64 32, i64 48)
; CHECK: !"scratch_bytes=48"
define void @nam.entry() !nam !0 {
  %a = call ptr @__nam_cell(ptr null, i64 0)
  %b = call ptr @__nam_cell(ptr null, i64 1)
  ret void
}

declare ptr @__nam_cell(ptr, i64)

!0 = !{!{!"slot", !"element_size=20"}, !{!"slot", !"offset=8", !"element_size=2"},
       !{!"kernel", !"flags=NAM_IS_COLLECTIVE"}}
