; Each instruction is a step, and so is each word that is copied or set.

;--- bounded
; RUN: nam-opt --passes=estimate_steps --target=baseline %s | FileCheck %s
; CHECK: steps=14
define void @nam.entry() {
  br label %body
body:
  %n = load i64, ptr null
  call void @llvm.memset.p0.i64(ptr null, i8 0, i64 80, i1 false)
  ret void
}

;--- unbounded
; RUN: sed 's/ret void/br label %body/' %S/bounded | nam-opt --passes=estimate_steps --target=baseline - | FileCheck %s
; RUN: sed 's/i64 80/i64 %n/' %S/bounded | nam-opt --passes=estimate_steps --target=baseline - | FileCheck %s
; CHECK: steps=0
