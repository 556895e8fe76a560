; What only the host's code generator needs goes.

;--- host_only
; RUN: nam-opt --passes=normalize - <%s | FileCheck %s --implicit-check-not={tbaa,target-cpu,optnone}
; CHECK-LABEL: define i32 @f
; CHECK-NEXT: store i32 %x, ptr %p
; CHECK-NEXT: call void @versioned.default()
; CHECK-NEXT: call void asm sideeffect "nop"
; CHECK-NEXT: ret i32 %x
; CHECK: "no-builtins"="true" "no-jump-tables"="true"
@versioned = ifunc void (), ptr @resolver

define i32 @f(i32 %x, ptr %p) noinline optnone "target-cpu"="skylake" {
  call void @llvm.prefetch.p0(ptr %p, i32 0, i32 3, i32 1)
  %y = call i32 asm "", "=r,0,~{memory}"(i32 %x)
  store i32 %y, ptr %p, !tbaa !{!0, !0, i64 0}
  call void @versioned()
  call void asm sideeffect "nop", ""()
  ret i32 %y
}

define ptr @resolver() {
  ret ptr @versioned.default
}

declare void @versioned.default()

!0 = !{!"int", !{!"C"}, i64 0}

;--- contraction
; A multiply-add is fused just if the host would fuse it.
; RUN: nam-opt --passes=normalize %s | FileCheck %s --check-prefix=FUSED
; RUN: sed 's/+fma"/-fma"/' %s | nam-opt --passes=normalize - | FileCheck %s
; FUSED: call float @llvm.fma.f32(float %a, float %b, float %c)
; CHECK: [[PRODUCT:%.*]] = fmul float %a, %b
; CHECK: fadd float [[PRODUCT]], %c
define float @f(float %a, float %b, float %c) "target-features"="+sse2,+fma" {
  %r = call float @llvm.fmuladd.f32(float %a, float %b, float %c)
  ret float %r
}
