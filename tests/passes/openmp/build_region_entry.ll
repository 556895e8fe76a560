; A pointer is a slice in a form whose pointers are apart, and else a section with an offset.

;--- parameters
; RUN: nam-opt --passes=build_region_entry --form=cells %s | FileCheck %s --check-prefixes=CHECK,APART
; RUN: nam-opt --passes=build_region_entry --form=teams %s | FileCheck %s --check-prefixes=CHECK,GENERAL
; CHECK: define void @__nam_entry_0()
; GENERAL: getelementptr i8, {{.*}} !nam.section_offset
; CHECK: !"is_region", !"argument_bytes=88"
; CHECK: !"parameter", !"name=n", {{.*}}!"size=8"
; APART: !"slot", !"name=a", !"offset=8", !"extent=NAM_EXTENT_SLICE"
; GENERAL: !"slot", !"name=a", !"offset=8", !"extent=NAM_EXTENT_VECTOR"
define void @__nam_entry_0(ptr %unused, i64 %n, ptr %a) {
  store i64 %n, ptr %a
  ret void
}

;--- atomic_slice
; RUN: nam-opt --passes=build_region_entry --form=cells %s | FileCheck %s
; CHECK: !"slot", !"name=counted", {{.*}}!"element_size=4", {{.*}}!"is_atomic"
; CHECK: !"slot", !"name=captured",
; CHECK-NOT: is_atomic
define void @__nam_entry_0(ptr %unused, i64 %n, ptr %counted, ptr %captured) {
  %bin = getelementptr i32, ptr %counted, i64 %n
  %old = atomicrmw add ptr %captured, i32 1 monotonic
  atomicrmw add ptr %bin, i32 %old monotonic
  ret void
}
