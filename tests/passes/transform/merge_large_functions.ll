; A program that a driver would make huge by inlining is merged, as recursive functions are, but with no stack.
; The RUN lines repeat each line that is marked.

;--- fires
; 40 * 40 * 40 instructions. `small` is not worth a jump.
; RUN: awk '{ for (n = /repeat$/ ? 40 : 1; n--;) print }' %s | nam-opt --passes=merge_large_functions - | FileCheck %s --implicit-check-not=@inner --implicit-check-not=stack
; CHECK: @nam.frame.0.0.i32 = internal global
; CHECK: define void @nam.entry
; CHECK: call void @small
; CHECK: store i32 {{%.*}}, ptr @nam.frame.0.0.i32
; CHECK: store i32 {{[0-9]+}}, ptr @nam.return.1
; CHECK: load i32, ptr @nam.frame.0.0.i32
define internal void @small() {
  store volatile i32 0, ptr null
  ret void
}

define internal void @leaf() {
  store volatile i32 0, ptr null ; repeat
  ret void
}

define internal void @inner() {
  call void @leaf() ; repeat
  ret void
}

define void @nam.entry() {
  call void @small()
  call void @small()
  %kept = load volatile i32, ptr null
  call void @inner() ; repeat
  store volatile i32 %kept, ptr null
  ret void
}

;--- holds_back
; 20 * 20 * 20 instructions.
; RUN: awk '{ for (n = /repeat$/ ? 20 : 1; n--;) print }' %S/fires | nam-opt --passes=merge_large_functions - | FileCheck %s
; CHECK: call void @inner
; CHECK-NOT: nam.return

;--- holds_back_from_arithmetic
; The same size, but nearly all of it is the library's arithmetic.
; RUN: awk '{ for (n = /repeat$/ ? 40 : 1; n--;) print }' %S/fires | sed 's/void @leaf() {/float @leaf() "nam.library" { store volatile i32 0, ptr null ret float 0.0 rest:/; s/call void @leaf/call float @leaf/; /^define internal float/,/^}/s/ret void/ret float 0.0/' | nam-opt --passes=merge_large_functions - | FileCheck %s
; CHECK: call void @inner
; CHECK-NOT: nam.return

;--- fires_on_loops
; 25 * 25 loops, though they are only a few thousand instructions.
; RUN: sed 's/^  store volatile i32 0, ptr null ; repeat/  br label %loop loop: %more = load volatile i1, ptr null br i1 %more, label %loop, label %done done:/' %S/fires | awk '{ for (n = /repeat$/ ? 25 : 1; n--;) print }' | nam-opt --passes=merge_large_functions - | FileCheck %s
; CHECK: nam.return
