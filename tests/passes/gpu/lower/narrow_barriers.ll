; A barrier orders device memory only if an access before it can conflict with one after it.

;--- fires
; RUN: nam-opt --passes=classify_accesses,narrow_barriers %s | FileCheck %s
; CHECK: call void @__nam_sync(), !nam.tile_only
@nam.arguments = external constant [128 x i8], align 16

define void @nam.entry() !nam !0 {
  %a = load ptr, ptr @nam.arguments
  %b = load ptr, ptr getelementptr (i8, ptr @nam.arguments, i64 8)
  br label %before
before:
  store i32 1, ptr %a
  call void @__nam_sync()
  br label %after
after:
  store i32 2, ptr %b
  ret void
}

declare void @__nam_sync()

!0 = !{!{!"slot", !"extent=NAM_EXTENT_SLICE", !"effects=NAM_SLOT_WRITTEN"},
       !{!"slot", !"offset=8", !"extent=NAM_EXTENT_SLICE", !"effects=NAM_SLOT_WRITTEN"}}

;--- fires_for_own_elements
; Both stores are to one vector, but each cell has its own element.
; RUN: sed 's/ptr %b/ptr %a/; s/_SLICE/_CELLS/' %S/fires | nam-opt --passes=classify_accesses,narrow_barriers - | FileCheck %s
; CHECK: call void @__nam_sync(), !nam.tile_only
; CHECK: store i32 2, ptr %a

;--- holds_back
; A read after a write, a write after a read, a write in the next iteration, and a release to other tiles.
; RUN: sed 's/store i32 2, .*/load i32, ptr %a/' %S/fires | nam-opt --passes=classify_accesses,narrow_barriers - | FileCheck %s
; RUN: sed 's/store i32 1, .*/load i32, ptr %b/' %S/fires | nam-opt --passes=classify_accesses,narrow_barriers - | FileCheck %s
; RUN: sed 's/label %after/label %before/' %S/fires | nam-opt --passes=classify_accesses,narrow_barriers - | FileCheck %s
; RUN: sed '/^after:/a fence release' %S/fires | nam-opt --passes=classify_accesses,narrow_barriers - | FileCheck %s
; CHECK: call void @__nam_sync(){{$}}

;--- one_of_several
; RUN: sed 's/store i32 2, ptr %b/call void @__nam_sync() load i32, ptr %a/' %S/fires | nam-opt --passes=classify_accesses,narrow_barriers - | FileCheck %s
; CHECK: call void @__nam_sync(){{$}}
; CHECK: call void @__nam_sync(), !nam.tile_only

;--- one_on_each_path
; RUN: nam-opt --passes=classify_accesses,narrow_barriers %s | FileCheck %s
; CHECK-COUNT-2: call void @__nam_sync(){{$}}
@nam.arguments = external constant [128 x i8], align 16

define void @nam.entry() !nam !0 {
  %a = load ptr, ptr @nam.arguments
  %skips = load i1, ptr getelementptr (i8, ptr @nam.arguments, i64 8)
  store i32 1, ptr %a
  br i1 %skips, label %left, label %right
left:
  call void @__nam_sync()
  br label %after
right:
  call void @__nam_sync()
  br label %after
after:
  load i32, ptr %a
  ret void
}

declare void @__nam_sync()

!0 = !{!{!"slot", !"extent=NAM_EXTENT_SLICE", !"effects=NAM_SLOT_WRITTEN"}}
