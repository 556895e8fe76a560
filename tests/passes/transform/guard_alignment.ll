; An access whose alignment is not proven gets a test, and a slow path.

;--- bytes
; RUN: nam-opt --passes=guard_alignment %s | FileCheck %s
; CHECK-LABEL: define void @nam.entry
; CHECK: call void @llvm.memset.p0.i64(ptr align 1 %p
; CHECK-LABEL: define internal i32 @read
; CHECK: [[BITS:%.*]] = ptrtoint ptr %q to i32
; CHECK: and i32 [[BITS]], 3
; CHECK: load i32, ptr %q, align 1
; CHECK: load i32, ptr %q, align 4
; CHECK: phi i32
@nam.arguments = external constant [8 x i8], align 16

define void @nam.entry() !nam !{!{!"slot", !"element_size=4", !"element_align=4"}} {
  %base = load ptr, ptr @nam.arguments
  %i = call i64 @index()
  %p = getelementptr i8, ptr %base, i64 %i
  call void @llvm.memset.p0.i64(ptr align 4 %p, i8 0, i64 8, i1 false)
  %x = call i32 @read(ptr %p)
  ret void
}

define internal i32 @read(ptr %q) {
  %x = load i32, ptr %q, align 4
  ret i32 %x
}

declare i64 @index()

;--- words
; RUN: sed 's/getelementptr i8/getelementptr i32/' %S/bytes | nam-opt --passes=guard_alignment - | FileCheck %s
; CHECK-NOT: {{align 1\b|align 1 %|ptrtoint}}

;--- stored_pointer
; It is trusted, unless the address of a packed struct's member is stored somewhere.
; RUN: nam-opt --passes=guard_alignment %s | FileCheck %s --check-prefix=PACKED
; RUN: sed 's/<{i8, i32}>/{i8, i32}/' %s | nam-opt --passes=guard_alignment - | FileCheck %s
; PACKED: load i32, ptr {{%.*}}, align 1
; CHECK-NOT: ptrtoint
define void @nam.entry() {
  %cell = alloca ptr
  %object = alloca <{i8, i32}>
  %member = getelementptr <{i8, i32}>, ptr %object, i64 0, i32 1
  store ptr %member, ptr %cell
  %p = load ptr, ptr %cell
  %x = load i32, ptr %p, align 4
  ret void
}
