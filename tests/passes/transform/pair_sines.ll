; The sine and the cosine of one angle become one call.

;--- fires
; RUN: nam-opt --passes=link_library,pair_sines %s | FileCheck %s
; CHECK-LABEL: define void @nam.entry
; CHECK: call void @sincosf(float %a, ptr [[SINE:%.*]], ptr [[COSINE:%.*]])
; CHECK: [[S:%.*]] = load float, ptr [[SINE]]
; CHECK: [[C:%.*]] = load float, ptr [[COSINE]]
; CHECK-NOT: call
; CHECK: fsub float [[C]], [[S]]
define void @nam.entry() {
  %p = load volatile ptr, ptr null
  %x = load float, ptr %p
  %a = fmul float %x, 3.0
  %c = call float @cosf(float %a)
  %y = load float, ptr %p
  %b = fmul float %y, 3.0
  %t = call float @sinf(float %b)
  %d = fsub float %c, %t
  store float %d, ptr null
  ret void
}

declare float @sinf(float)
declare float @cosf(float)

;--- holds_back
; If the angles differ, and if a store may have changed the second.
; RUN: sed 's/%y, 3.0/%y, 2.0/' %S/fires | nam-opt --passes=link_library,pair_sines - | FileCheck %s
; RUN: sed 's/^  %y = /  store i8 0, ptr null &/' %S/fires | nam-opt --passes=link_library,pair_sines - | FileCheck %s
; CHECK-LABEL: define void @nam.entry
; CHECK: call float @cosf
; CHECK: call float @sinf
