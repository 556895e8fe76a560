; invariant.load marks memory that nothing writes, and nontemporal memory that cells do not share.

;--- flags
; RUN: nam-opt --passes=classify_accesses %s | FileCheck %s
@nam.arguments = external constant [128 x i8], align 16

define void @nam.entry() !nam !0 {
; CHECK: %in = load {{.*}} !invariant.load {{.*}} !nontemporal
  %in = load ptr, ptr @nam.arguments
  %own = load ptr, ptr getelementptr (i8, ptr @nam.arguments, i64 8)
  %shared = load ptr, ptr getelementptr (i8, ptr @nam.arguments, i64 16)
; CHECK: %a = load i32, ptr %in, align 4, !invariant.load {{.*}} !nontemporal
  %a = load i32, ptr %in
; CHECK: %b = load i32, ptr %own, align 4, !nontemporal
  %b = load i32, ptr %own
; CHECK: %c = load i32, ptr %shared, align 4{{$}}
  %c = load i32, ptr %shared
; CHECK: %d = load atomic i32, ptr %in monotonic, align 4{{$}}
  %d = load atomic i32, ptr %in monotonic, align 4
; The source's own hint says nothing about other cells.
; CHECK: store i32 %a, ptr %shared, align 4{{$}}
  store i32 %a, ptr %shared, !nontemporal !{i32 1}
  ret void
}

!0 = !{!{!"slot", !"extent=NAM_EXTENT_SLICE", !"effects=NAM_SLOT_READ"},
       !{!"slot", !"offset=8", !"extent=NAM_EXTENT_CELLS", !"effects=NAM_SLOT_WRITTEN"},
       !{!"slot", !"offset=16", !"extent=NAM_EXTENT_SLICE", !"effects=NAM_SLOT_WRITTEN"}}
