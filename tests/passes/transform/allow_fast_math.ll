; Under NAM_FAST the user's arithmetic may approximate, and the library's may not.

;--- fires
; RUN: nam-opt --passes=allow_fast_math %s | FileCheck %s
; CHECK-LABEL: define void @nam.entry
; CHECK: fdiv arcp contract afn float
; CHECK: call {{.*}}float @__nam_fast_sinf
; CHECK: call {{.*}}float @no_fast_form
define void @nam.entry() !nam !{!{!"signature", !"is_fast"}} {
  %x = load float, ptr null
  %ratio = fdiv float %x, 3.0
  %sine = call float @sinf(float %ratio)
  %r = call float @no_fast_form(float %sine)
  ret void
}

; CHECK-LABEL: define internal float @no_fast_form
; CHECK: fdiv float
define internal float @no_fast_form(float %x) "nam.library" {
  %r = fdiv float %x, 3.0
  ret float %r
}

define internal float @sinf(float %x) "nam.library" {
  ret float %x
}

;--- holds_back_without_the_mark
; RUN: sed 's/, !"is_fast"//' %S/fires | nam-opt --passes=allow_fast_math - | FileCheck %s
; CHECK-NOT: {{afn|__nam_fast}}
