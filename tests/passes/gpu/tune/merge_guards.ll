; Independent branches around rare cases get one branch around them all.

;--- fires
; RUN: nam-opt --passes=merge_guards --target=gpu %s | FileCheck %s
; CHECK: fcmp ogt float %a,
; CHECK-NEXT: fcmp ogt float %b,
; CHECK-NEXT: [[USUAL:%.*]] = fadd
; CHECK: and i1
; CHECK: [[BOTH:%.*]] = and i1
; CHECK-NEXT: br i1 [[BOTH]],
; The rare path repeats the test on a hidden operand.
; CHECK: call i32 @__nam_native_zero()
; CHECK: fcmp ogt float {{%[0-9]+}}, 1.0
; CHECK: [[X_RARE:%.*]] = phi float [ %a, {{.*}} ], [ %x.rare,
; CHECK: [[X:%.*]] = phi float [ %a, {{.*}} ], [ [[X_RARE]],
; CHECK-NEXT: [[Y:%.*]] = phi float [ [[USUAL]],
; CHECK: store float [[X]],
; CHECK: ret float [[Y]]
define float @nam.entry(float %a, float %b, ptr %out) {
entry:
  %p = fcmp ogt float %a, 1.0
  br i1 %p, label %first.join, label %first.rare, !prof !0
first.rare:
  %x.rare = fmul float %a, 3.0
  br label %first.join
first.join:
  %x = phi float [ %a, %entry ], [ %x.rare, %first.rare ]
  store float %x, ptr %out
  %q = fcmp ogt float %b, 2.0
  br i1 %q, label %second.usual, label %second.rare, !prof !0
second.usual:
  %y.usual = fadd float %b, 4.0
  br label %second.join
second.rare:
  %y.rare = fmul float %b, 5.0
  br label %second.join
second.join:
  %y = phi float [ %y.usual, %second.usual ], [ %y.rare, %second.rare ]
  ret float %y
}

!0 = !{!"branch_weights", i32 2000, i32 1}

;--- holds_back_from_a_dependent_guard
; RUN: nam-opt --passes=merge_guards --target=gpu %s | FileCheck %s
; CHECK: store float %x,
; CHECK-NEXT: %q = fcmp
; CHECK-NEXT: br i1 %q,
define float @nam.entry(float %a, float %b, ptr %out) {
entry:
  %p = fcmp ogt float %a, 1.0
  br i1 %p, label %first.join, label %first.rare, !prof !0
first.rare:
  %x.rare = fmul float %a, 3.0
  br label %first.join
first.join:
  %x = phi float [ %a, %entry ], [ %x.rare, %first.rare ]
  store float %x, ptr %out
  %q = fcmp ogt float %x, 2.0
  br i1 %q, label %second.usual, label %second.rare, !prof !0
second.usual:
  %y.usual = fadd float %b, 4.0
  br label %second.join
second.rare:
  %y.rare = fmul float %b, 5.0
  br label %second.join
second.join:
  %y = phi float [ %y.usual, %second.usual ], [ %y.rare, %second.rare ]
  ret float %y
}

!0 = !{!"branch_weights", i32 2000, i32 1}

;--- holds_back_from_an_effect
; RUN: nam-opt --passes=merge_guards --target=gpu %s | FileCheck %s
; CHECK: store float %x,
; CHECK-NEXT: %q = fcmp
; CHECK-NEXT: br i1 %q,
define float @nam.entry(float %a, float %b, ptr %out) {
entry:
  %p = fcmp ogt float %a, 1.0
  br i1 %p, label %first.join, label %first.rare, !prof !0
first.rare:
  %x.rare = fmul float %a, 3.0
  br label %first.join
first.join:
  %x = phi float [ %a, %entry ], [ %x.rare, %first.rare ]
  store float %x, ptr %out
  %q = fcmp ogt float %b, 2.0
  br i1 %q, label %second.usual, label %second.rare, !prof !0
second.usual:
  %y.usual = fadd float %b, 4.0
  br label %second.join
second.rare:
  %y.rare = fmul float %b, 5.0
  store float %b, ptr %out
  br label %second.join
second.join:
  %y = phi float [ %y.usual, %second.usual ], [ %y.rare, %second.rare ]
  ret float %y
}

!0 = !{!"branch_weights", i32 2000, i32 1}
