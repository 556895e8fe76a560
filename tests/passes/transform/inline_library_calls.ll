; The library's functions that a pass has called are linked, and inlined if they ask for it.

;--- libcall
; RUN: nam-opt --passes=inline_library_calls - <%s | FileCheck %s --implicit-check-not=@__nam_has_fault
; CHECK-LABEL: define i32 @f
; CHECK: call {{.*}}ptr @__nam_header()
; CHECK: call void @own()
define i32 @f() {
  %failed = call i32 @__nam_has_fault()
  call void @own()
  ret i32 %failed
}

define internal void @own() {
  ret void
}

declare i32 @__nam_has_fault()
