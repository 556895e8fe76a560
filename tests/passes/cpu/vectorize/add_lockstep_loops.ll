; A divergent counted loop gets a copy that runs for as long as every lane goes round again.

;--- fires
; RUN: nam-opt --passes=add_lockstep_loops --target=avx512 %s | FileCheck %s
; CHECK: call i1 @nam.is_full()
; CHECK: store i32 7
; CHECK: [[NEXT:%.*]] = add i64 {{%.*}}, %n
; CHECK: call i1 @nam.in_every_lane(
; CHECK-LABEL: loop:
; CHECK: store i32 7
;
; RUN: nam-opt --passes=add_lockstep_loops,vectorize,tidy_gangs --target=avx512 %s | FileCheck %s --check-prefix=GANG
; GANG: store <16 x i32>
; GANG: @llvm.masked.store
@out = external global [0 x i32]

define void @nam.entry(ptr %row, i64 %first, ptr %frame) {
start:
  %lane = call i64 @nam.lane()
  %x = add i64 %first, %lane
  %n = load i64, ptr %row, !invariant.load !{}
  br label %loop
loop:
  %i = phi i64 [ %x, %start ], [ %next, %loop ]
  %to = getelementptr i32, ptr @out, i64 %i
  store i32 7, ptr %to
  %next = add i64 %i, %n
  %more = icmp ult i64 %next, 100000
  br i1 %more, label %loop, label %done
done:
  ret void
}

declare i64 @nam.lane()

;--- holds_back_from_a_uniform_loop
; It has no mask of its own.
; RUN: sed 's/\[ %x,/[ %first,/' %S/fires | nam-opt --passes=add_lockstep_loops --target=avx512 - | FileCheck %s
; CHECK-NOT: @nam.is_full
; CHECK: store i32 7
; CHECK-NOT: store

;--- holds_back_from_a_bound_for_each_lane
; No scalar test tells whether all go round.
; RUN: sed 's/%more = .*/%bound = load i64, ptr %to\n%more = icmp ult i64 %next, %bound/' %S/fires | nam-opt --passes=add_lockstep_loops --target=avx512 - | FileCheck %s
; CHECK-NOT: @nam.is_full
; CHECK: store i32 7
; CHECK-NOT: store
