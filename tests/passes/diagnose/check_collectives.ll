; All cells of a tile must reach a barrier together. The first two cases differ in which field they test: x or size_x.

;--- divergent
; RUN: not nam-opt --passes=check_collectives %s 2>&1 | FileCheck %s
; CHECK: error[E0009]: only some cells of a tile may reach nam_sync here
; CHECK: note: this condition differs between the cells of a tile
define void @nam.entry() !nam !0 {
  %s = call ptr @__nam_space()
  %x = load i64, ptr %s
  %is_small = icmp ult i64 %x, 8
  br i1 %is_small, label %then, label %end
then:
  call void @__nam_sync()
  br label %end
end:
  ret void
}

declare ptr @__nam_space()
declare void @__nam_sync()

!0 = !{!{!"kernel", !"flags=NAM_IS_COLLECTIVE"}}

;--- uniform
; RUN: nam-opt --passes=check_collectives %s 2>&1 | FileCheck %s --implicit-check-not=error
; CHECK: call void @__nam_sync()
define void @nam.entry() !nam !0 {
  %s = call ptr @__nam_space()
  %field = getelementptr i8, ptr %s, i64 72
  %size_x = load i64, ptr %field
  %is_small = icmp ult i64 %size_x, 8
  br i1 %is_small, label %then, label %end
then:
  call void @__nam_sync()
  br label %end
end:
  ret void
}

declare ptr @__nam_space()
declare void @__nam_sync()

!0 = !{!{!"kernel", !"flags=NAM_IS_COLLECTIVE"}}

;--- in_a_callee
; RUN: not nam-opt --passes=check_collectives %s 2>&1 | FileCheck %s
; CHECK: error[E0009]: only some cells of a tile may reach `helper`, which has a collective, here
define void @nam.entry() !nam !0 {
  %s = call ptr @__nam_space()
  %x = load i64, ptr %s
  %is_small = icmp ult i64 %x, 8
  br i1 %is_small, label %then, label %end
then:
  call void @helper()
  br label %end
end:
  ret void
}

define internal void @helper() {
  call void @__nam_sync()
  ret void
}

declare ptr @__nam_space()
declare void @__nam_sync()

!0 = !{!{!"kernel", !"flags=NAM_IS_COLLECTIVE"}}
