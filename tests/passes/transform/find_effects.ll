; The flags of the kernel and of its slots say what the code reads and writes.

;--- slots
; RUN: nam-opt --passes=find_effects - <%s | FileCheck %s --implicit-check-not=STORED
; CHECK: !"name=in"{{.*}} !"effects=NAM_SLOT_READ|NAM_SLOT_CONST"
; CHECK: !"name=out"{{.*}} !"effects=NAM_SLOT_WRITABLE|NAM_SLOT_WRITTEN"
; CHECK: !"name=shared"{{.*}} !"effects=NAM_SLOT_WRITABLE|NAM_SLOT_ATOMIC|NAM_SLOT_READ|NAM_SLOT_WRITTEN"
@nam.arguments = external constant [24 x i8], align 16

define void @nam.entry() !nam !0 {
  %in = load ptr, ptr @nam.arguments
  %out = load ptr, ptr getelementptr (i8, ptr @nam.arguments, i64 8)
  %shared = load ptr, ptr getelementptr (i8, ptr @nam.arguments, i64 16)
  %x = load i32, ptr %in
  store i32 %x, ptr %out
  %old = atomicrmw add ptr %shared, i32 1 monotonic
  ret void
}

!0 = !{!{!"slot", !"name=in", !"is_const"}, !{!"slot", !"name=out", !"offset=8"},
       !{!"slot", !"name=shared", !"offset=16", !"extent=NAM_EXTENT_VECTOR"}}

;--- stored_pointer
; A write through a pointer from a vector needs NAM_UNCHECKED, unless it is atomic.
; RUN: nam-opt --passes=find_effects %s | FileCheck %s --check-prefix=PLAIN
; RUN: sed 's/store i32 1, ptr %p/store atomic i32 1, ptr %p monotonic, align 4/' %s | nam-opt --passes=find_effects - | FileCheck %s
; PLAIN: !"flags=NAM_WRITES_STORED|NAM_NEEDS_UNCHECKED"
; CHECK: !"flags=NAM_WRITES_STORED"
@nam.arguments = external constant [8 x i8], align 16

define void @nam.entry() !nam !{!{!"slot", !"is_const", !"holds_pointers"}} {
  %in = load ptr, ptr @nam.arguments
  %p = load ptr, ptr %in
  store i32 1, ptr %p
  ret void
}
