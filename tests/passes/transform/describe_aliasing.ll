; LLVM learns that a written argument overlaps no other, and so reads `in` only once.

;--- fires
; RUN: nam-opt --passes=describe_aliasing,optimize %s | FileCheck %s
; CHECK: load i32, ptr %in
; CHECK-NOT: load i32
@nam.arguments = external constant [32 x i8], align 16

define void @nam.entry() !nam !0 {
  %in = load ptr, ptr @nam.arguments
  %out = load ptr, ptr getelementptr (i8, ptr @nam.arguments, i64 16)
  %a = load i32, ptr %in
  %more = add i32 %a, 1
  store i32 %more, ptr %out
  %b = load i32, ptr %in
  call void @use(i32 %b)
  ret void
}

declare void @use(i32)

!0 = !{!{!"slot", !"extent=NAM_EXTENT_SLICE", !"element_size=4"},
       !{!"slot", !"offset=16", !"extent=NAM_EXTENT_SLICE", !"element_size=4"}}

;--- holds_back_where_borrows_may_overlap
; One vector may be passed as two cell arguments of the same size, and as two atomic ones.
; RUN: sed 's/EXTENT_SLICE/EXTENT_CELLS/' %S/fires | nam-opt --passes=describe_aliasing,optimize - | FileCheck %s
; RUN: sed 's/size=4"/&, !"is_atomic"/' %S/fires | nam-opt --passes=describe_aliasing,optimize - | FileCheck %s
; CHECK-COUNT-2: load i32, ptr %in
