; What only the host has must not reach the linker as an undefined symbol.

;--- traps
; RUN: nam-opt --passes=drop_host_only_code %s | FileCheck %s --implicit-check-not=@stderr --implicit-check-not=@fflush
; CHECK: call void @__nam_sync()
; CHECK: load ptr, ptr @nam.arguments
; CHECK: call void @llvm.trap()
@nam.arguments = external constant [128 x i8], align 16
@stderr = external global ptr

define void @nam.entry() {
  call void @__nam_sync()
  %argument = load ptr, ptr @nam.arguments
  %file = load ptr, ptr @stderr
  %status = call i32 @fflush(ptr %file)
  ret void
}

declare void @__nam_sync()

declare i32 @fflush(ptr)
