; Per-cell elements come in through ports, and those that are written go out through others.

;--- by_value
; RUN: nam-opt --passes=pass_elements_by_value,tidy_lowered --target=cell %s | FileCheck %s
; CHECK-DAG: call i32 @nam.read_port(i32 5)
; CHECK: [[TWICE:%.*]] = shl i32 {{%.*}}, 1
; CHECK-NEXT: call void @nam.write_port(i32 7, i32 [[TWICE]])
; CHECK-NEXT: ret void
@nam.arguments = external constant [128 x i8], align 16

define void @nam.entry() !nam !0 {
  %in = load ptr, ptr @nam.arguments
  %out = load ptr, ptr getelementptr (i8, ptr @nam.arguments, i64 8)
  %field = getelementptr i8, ptr %in, i64 4
  %x = load i32, ptr %field
  %twice = shl i32 %x, 1
  store i32 %twice, ptr %out
  ret void
}

!0 = !{!{!"slot", !"element_size=8"}, !{!"slot", !"offset=8", !"element_size=4"}}

;--- abandoned
; An access beyond the element, a volatile one, and a pointer that is stored.
; RUN: sed 's/%in, i64 4/%in, i64 8/' %S/by_value | nam-opt --passes=pass_elements_by_value --target=cell - | FileCheck %s
; RUN: sed 's/load i32/load volatile i32/' %S/by_value | nam-opt --passes=pass_elements_by_value --target=cell - | FileCheck %s
; RUN: sed '/^  ret/i store ptr %in, ptr null' %S/by_value | nam-opt --passes=pass_elements_by_value --target=cell - | FileCheck %s
; CHECK: abandoned by pass_elements_by_value
