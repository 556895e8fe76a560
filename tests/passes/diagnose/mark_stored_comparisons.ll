; Comparing a pointer from a vector with a constant's address is a deferred error, unless the nam stores that address.

;--- fires
; RUN: nam-opt --passes=mark_stored_comparisons %s | FileCheck %s
; CHECK: %is_null = icmp
; CHECK-NEXT: call void @nam.error(i32 0)
; CHECK-NEXT: %is_nil = icmp
@nam.arguments = external constant [8 x i8]
@nil = internal constant i64 0

define void @nam.entry() !nam !0 {
  %node = load ptr, ptr @nam.arguments
  %next = load ptr, ptr %node
  %is_null = icmp eq ptr %next, null
  %is_nil = icmp eq ptr %next, @nil
  ret void
}

!0 = !{!{!"slot", !"element_size=8", !"holds_pointers"}}

;--- holds_back
; RUN: sed 's/ret void/store ptr @nil, ptr %node\nret void/' %S/fires | nam-opt --passes=mark_stored_comparisons - | FileCheck %s
; CHECK-NOT: nam.error
; CHECK: %is_nil
