; What has no vector instruction goes through 32-bit integers or doubles.

;--- fires
; RUN: nam-opt --passes=plan_narrowing,vectorize,tidy_gangs --target=avx2 %s | FileCheck %s
; CHECK-NOT: sdiv
; CHECK: fdiv <16 x double>
; CHECK: fptosi <16 x double>
@in = external global [0 x i32]
@out = external global [0 x i32]

define void @nam.entry(ptr %row, i64 %first, ptr %frame) {
start:
  %lane = call i64 @nam.lane()
  %x = add i64 %first, %lane
  %from = getelementptr i32, ptr @in, i64 %x
  %to = getelementptr i32, ptr @out, i64 %x
  %value = load i32, ptr %from
  %result = sdiv i32 1000, %value
  store i32 %result, ptr %to
  ret void
}

declare i64 @nam.lane()

;--- holds_back_from_a_constant_divisor
; LLVM multiplies instead.
; RUN: sed 's/1000, %value/%value, 1000/' %S/fires | nam-opt --passes=plan_narrowing,vectorize,tidy_gangs --target=avx2 - | FileCheck %s
; CHECK-NOT: fdiv
; CHECK: sdiv <16 x i32>

;--- fires_on_a_conversion
; Large positions take the direct way.
; RUN: nam-opt --passes=plan_narrowing,vectorize,tidy_gangs --target=avx2 %s | FileCheck %s
; CHECK: icmp ule i64 {{%.*}}, 2147483631
; CHECK: sitofp <16 x i32>
; CHECK: uitofp <16 x i64>
@out = external global [0 x i32]

define void @nam.entry(ptr %row, i64 %first, ptr %frame) {
start:
  %lane = call i64 @nam.lane()
  %x = add i64 %first, %lane
  %to = getelementptr i32, ptr @out, i64 %x
  %real = uitofp i64 %x to float
  store float %real, ptr %to
  ret void
}

declare i64 @nam.lane()

;--- fires_on_a_comparison
; The lanes' indices are compared with the bound's.
; RUN: nam-opt --passes=plan_narrowing,vectorize,tidy_gangs --target=avx2 %s | FileCheck %s
; CHECK: @llvm.umin.i64(i64 {{%.*}}, i64 16)
; CHECK: icmp slt <16 x i32> <i32 0, i32 1,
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

;--- holds_back_from_a_longer_stride
; A lane's index then says nothing of the bound.
; RUN: sed 's/%inside = .*/%twice = shl i64 %x, 1\n%inside = icmp ult i64 %twice, %n/' %S/fires_on_a_comparison | nam-opt --passes=plan_narrowing,vectorize,tidy_gangs --target=avx2 - | FileCheck %s
; CHECK-NOT: @llvm.umin
; CHECK: icmp ult <16 x i64>
