; A static loop that counts by one may step, and its body gets the iteration from the share.

;--- static
; RUN: nam-opt --passes=mark_shared_loops %s | FileCheck %s
; CHECK: call void @nam.omp.loop(ptr {{%[0-9]+}}, i32 4, i64 0, i64 100, i64 1)
; CHECK: [[COUNTER:%[0-9]+]] = phi i32
; CHECK: icmp ult i32 [[COUNTER]],
; CHECK: [[ITERATION:%[0-9]+]] = select i1 {{%[0-9]+}}, i32 {{%[0-9]+}}, i32 [[COUNTER]]
; CHECK: call void @use(i32 [[ITERATION]])
; CHECK-NEXT: add nuw i32 [[COUNTER]], %
; CHECK: call void @nam.omp.end_loop()
declare void @__kmpc_for_static_init_4(ptr, i32, i32, ptr, ptr, ptr, ptr, i32, i32)
declare void @__kmpc_for_static_fini(ptr, i32)
declare void @use(i32)

define void @body() {
start:
  %last = alloca i32
  %lower = alloca i32
  %upper = alloca i32
  %stride = alloca i32
  store i32 0, ptr %lower
  store i32 99, ptr %upper
  call void @__kmpc_for_static_init_4(ptr null, i32 0, i32 34, ptr %last, ptr %lower, ptr %upper, ptr %stride, i32 1, i32 1)
  %first = load i32, ptr %lower
  %bound = load i32, ptr %upper
  br label %test
test:
  %k = phi i32 [ %first, %start ], [ %next, %work ]
  %goes_on = icmp sle i32 %k, %bound
  br i1 %goes_on, label %work, label %done
work:
  call void @use(i32 %k)
  %next = add nsw i32 %k, 1
  br label %test
done:
  call void @__kmpc_for_static_fini(ptr null, i32 0)
  ret void
}
