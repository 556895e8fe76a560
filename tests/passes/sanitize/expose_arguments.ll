; Each pointer among the arguments is marked with its slot, and the argument buffer gets room for the slots' bounds.

;--- slice
; The wrapper reads the slice as two integers, so it must read a copy. The plain value is read as before.
; RUN: nam-opt --passes=expose_arguments %s | FileCheck %s
; CHECK: @nam.arguments = external constant [48 x i8]
; CHECK: %in = alloca [16 x i8]
; CHECK: call void @llvm.memcpy{{.*}} %in, {{.*}} @nam.arguments, i64 16,
; CHECK: [[POINTER:%.*]] = load ptr, ptr @nam.arguments
; CHECK: [[MARKED:%.*]] = call ptr @nam.slot_pointer(ptr [[POINTER]], i64 0)
; CHECK: store ptr [[MARKED]], ptr %in
; CHECK: %pointer = load i64, ptr %in
; CHECK: [[SECOND:%.*]] = getelementptr {{.*}}i8, ptr %in, i64 8
; CHECK: %length = load i64, ptr [[SECOND]]
; CHECK: %n = load i32, ptr getelementptr {{.*}}@nam.arguments, i64 16)
; CHECK: !"argument_bytes=48"
@nam.arguments = external constant [20 x i8], align 16

define void @nam.entry() !nam !0 {
  %pointer = load i64, ptr @nam.arguments
  %length = load i64, ptr getelementptr (i8, ptr @nam.arguments, i64 8)
  %n = load i32, ptr getelementptr (i8, ptr @nam.arguments, i64 16)
  ret void
}

!0 = !{!{!"signature", !"argument_bytes=20"},
       !{!"parameter", !"name=in", !"kind=NAM_PARAM_SLICE", !"size=16"},
       !{!"parameter", !"name=n", !"offset=16", !"size=4"},
       !{!"slot", !"name=in", !"extent=NAM_EXTENT_SLICE", !"element_size=4"}}

;--- per_tile
; The tile's own element is marked, and not the start of its vector.
; RUN: nam-opt --passes=expose_arguments %s | FileCheck %s --implicit-check-not=alloca
; CHECK: [[ELEMENT:%.*]] = getelementptr i32, ptr %base, i64 %tile
; CHECK: [[MARKED:%.*]] = call ptr @nam.slot_pointer(ptr [[ELEMENT]], i64 0)
; CHECK: store i32 0, ptr [[MARKED]]
@nam.arguments = external constant [8 x i8], align 16

define void @nam.entry() !nam !0 {
  %tile = call i64 @tile_index()
  %base = load ptr, ptr @nam.arguments
  %element = getelementptr i32, ptr %base, i64 %tile
  store i32 0, ptr %element
  ret void
}

declare i64 @tile_index()

!0 = !{!{!"signature", !"argument_bytes=8"},
       !{!"parameter", !"name=sum", !"kind=NAM_PARAM_PER_TILE", !"size=8"},
       !{!"slot", !"name=sum", !"extent=NAM_EXTENT_TILES", !"element_size=4"}}
