; A root keeps its guard only if that was merged with another.

;--- fires
; RUN: nam-opt --passes=expose_guards,merge_guards,restore_lone_roots --target=gpu %s | FileCheck %s
; CHECK-LABEL: define float @nam.entry
; CHECK-NEXT: [[FIRST:%.*]] = call float @__nam_rootf(float %x, i32 0)
; CHECK-NEXT: br i1 true,
; CHECK-NOT: call
; CHECK: [[SECOND:%.*]] = call float @__nam_rootf(float [[FIRST]], i32 0)
; CHECK-NOT: call
; CHECK: ret float [[SECOND]]
define float @nam.entry(float %x) {
  %first = call float @__nam_rootf(float %x, i32 0)
  %second = call float @__nam_rootf(float %first, i32 0)
  ret float %second
}

declare float @__nam_rootf(float, i32)

;--- holds_back
; RUN: nam-opt --passes=expose_guards,merge_guards,restore_lone_roots --target=gpu %s | FileCheck %s
; CHECK-LABEL: define float @nam.entry
; CHECK: call float @__nam_quick_rootf(float %x)
; CHECK: call float @__nam_quick_rootf(float %y)
define float @nam.entry(float %x, float %y) {
  %first = call float @__nam_rootf(float %x, i32 0)
  %second = call float @__nam_rootf(float %y, i32 0)
  %sum = fadd float %first, %second
  ret float %sum
}

declare float @__nam_rootf(float, i32)
