; What the module calls of the device library gets an internal definition.

;--- library
; RUN: nam-opt --passes=link_library - <%s | FileCheck %s --implicit-check-not=@strcmp
; CHECK-DAG: declare void @unknown()
; CHECK-DAG: define internal {{.*}}i64 @strlen({{.*}} [[MARKED:#[0-9]+]]
; CHECK: attributes [[MARKED]] = {{.*}}"nam.library"
define i64 @f(ptr %text) {
  call void @unknown()
  %n = call i64 @strlen(ptr %text)
  ret i64 %n
}

declare i64 @strlen(ptr)
declare void @unknown()

;--- memory_functions
; RUN: nam-opt --passes=link_library %s | FileCheck %s
; CHECK: define internal ptr @memmove(ptr [[TO:%.*]], ptr [[FROM:%.*]], i64 [[LENGTH:%.*]])
; CHECK-NEXT: call void @llvm.memmove.p0.p0.i64(ptr align 1 [[TO]], ptr align 1 [[FROM]], i64 [[LENGTH]]
; CHECK-NEXT: ret ptr [[TO]]
@pointer = global ptr @memmove

declare ptr @memmove(ptr, ptr, i64)

;--- own_definition
; RUN: nam-opt --passes=link_library - <%s | FileCheck %s --implicit-check-not=nam.library
; CHECK: ret i64 7
define i64 @strlen(ptr %text) {
  ret i64 7
}

@pointer = global ptr @strlen
