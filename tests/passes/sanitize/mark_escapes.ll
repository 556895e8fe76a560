; An object that may be accessed out of bounds is marked, so that the access lasts until it is checked.

;--- locals
; sroa would delete the store past the end of %overrun.
; RUN: nam-opt --passes=mark_escapes %s | FileCheck %s --implicit-check-not=%safe
; CHECK: %overrun = alloca
; CHECK-NEXT: call void @nam.escape(ptr %overrun)
; CHECK: %indexed = alloca
; CHECK-NEXT: call void @nam.escape(ptr %indexed)
; CHECK: store i32 2, ptr %past_end
; CHECK: store i32 3, ptr %anywhere
define void @nam.entry() {
  ret void
}

define internal void @f(i64 %i) {
  %safe = alloca [4 x i32]
  %overrun = alloca [4 x i32]
  %indexed = alloca [4 x i32]
  %last = getelementptr i32, ptr %safe, i64 3
  store i32 1, ptr %last
  %past_end = getelementptr i32, ptr %overrun, i64 4
  store i32 2, ptr %past_end
  %anywhere = getelementptr i32, ptr %indexed, i64 %i
  store i32 3, ptr %anywhere
  ret void
}

;--- globals
; The device library's own tables are not checked.
; RUN: nam-opt --passes=mark_escapes %s | FileCheck %s
; CHECK: @of_program = internal externally_initialized constant
; CHECK: @of_library = internal constant
@of_program = internal constant i32 1
@of_library = internal constant i32 2

define void @nam.entry() {
  %a = load i32, ptr @of_program
  ret void
}

define internal void @library_function() "nam.library" {
  %b = load i32, ptr @of_library
  ret void
}
