; Calls are inlined where that pays, and where it is needed.

;--- fires
; RUN: nam-opt --passes=inline_calls %s | FileCheck %s
; CHECK-NOT: @helper
; CHECK-COUNT-2: call void @work()
; CHECK-NOT: @helper
define void @nam.entry() {
  call void @helper(ptr null)
  call void @helper(ptr null)
  ret void
}

define internal void @helper(ptr noalias %p) {
  store i32 1, ptr %p
  call void @work()
  ret void
}

declare void @work()
declare void @__nam_sync()

;--- holds_back_if_asked
; RUN: sed 's/%p) {/%p) noinline {/' %S/fires | nam-opt --passes=inline_calls - | FileCheck %s
; CHECK-COUNT-2: call void @helper

;--- holds_back_from_recursion
; RUN: sed 's/  call void @work()/call void @helper(ptr %p)/' %S/fires | nam-opt --passes=inline_calls - | FileCheck %s
; CHECK-COUNT-3: call void @helper

;--- holds_back_in_a_large_program
; RUN: awk '{ for (n = /^  store/ ? 7000 : 1; n; n--) print }' %S/fires | nam-opt --passes=inline_calls - | FileCheck %s
; CHECK-COUNT-2: call void @helper

;--- fires_on_a_barrier
; Even against noinline. And `restrict` must not let LLVM move the store across the barrier.
; RUN: sed 's/%p) {/%p) noinline {/; s/call void @work/call void @__nam_sync/' %S/fires | nam-opt --passes=inline_calls - | FileCheck %s --implicit-check-not={@helper,noalias}
; CHECK-COUNT-2: call void @__nam_sync()

;--- byval
; A struct that is passed from a stored pointer is still copied in aligned pieces.
; RUN: nam-opt --passes=inline_calls,optimize,expand_memory_intrinsics - <%s | FileCheck %s --implicit-check-not='load i8'
; CHECK-COUNT-3: load i64
define void @nam.entry() {
  %p = load volatile ptr, ptr null
  call void @helper(ptr byval([3 x i64]) align 8 %p)
  ret void
}

define internal void @helper(ptr byval([3 x i64]) align 8 %copy) {
  call void @work(ptr %copy)
  ret void
}

declare void @work(ptr)
