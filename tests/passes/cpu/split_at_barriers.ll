; A gang returns at a barrier, and the next call resumes after it.

;--- barrier
; RUN: nam-opt --passes=bind_to_row,split_at_barriers --target=baseline %s | FileCheck %s --implicit-check-not=alloca
; CHECK: define i64 @nam.entry(ptr {{%.*}}, i64 {{%.*}}, ptr [[FRAME:%.*]]) !nam
; CHECK: [[SLOT:%.*]] = getelementptr inbounds i8, ptr [[FRAME]], i64 4
; CHECK: [[X:%.*]] = load volatile i32
; CHECK: store i32 [[X]], ptr [[SLOT]]
; CHECK: store i32 1, ptr [[FRAME]]
; CHECK: [[AGAIN:%.*]] = load i32, ptr [[SLOT]]
; CHECK: store volatile i32 [[AGAIN]]
; CHECK: store i32 0, ptr [[FRAME]]
; CHECK-NEXT: ret i64 0
; CHECK: switch i32
; CHECK-NEXT: i32 1, label
; CHECK: ret i64 1
; CHECK: frame_bytes=64
define void @nam.entry() {
  %x = load volatile i32, ptr null
  call void @__nam_sync()
  store volatile i32 %x, ptr null
  ret void
}

declare void @__nam_sync()

;--- for_a_debugger
; Objects stay on the thread's stack, and are copied from the frame and to it.
; RUN: nam-opt --passes=bind_to_row,split_at_barriers --target=debug %S/barrier | FileCheck %s
; CHECK: [[VARIABLE:%.*]] = alloca i32
; CHECK: call void @llvm.memcpy{{.*}}(ptr align 1 [[VARIABLE]],
; CHECK: call void @llvm.memcpy{{.*}}, ptr align 1 [[VARIABLE]],
; CHECK-NEXT: ret i64 1

;--- yield
; A gang stays at its barrier while others have only yielded.
; RUN: nam-opt --passes=bind_to_row,split_at_barriers --target=baseline %s | FileCheck %s
; CHECK: [[YIELDED:%.*]] = and i64 {{%.*}}, 2
; CHECK: [[OTHERS:%.*]] = icmp ne i64 [[YIELDED]], 0
; CHECK: ret i64 1
; CHECK: ret i64 2
; CHECK: br i1 [[OTHERS]]
define void @nam.entry() {
  call void @nam.yield()
  call void @__nam_sync()
  ret void
}

declare void @nam.yield()
declare void @__nam_sync()

;--- no_barrier
; The function keeps its type, but its objects still move to the frame.
; RUN: nam-opt --passes=bind_to_row,split_at_barriers --target=baseline %s | FileCheck %s
; CHECK: define void @nam.entry(ptr {{%.*}}, i64 {{%.*}}, ptr [[FRAME:%.*]]) !nam
; CHECK: store i32 7, ptr [[FRAME]]
; CHECK: frame_bytes=128
define void @nam.entry() {
  %object = alloca [100 x i8]
  store i32 7, ptr %object
  ret void
}
