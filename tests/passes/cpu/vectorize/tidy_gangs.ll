; The vectoriser's variables for masks and phis become registers.

;--- promotes
; RUN: nam-opt --passes=vectorize,tidy_gangs --target=avx512 %s | FileCheck %s
; CHECK-NOT: alloca
; CHECK: @llvm.masked.store
;
; RUN: nam-opt --passes=vectorize --target=avx512 %s | FileCheck %s --check-prefix=BEFORE
; BEFORE: alloca <16 x i1>
@out = external global [0 x i32]

define void @nam.entry(ptr %row, i64 %first, ptr %frame) {
start:
  %lane = call i64 @nam.lane()
  %x = add i64 %first, %lane
  %n = load i64, ptr %row, !invariant.load !{}
  %to = getelementptr i32, ptr @out, i64 %x
  %inside = icmp ult i64 %x, %n
  br i1 %inside, label %then, label %done
then:
  store i32 7, ptr %to
  br label %done
done:
  ret void
}

declare i64 @nam.lane()
