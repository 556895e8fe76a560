; A program that a driver would make huge by inlining is merged, as recursive functions are.
; The RUN lines repeat each line that is marked.

;--- fires
; 100 * 100 * 100 instructions.
; RUN: awk '{ for (n = /repeat$/ ? 100 : 1; n--;) print }' %s | nam-opt --passes=merge_large_functions - | FileCheck %s
; CHECK-NOT: @inner
; CHECK: define internal void @leaf
; CHECK-NOT: @inner
; CHECK: define internal void @nam.merged
; CHECK-NOT: @inner
; CHECK: call void @leaf
; CHECK-NOT: @inner
define internal void @leaf() {
  store volatile i32 0, ptr null ; repeat
  ret void
}

define internal void @inner() {
  call void @leaf() ; repeat
  ret void
}

define void @nam.entry() {
  call void @inner() ; repeat
  ret void
}

;--- holds_back
; 50 * 50 * 50 instructions.
; RUN: awk '{ for (n = /repeat$/ ? 50 : 1; n--;) print }' %S/fires | nam-opt --passes=merge_large_functions - | FileCheck %s
; CHECK: call void @inner
; CHECK-NOT: nam.merged
