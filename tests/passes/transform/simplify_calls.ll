; A function copies its byval arguments itself, and loses what LLVM has inferred of it.

;--- byval
; RUN: nam-opt --passes=simplify_calls - <%s | FileCheck %s --implicit-check-not={byval,noundef,norecurse,tail}
; CHECK: call i64 @helper(ptr null)
; CHECK: define internal i64 @helper(ptr %p)
; CHECK: call void @llvm.memcpy.p0.p0.i64(ptr align 16 %p.copy, ptr align 8 %p, i64 24
; CHECK: load i64, ptr %p.copy
define void @nam.entry() {
  %r = tail call noundef i64 @helper(ptr byval([3 x i64]) null)
  ret void
}

define internal noundef i64 @helper(ptr byval([3 x i64]) %p) norecurse {
  %x = load i64, ptr %p
  ret i64 %x
}
