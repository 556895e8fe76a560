; Lowering leaves variables and dead branches behind.

;--- tidies
; RUN: nam-opt --passes=tidy_lowered %s | FileCheck %s
; CHECK-NOT: {{alloca|br }}
; CHECK: store volatile i32 3,
; CHECK-NEXT: ret void
define void @nam.entry() {
  %variable = alloca i32
  store i32 3, ptr %variable
  br i1 true, label %taken, label %done
taken:
  %x = load i32, ptr %variable
  store volatile i32 %x, ptr inttoptr (i64 16 to ptr)
  br label %done
done:
  ret void
}
