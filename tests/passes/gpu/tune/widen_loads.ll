; A cell that reads a run of its own row loads the aligned chunks that hold it.

;--- fires
; RUN: nam-opt --passes=widen_loads --target=gpu --short-slots --align=16 %s | FileCheck %s
; CHECK-COUNT-2: load <4 x i32>, ptr {{%.*}}, align 16
; CHECK: select i1
; CHECK-NOT: store float %d
@nam.arguments = external constant [32 x i8], align 16

define void @nam.entry() !nam !0 {
  %p = load ptr, ptr @nam.arguments
  %x = call i32 @__nam_cell_id(i32 0)
  %start = mul i32 %x, 1001
  %row = getelementptr inbounds float, ptr %p, i32 %start
  %at1 = getelementptr inbounds float, ptr %row, i32 1
  %at2 = getelementptr inbounds float, ptr %row, i32 2
  %at3 = getelementptr inbounds float, ptr %row, i32 3
  %a = load float, ptr %row, !invariant.load !1
  %b = load float, ptr %at1, !invariant.load !1
  %c = load float, ptr %at2, !invariant.load !1
  %d = load float, ptr %at3, !invariant.load !1
  store float %d, ptr null
  ret void
}

declare i32 @__nam_cell_id(i32)

!0 = !{!{!"slot", !"extent=NAM_EXTENT_SLICE", !"element_size=4", !"element_align=4"}}
!1 = !{}

;--- holds_back
; From memory that is written, and where neighbouring cells already read neighbouring words.
; RUN: sed 's/, !invariant.load !1//' %S/fires | nam-opt --passes=widen_loads --target=gpu --short-slots --align=16 - | FileCheck %s
; RUN: sed 's/mul i32 %x/add i32 %x/' %S/fires | nam-opt --passes=widen_loads --target=gpu --short-slots --align=16 - | FileCheck %s
; CHECK-NOT: load <
; CHECK: store float %d
