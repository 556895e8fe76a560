; After inlining, the locals that now prove safe are promoted, and all markers go.

;--- after_inlining
; %pointee is safe only once %holder, which held its address, has been promoted.
; RUN: nam-opt --passes=unmark_escapes %s | FileCheck %s --implicit-check-not=alloca --implicit-check-not='call void'
; CHECK: %overrun = alloca
; CHECK: store i32 7, ptr %past_end
define void @nam.entry() {
  %pointee = alloca i32
  %holder = alloca ptr
  %overrun = alloca [4 x i32]
  call void @nam.escape(ptr %pointee)
  call void @nam.escape(ptr %holder)
  call void @nam.escape(ptr %overrun)
  store ptr %pointee, ptr %holder
  %p = load ptr, ptr %holder
  store i32 7, ptr %p
  %value = load i32, ptr %pointee
  %past_end = getelementptr i32, ptr %overrun, i64 4
  store i32 %value, ptr %past_end
  ret void
}

declare void @nam.escape(ptr)
