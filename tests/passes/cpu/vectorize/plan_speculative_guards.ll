; The main loop assumes that its gangs lie on no edge.

;--- fires
; The loop ends before the bound, so within it the comparison is scalar and the store has no mask.
; RUN: nam-opt --passes=plan_unmasked_gangs,plan_speculative_guards,vectorize,tidy_gangs --target=avx512 %s | FileCheck %s
; CHECK-LABEL: define i64
; CHECK: @llvm.umin.i64
; CHECK: phi i64
; CHECK-NOT: icmp ult <16
; CHECK: store <16 x i32>
; CHECK-LABEL: define void
@in = external global [0 x i32]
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

;--- fires_in_each_gang
; The bound may change, so each gang tests its first and last lane, and hands over if they disagree.
; RUN: sed 's/, !invariant.load !{}//' %S/fires | nam-opt --passes=plan_unmasked_gangs,plan_speculative_guards,vectorize,tidy_gangs --target=avx512 - | FileCheck %s
; CHECK-LABEL: define i64
; CHECK: phi i64
; CHECK: [[BOUND:%.*]] = load i64
; CHECK: icmp ult i64 {{%.*}}, [[BOUND]]
; CHECK-NOT: icmp ult <16
; CHECK: store <16 x i32>
; CHECK-LABEL: define void

;--- holds_back_after_a_store
; The gang could no longer be restarted.
; RUN: sed 's/%n = .*/store i32 1, ptr @in\n%n = load i64, ptr %row/' %S/fires | nam-opt --passes=plan_unmasked_gangs,plan_speculative_guards,vectorize,tidy_gangs --target=avx512 - | FileCheck %s
; CHECK-LABEL: define i64
; CHECK: icmp ult <16 x i64>
; CHECK: @llvm.masked.store
; CHECK-LABEL: define void

;--- fires_on_a_remainder
; Until it wraps, it steps as the position does.
; RUN: nam-opt --passes=plan_unmasked_gangs,plan_speculative_guards,vectorize,tidy_gangs --target=avx512 %s | FileCheck %s
; CHECK-LABEL: define i64
; CHECK: urem i64
; CHECK: phi i64
; CHECK-NOT: urem
; CHECK: load <16 x i32>
; CHECK-LABEL: define void
@in = external global [0 x i32]
@out = external global [0 x i32]

define void @nam.entry(ptr %row, i64 %first, ptr %frame) {
start:
  %lane = call i64 @nam.lane()
  %x = add i64 %first, %lane
  %at = urem i64 %x, 1000
  %from = getelementptr i32, ptr @in, i64 %at
  %to = getelementptr i32, ptr @out, i64 %x
  %value = load i32, ptr %from
  store i32 %value, ptr %to
  ret void
}

declare i64 @nam.lane()

;--- holds_back_from_a_short_period
; The loop would end every few gangs.
; RUN: sed 's/%x, 1000/%x, 100/' %S/fires_on_a_remainder | nam-opt --passes=plan_unmasked_gangs,plan_speculative_guards,vectorize,tidy_gangs --target=avx512 - | FileCheck %s
; CHECK-LABEL: define i64
; CHECK: urem <16 x i64>
; CHECK-LABEL: define void
