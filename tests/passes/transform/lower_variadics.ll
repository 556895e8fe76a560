; Extra arguments go where the host's va_arg looks for them.

;--- x86_64
; RUN: nam-opt --passes=lower_variadics %s | FileCheck %s
; CHECK-LABEL: define void @caller
; CHECK: [[GENERAL:%.*]] = getelementptr inbounds i8, ptr [[SAVED:%.*]], i64 8
; CHECK: store i64 7, ptr [[GENERAL]]
; CHECK: [[VECTOR:%.*]] = getelementptr inbounds i8, ptr [[SAVED]], i64 48
; CHECK: store double 1.5{{.*}}, ptr [[VECTOR]]
; CHECK: call void @llvm.memcpy{{.*}}(ptr align 8 [[OVERFLOW:%.*]], ptr align 8 %big, i64 24
; CHECK: call void @callee(i32 3, ptr [[OVERFLOW]], ptr [[SAVED]])
; A function that is only declared keeps its calls.
; CHECK: call void (i32, ...) @declared(i32 3, i64 7)
define void @caller(ptr %big) {
  call void (i32, ...) @callee(i32 3, i64 7, double 1.5, ptr byval([3 x i64]) align 8 %big)
  call void (i32, ...) @declared(i32 3, i64 7)
  ret void
}

; CHECK: define void @callee(i32 %0, ptr [[OVERFLOW:%.*]], ptr [[SAVED:%.*]])
; CHECK: store i32 8, ptr %list
; CHECK: store i32 48,
; CHECK: store ptr [[OVERFLOW]],
; CHECK: store ptr [[SAVED]],
; CHECK-NEXT: ret void
define void @callee(i32 %n, ...) {
  %list = alloca [3 x i64]
  call void @llvm.va_start.p0(ptr %list)
  call void @llvm.va_end.p0(ptr %list)
  ret void
}

declare void @declared(i32, ...)

;--- aarch64
; RUN: sed '1s/x86_64/aarch64/' %S/x86_64 | nam-opt --passes=lower_variadics - | FileCheck %s
; CHECK: store i64 7, ptr [[OVERFLOW:%.*]], align
; CHECK: [[NEXT:%.*]] = getelementptr inbounds i8, ptr [[OVERFLOW]], i64 8
; CHECK: store double 1.5{{.*}}, ptr [[NEXT]]
; CHECK: call void @callee(i32 3, ptr [[OVERFLOW]], ptr null)
