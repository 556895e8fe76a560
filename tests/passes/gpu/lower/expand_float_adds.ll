; An atomic addition of floats becomes a compare-and-swap loop where the device's own will not do.

;--- native
; A term of 1 can neither meet a subnormal that matters nor leave one.
; RUN: nam-opt --passes=expand_float_adds --target=gpu %s | FileCheck %s --implicit-check-not=cmpxchg
; CHECK: atomicrmw fadd ptr %p, float 1.0
@nam.arguments = external constant [128 x i8], align 16
@nam.tile.sum = external global float

define void @nam.entry() !nam !0 {
  %p = load ptr, ptr @nam.arguments
  %x = load float, ptr %p
  %old = atomicrmw fadd ptr %p, float 1.0 monotonic
  ret void
}

!0 = !{!{!"slot", !"extent=NAM_EXTENT_ONE", !"is_atomic"}}

;--- expanded
; On a device that lacks the instruction, and in tile memory.
; RUN: nam-opt --passes=expand_float_adds --target=gpu --without-float-atomics %S/native | FileCheck %s
; RUN: sed 's/fadd ptr %p/fadd ptr @nam.tile.sum/' %S/native | nam-opt --passes=expand_float_adds --target=gpu - | FileCheck %s
; CHECK-NOT: atomicrmw
; CHECK: fadd float
; CHECK: cmpxchg
; CHECK-NOT: atomicrmw

;--- may_be_tiny
; RUN: sed 's/float 1.0/float %x/' %S/native | nam-opt --passes=expand_float_adds --target=gpu - | FileCheck %s
; CHECK: [[MAGNITUDE:%.*]] = call float @llvm.fabs.f32(float [[X:%.*]])
; CHECK: fcmp olt float [[MAGNITUDE]], 0x39A0000000000000
; CHECK: cmpxchg
; CHECK: atomicrmw fadd ptr {{%.*}}, float [[X]]
