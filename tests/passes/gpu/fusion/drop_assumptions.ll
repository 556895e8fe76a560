; An assumption alone does not make a nam use its position.

;--- position
; RUN: nam-opt --passes=drop_assumptions %s | FileCheck %s
; CHECK: define void @nam.entry
; CHECK-NEXT: ret void
define void @nam.entry() {
  %x = call i32 @nam.read_port(i32 0) memory(none) nounwind willreturn
  %inside = icmp ult i32 %x, 100
  call void @llvm.assume(i1 %inside)
  ret void
}

declare i32 @nam.read_port(i32)
