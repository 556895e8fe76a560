; Only the atomics that SPIR-V has are left.

;--- kinds
; RUN: nam-opt --passes=expand_atomics %s | FileCheck %s
; CHECK-LABEL: define void @byte
; CHECK: and i64 {{%.*}}, 3
; CHECK: load atomic i32, ptr [[WORD:%.*]] monotonic
; CHECK: [[EXPECTED:%.*]] = phi i32
; CHECK: add i8 {{%.*}}, 1
; CHECK: cmpxchg ptr [[WORD]], i32 [[EXPECTED]], i32 {{%.*}} acq_rel monotonic
define void @byte(ptr %p) {
  %old = atomicrmw add ptr %p, i8 1 acq_rel
  ret void
}

; CHECK-LABEL: define void @nand
; CHECK: cmpxchg ptr %p, i64
define void @nand(ptr %p) {
  %old = atomicrmw nand ptr %p, i64 1 monotonic
  ret void
}

; CHECK-LABEL: define void @floats
; CHECK: [[BITS:%.*]] = load atomic i32, ptr %p acquire
; CHECK: [[X:%.*]] = bitcast i32 [[BITS]] to float
; CHECK: [[NEGATED:%.*]] = fneg float [[X]]
; CHECK: atomicrmw fadd ptr %p, float [[NEGATED]]
define void @floats(ptr %p) {
  %x = load atomic float, ptr %p acquire, align 4
  %old = atomicrmw fsub ptr %p, float %x monotonic
  ret void
}

; CHECK-LABEL: define void @nam.entry
; CHECK-NEXT: %old = atomicrmw umax ptr null, i32 1 monotonic
define void @nam.entry() {
  %old = atomicrmw umax ptr null, i32 1 monotonic
  ret void
}
