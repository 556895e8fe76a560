; Objects of variable size move to the cell's stack.

;--- variable_size
; RUN: nam-opt --passes=lower_dynamic_frames %s | FileCheck %s
; CHECK-LABEL: define internal void @f
; CHECK: [[FIXED:%.*]] = alloca i32, i64 2
; CHECK: [[ON_ENTRY:%.*]] = load ptr, ptr @nam.stack_top
; CHECK-NOT: alloca
; CHECK: [[TOP:%.*]] = load ptr, ptr @nam.stack_top
; CHECK: load i64, ptr @nam.stack_limit
; CHECK: call void @nam.fail(i32 0)
; CHECK: store ptr {{%.*}}, ptr @nam.stack_top
; CHECK: store ptr [[TOP]], ptr [[FIXED]]
; CHECK: store ptr [[ON_ENTRY]], ptr @nam.stack_top
; CHECK-NEXT: ret void
; CHECK-DAG: flags=NAM_GROWS_STACK
; CHECK-DAG: code=3001
define internal void @f(i64 %n) {
  %array = alloca i32, i64 %n
  %fixed = alloca i32, i64 2
  store ptr %array, ptr %fixed
  ret void
}

define void @nam.entry() {
  call void @f(i64 5)
  ret void
}

;--- fixed_size
; RUN: sed 's/i32, i64 %n/i32, i64 5/' %S/variable_size | nam-opt --passes=lower_dynamic_frames - | FileCheck %s
; CHECK-NOT: @nam.stack_top
; CHECK: %array = alloca i32, i64 5

;--- scoped_and_aligned
; The stack is aligned to 16, so an alignment of 64 takes 48 bytes more.
; RUN: nam-opt --passes=lower_dynamic_frames %s | FileCheck %s
; CHECK: br label
; CHECK: [[SAVED:%.*]] = load ptr, ptr @nam.stack_top
; CHECK: getelementptr i8, ptr {{%.*}}, i64 64
; CHECK: icmp ule i64
; CHECK: and i64 {{%.*}}, 63
; CHECK: store ptr [[SAVED]], ptr @nam.stack_top
define void @nam.entry() {
  br label %scope
scope:
  %saved = call ptr @llvm.stacksave.p0()
  %object = alloca i64, align 64
  store i64 0, ptr %object
  call void @llvm.stackrestore.p0(ptr %saved)
  ret void
}
