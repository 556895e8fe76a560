; An access through a region's bare pointer fails if that has no section. A slice always has one.

;--- bare_and_slice
; RUN: nam-opt --passes=check_mappings %s | FileCheck %s
; CHECK: %x = load i32, ptr %slice
; CHECK-NEXT: [[SECTION:%[0-9]+]] = load ptr, ptr @nam.arguments
; CHECK-NEXT: icmp ne ptr [[SECTION]], null
; CHECK: call void @nam.fail(i32 0)
; CHECK: store i32 %x, ptr %bare
; CHECK: text=the region uses the pointer `a`, whose target is not mapped
@nam.arguments = external constant [32 x i8]

define void @nam.entry() !nam !0 {
  %bare = load ptr, ptr @nam.arguments
  %slice = load ptr, ptr getelementptr (i8, ptr @nam.arguments, i64 16)
  %x = load i32, ptr %slice
  store i32 %x, ptr %bare
  ret void
}

!0 = !{!{!"signature", !"is_region", !"argument_bytes=32"}, !{!"slot", !"name=a", !"extent=NAM_EXTENT_VECTOR"},
       !{!"slot", !"name=b", !"offset=16", !"extent=NAM_EXTENT_SLICE"}}

;--- member
; RUN: nam-opt --passes=check_mappings %s | FileCheck %s
; CHECK: %member = load ptr, ptr %bare
; CHECK-COUNT-4: icmp ne ptr %member,
; CHECK: call void @nam.fail(i32 1)
; CHECK: store i32 1, ptr %member
; CHECK: text=the region uses a pointer within `s`
@nam.arguments = external constant [80 x i8]

define void @nam.entry() !nam !0 {
  %bare = load ptr, ptr @nam.arguments
  %member = load ptr, ptr %bare
  store i32 1, ptr %member
  ret void
}

!0 = !{!{!"signature", !"is_region", !"argument_bytes=80"}, !{!"parameter", !"name=context", !"offset=16", !"size=64"},
       !{!"slot", !"name=s", !"extent=NAM_EXTENT_VECTOR", !"holds_pointers"}}
