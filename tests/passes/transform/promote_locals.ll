; Local variables, and the members of local structs, become SSA values.

;--- member
; RUN: nam-opt --passes=promote_locals - <%s | FileCheck %s --implicit-check-not=alloca
; CHECK: ret i32 %x
define i32 @f(i32 %x) {
  %pair = alloca {i32, i32}
  %second = getelementptr {i32, i32}, ptr %pair, i64 0, i32 1
  store i32 %x, ptr %second
  %y = load i32, ptr %second
  ret i32 %y
}
