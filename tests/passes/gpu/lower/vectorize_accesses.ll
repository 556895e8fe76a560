; Neighbouring accesses become one vector of words.

;--- fires
; RUN: nam-opt --passes=vectorize_accesses %s | FileCheck %s
; CHECK: load <2 x i32>, ptr %p, align 8, !invariant.load
; CHECK-NOT: load
; CHECK: fadd float
define float @f(ptr %p) {
  %q = getelementptr inbounds i8, ptr %p, i64 4
  %a = load float, ptr %p, align 8, !invariant.load !{}
  %b = load float, ptr %q, align 4, !invariant.load !{}
  %sum = fadd float %a, %b
  ret float %sum
}

define void @nam.entry() {
  ret void
}

;--- holds_back
; If the pair is not aligned, and if there is a gap.
; RUN: sed 's/align 8/align 4/' %S/fires | nam-opt --passes=vectorize_accesses - | FileCheck %s
; RUN: sed 's/i64 4/i64 12/' %S/fires | nam-opt --passes=vectorize_accesses - | FileCheck %s
; CHECK-COUNT-2: load float
