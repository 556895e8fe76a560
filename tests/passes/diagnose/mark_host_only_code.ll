; What only a host can do gets a deferred error, just before it.

;--- calls
; RUN: nam-opt --passes=mark_host_only_code %s | FileCheck %s
; CHECK-LABEL: define void @nam.entry
; CHECK-NEXT: call void @nam.error(i32 0)
; CHECK-NEXT: call ptr @getenv
; CHECK-NEXT: call void @nam.error(i32 1)
; CHECK-NEXT: call i32 @rand
; CHECK-NEXT: call void @nam.error(i32 2)
; CHECK-NEXT: call void asm
; CHECK-NEXT: call void @defined_here
; CHECK-NEXT: call void @__nam_sync
; CHECK-NEXT: call float @llvm.fabs
; CHECK: !"code=1", !"message=`getenv` is not defined
; CHECK: !"code=1", !"message=`rand` is not defined for the device", !"help={{.*}} rand_r
; CHECK: !"code=6", !"message=inline assembly
define void @nam.entry() {
  %p = call ptr @getenv(ptr null)
  %r = call i32 @rand()
  call void asm sideeffect "nop", ""()
  call void @defined_here()
  call void @__nam_sync()
  %a = call float @llvm.fabs.f32(float 1.0)
  ret void
}

define internal void @defined_here() {
  ret void
}

declare ptr @getenv(ptr)
declare i32 @rand()
declare void @__nam_sync()

;--- types
; The error for a phi comes after the block's phis. Integers of any width may be added, but not divided.
; RUN: nam-opt --passes=mark_host_only_code %s | FileCheck %s
; CHECK-LABEL: define internal void @f
; CHECK: phi x86_fp80
; CHECK-NEXT: call void @nam.error(i32 0)
; CHECK-NEXT: add i256
; CHECK-NEXT: udiv i128
; CHECK-NEXT: call void @nam.error(i32 1)
; CHECK-NEXT: udiv i256
; CHECK: !"code=4", !"message=no device has long double"
; CHECK: !"code=4", !"message=a device cannot divide
define void @nam.entry() {
  ret void
}

define internal void @f(x86_fp80 %long, i128 %wide, i256 %wider) {
start:
  br label %next
next:
  %merged = phi x86_fp80 [%long, %start]
  %sum = add i256 %wider, 1
  %allowed = udiv i128 %wide, 3
  %rejected = udiv i256 %wider, 3
  ret void
}

;--- globals
; A global that cannot be sent is found through a table that points at it.
; RUN: nam-opt --passes=mark_host_only_code %s | FileCheck %s
; CHECK-LABEL: define void @nam.entry
; CHECK-NEXT: %fine = load
; CHECK-NEXT: call void @nam.error(i32 0)
; CHECK-NEXT: %indirect = load
; CHECK: !"error", !"code=7", !"message=`bad` has no size"
@good = internal global i32 0
@bad = internal global i32 0
@table = internal constant ptr @bad

define void @nam.entry() !nam !0 {
  %fine = load i32, ptr @good
  %indirect = load ptr, ptr @table
  ret void
}

!0 = !{!{!"global", !"symbol=good"}, !{!"global", !"symbol=bad", !"problem=`bad` has no size", !"help=give it one"}}
