; Each access is tested against the bounds of its pointer. An extent is the object's number << 40 | its size, with flags
; above them, and the nam_space is object 1.

;--- local
; The test of the first store folds away.
; RUN: nam-opt --passes=check_accesses %s | FileCheck %s
; CHECK: %last = getelementptr
; CHECK-NEXT: store i32 1, ptr %last
; CHECK: [[SCALED:%.*]] = mul i64 %i, 4
; CHECK: [[OFFSET:%.*]] = add i64 0, [[SCALED]]
; CHECK: icmp ule i64 [[OFFSET]], 12
; CHECK: br i1 {{%.*}}, label %[[WRITE:.*]], label %[[FAIL:.*]]
; CHECK: [[WRITE]]:
; CHECK-NEXT: store i32 2, ptr %anywhere
; CHECK: [[FAIL]]:
; CHECK: phi i64 [ [[OFFSET]],
; CHECK: phi i64 [ [[#mul(2, 0x10000000000) + 16]],
; CHECK: call void @__nam_report_access
; CHECK: call void @nam.fail
; CHECK: !"object", !"name=the local `a`", !"element_size=4"
define void @nam.entry() {
  %a = alloca [4 x i32]
  %i = call i64 @index()
  %last = getelementptr i32, ptr %a, i64 3
  store i32 1, ptr %last
  %anywhere = getelementptr i32, ptr %a, i64 %i
  store i32 2, ptr %anywhere
  ret void
}

declare i64 @index()

;--- across_calls
; Bounds go in as parameters, and come back in variables.
; RUN: nam-opt --passes=check_accesses %s | FileCheck %s
; CHECK-LABEL: define void @nam.entry
; CHECK: call ptr @next(ptr %a, i64 0, i64 [[#mul(2, 0x10000000000) + 16]])
; CHECK: [[RETURNED:%.*]] = load i64, ptr @nam.result_offset.0
; CHECK: icmp ule i64 [[RETURNED]],
; CHECK: define internal ptr @next(ptr {{%.*}}, i64 [[OFFSET:%.*]], i64 [[EXTENT:%.*]])
; CHECK: [[MOVED:%.*]] = add i64 [[OFFSET]], 4
; CHECK: store i64 [[MOVED]], ptr @nam.result_offset.0
; CHECK: store i64 [[EXTENT]], ptr @nam.result_extent.0
define void @nam.entry() {
  %a = alloca [4 x i32]
  %p = call ptr @next(ptr %a)
  store i32 0, ptr %p
  ret void
}

define internal ptr @next(ptr %p) {
  %q = getelementptr i32, ptr %p, i64 1
  ret ptr %q
}

;--- in_memory
; Only the object that holds pointers gets shadow memory. Storing an integer over a pointer clears its record.
; RUN: nam-opt --passes=check_accesses %s | FileCheck %s
; CHECK: %a = alloca [4 x i32]
; CHECK: [[HOLDER:%.*]] = alloca <{ ptr, [0 x i8], [1 x { ptr, i64, i64 }] }>
; CHECK: call void @llvm.memset{{.*}}, i8 0, i64 24,
; CHECK: call void @__nam_shadow_store({{.*}}, i64 0, i64 [[#mul(2, 0x10000000000) + 16]])
; CHECK-NEXT: store ptr %a, ptr [[HOLDER]]
; CHECK: call i64 @__nam_shadow_offset
; CHECK: call i64 @__nam_shadow_extent
; CHECK: store i32 0, ptr %p
; CHECK: call void @__nam_shadow_clear_word
; CHECK-NEXT: store i64 0, ptr [[HOLDER]]
define void @nam.entry() {
  %a = alloca [4 x i32]
  %holder = alloca ptr
  store ptr %a, ptr %holder
  %p = load ptr, ptr %holder
  store i32 0, ptr %p
  store i64 0, ptr %holder
  ret void
}

;--- shared
; A slice's size comes from the end of the argument buffer. The race detector hears of its accesses and of barriers.
; RUN: nam-opt --passes=check_accesses %s | FileCheck %s --implicit-check-not='call ptr @nam.slot_pointer'
; CHECK: load i64, ptr getelementptr {{.*}}@nam.arguments, i64 {{24|16\), i64 8}})
; CHECK: call void @__nam_race_access(i32 1, i64 0, i64 {{%.*}}, i64 4)
; CHECK-NEXT: store i32 0, ptr %base
; CHECK-NEXT: call void @__nam_sync()
; CHECK-NEXT: call void @__nam_race_order(i32 4)
; CHECK: !"flags=NAM_MAY_FAULT|NAM_DETECTS_RACES"
; CHECK: !"object", !"name=the slice `all`"
@nam.arguments = external constant [32 x i8], align 16

define void @nam.entry() !nam !0 {
  %base = load ptr, ptr @nam.arguments
  %all = call ptr @nam.slot_pointer(ptr %base, i64 0)
  store i32 0, ptr %all
  call void @__nam_sync()
  ret void
}

declare ptr @nam.slot_pointer(ptr, i64)
declare void @__nam_sync()

!0 = !{!{!"signature", !"argument_bytes=32"}, !{!"slot", !"name=all", !"extent=NAM_EXTENT_SLICE", !"element_size=4"}}

;--- read_only
; A const slice cannot race.
; RUN: nam-opt --passes=check_accesses %s | FileCheck %s --implicit-check-not=__nam_race --implicit-check-not=DETECTS_RACES
; CHECK: call void @__nam_report_access
@nam.arguments = external constant [32 x i8], align 16

define void @nam.entry() !nam !0 {
  %base = load ptr, ptr @nam.arguments
  %all = call ptr @nam.slot_pointer(ptr %base, i64 0)
  %first = load i32, ptr %all
  call void @__nam_sync()
  ret void
}

declare ptr @nam.slot_pointer(ptr, i64)
declare void @__nam_sync()

!0 = !{!{!"signature", !"argument_bytes=32"},
       !{!"slot", !"name=all", !"extent=NAM_EXTENT_SLICE", !"element_size=4", !"is_const"}}
