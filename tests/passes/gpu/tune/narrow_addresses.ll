; Addresses that differ by a constant share one 32-bit index, however they are spelled.

;--- fires
; RUN: nam-opt --passes=narrow_addresses --target=gpu --short-slots %s | FileCheck %s
; CHECK: [[ROOT:%.*]] = getelementptr [4 x i8], ptr %p, i32
; CHECK: store float 0.0{{.*}}, ptr [[ROOT]]
; CHECK: [[NEXT:%.*]] = getelementptr i8, ptr [[ROOT]], i64 12
; CHECK: store float 1.0{{.*}}, ptr [[NEXT]]
@nam.arguments = external constant [32 x i8], align 16

define void @nam.entry() !nam !0 {
  %p = load ptr, ptr @nam.arguments
  %x = call i32 @__nam_cell_id(i32 0)
  %wide = zext i32 %x to i64
  %first = getelementptr inbounds float, ptr %p, i64 %wide
  store float 0.0, ptr %first
  %later = add nsw i32 %x, 3
  %signed = sext i32 %later to i64
  %second = getelementptr inbounds float, ptr %p, i64 %signed
  store float 1.0, ptr %second
  ret void
}

declare i32 @__nam_cell_id(i32)

!0 = !{!{!"slot", !"extent=NAM_EXTENT_SLICE", !"element_size=4"}}

;--- holds_back
; In the general variant, and from a pointer that is no slot's.
; RUN: nam-opt --passes=narrow_addresses --target=gpu %S/fires | FileCheck %s
; RUN: sed 's/ptr, ptr @nam.arguments/ptr, ptr null/' %S/fires | nam-opt --passes=narrow_addresses --target=gpu --short-slots - | FileCheck %s
; CHECK: %second = getelementptr inbounds float, ptr %p, i64 %signed
; CHECK: store float 1.0{{.*}}, ptr %second
