; The entry becomes a function for a gang. The tests of the plan_* passes have its optimisations.

;--- fires
; Contiguous lanes make one access, under the mask of the cells that are in the row.
; RUN: nam-opt --passes=vectorize,tidy_gangs --target=avx512 %s | FileCheck %s
; CHECK: [[VALUE:%.*]] = call <16 x i32> @llvm.masked.load.v16i32
; CHECK: call void @llvm.masked.store.v16i32.p0(<16 x i32> [[VALUE]]
; CHECK-NOT: @nam.entry
; CHECK: lanes=16
@in = external global [0 x i32]
@out = external global [0 x i32]

define void @nam.entry(ptr %row, i64 %first, ptr %frame) {
start:
  %lane = call i64 @nam.lane()
  %x = add i64 %first, %lane
  %from = getelementptr i32, ptr @in, i64 %x
  %to = getelementptr i32, ptr @out, i64 %x
  %value = load i32, ptr %from
  store i32 %value, ptr %to
  ret void
}

declare i64 @nam.lane()

;--- fires_with_a_gather
; The lanes have no stride.
; RUN: sed 's/.*%from = .*/%at = mul i64 %x, %x\n%from = getelementptr i32, ptr @in, i64 %at/' %S/fires | nam-opt --passes=vectorize,tidy_gangs --target=avx512 - | FileCheck %s
; CHECK: @llvm.masked.gather.v16i32
; CHECK: @llvm.masked.store

;--- holds_back_from_a_uniform_load
; It stays scalar.
; RUN: sed 's/@in, i64 %x/@in, i64 %first/' %S/fires | nam-opt --passes=vectorize,tidy_gangs --target=avx512 - | FileCheck %s
; CHECK-NOT: masked.load
; CHECK: load i32, ptr
; CHECK: @llvm.masked.store

;--- fires_on_a_divergent_branch
; It becomes a mask, and its block is skipped if no lane is left.
; RUN: nam-opt --passes=vectorize,tidy_gangs --target=avx512 %s | FileCheck %s
; CHECK: [[TEST:%.*]] = icmp ult <16 x i64>
; CHECK: [[FROZEN:%.*]] = freeze <16 x i1> [[TEST]]
; CHECK: [[MASK:%.*]] = and <16 x i1> {{%.*}}, [[FROZEN]]
; CHECK: bitcast <16 x i1> [[MASK]] to i16
; CHECK: br i1
; CHECK: @llvm.masked.store{{.*}} [[MASK]])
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

;--- holds_back_from_a_uniform_branch
; It stays a branch.
; RUN: sed 's/ult i64 %x/ult i64 %first/' %S/fires_on_a_divergent_branch | nam-opt --passes=vectorize,tidy_gangs --target=avx512 - | FileCheck %s
; CHECK: [[TEST:%.*]] = icmp ult i64 %1,
; CHECK: br i1 [[TEST]]
; CHECK: @llvm.masked.store

;--- fires_on_a_divergent_loop
; The counter is uniform in the loop. After it, each lane has the value with which it left.
; RUN: nam-opt --passes=vectorize,tidy_gangs --target=avx512 %s | FileCheck %s
; CHECK: [[COUNT:%.*]] = phi i32
; CHECK: add i32 [[COUNT]], 1
; CHECK: [[LAST:%.*]] = select <16 x i1> {{.*}}, <16 x i32>
; CHECK: @llvm.masked.store.v16i32.p0(<16 x i32> [[LAST]]
@in = external global [0 x i32]
@out = external global [0 x i32]

define void @nam.entry(ptr %row, i64 %first, ptr %frame) {
start:
  %lane = call i64 @nam.lane()
  %x = add i64 %first, %lane
  %from = getelementptr i32, ptr @in, i64 %x
  %to = getelementptr i32, ptr @out, i64 %x
  %limit = load i32, ptr %from
  br label %loop
loop:
  %i = phi i32 [ 0, %start ], [ %next, %loop ]
  %next = add i32 %i, 1
  %more = icmp ult i32 %next, %limit
  br i1 %more, label %loop, label %done
done:
  %last = phi i32 [ %next, %loop ]
  store i32 %last, ptr %to
  ret void
}

declare i64 @nam.lane()

;--- holds_back_from_a_call
; An unknown call is divergent even with uniform arguments, and runs for each lane in turn.
; RUN: nam-opt --passes=vectorize,tidy_gangs --target=avx512 %s | FileCheck %s
; CHECK: @llvm.cttz.i64
; CHECK: call i32 @f(i32 1)
; CHECK: [[ALL:%.*]] = load <16 x i32>
; CHECK: @llvm.masked.store.v16i32.p0(<16 x i32> [[ALL]]
@in = external global [0 x i32]
@out = external global [0 x i32]

define void @nam.entry(ptr %row, i64 %first, ptr %frame) {
start:
  %lane = call i64 @nam.lane()
  %x = add i64 %first, %lane
  %to = getelementptr i32, ptr @out, i64 %x
  %value = call i32 @f(i32 1)
  store i32 %value, ptr %to
  ret void
}

declare i64 @nam.lane()
declare i32 @f(i32)

;--- fires_on_a_shared_counter
; The lanes add up among themselves.
; RUN: nam-opt --passes=vectorize,tidy_gangs --target=avx512 %s | FileCheck %s
; CHECK: [[TOTAL:%.*]] = call i32 @llvm.vector.reduce.add
; CHECK: atomicrmw add ptr @out, i32 [[TOTAL]]
@in = external global [0 x i32]
@out = external global [0 x i32]

define void @nam.entry(ptr %row, i64 %first, ptr %frame) {
start:
  %lane = call i64 @nam.lane()
  %x = add i64 %first, %lane
  %old = atomicrmw add ptr @out, i32 1 monotonic
  ret void
}

declare i64 @nam.lane()

;--- holds_back_from_a_counter_that_is_read
; Each lane needs its own result.
; RUN: sed 's/^  ret void/  store i32 %old, ptr @in\n&/' %S/fires_on_a_shared_counter | nam-opt --passes=vectorize,tidy_gangs --target=avx512 - | FileCheck %s
; CHECK-NOT: reduce.add
; CHECK: atomicrmw add ptr @out, i32 1

;--- recursion
; The lanes call together. The node is the same for all, and so stays scalar.
; RUN: nam-opt --passes=prepare_control_flow,vectorize,tidy_gangs --target=avx512 %s | FileCheck %s
; CHECK-NOT: @walk(
; CHECK: define internal fastcc <16 x i64> @walk.avx512(ptr %0, <16 x i64> %1, i16 %2)
; CHECK: load ptr, ptr %0
; CHECK: call fastcc <16 x i64> @walk.avx512(ptr
define void @nam.entry(ptr %row, i64 %first, ptr %frame) {
  %lane = call i64 @nam.lane()
  %result = call i64 @walk(ptr %frame, i64 %lane)
  store i64 %result, ptr %frame
  ret void
}

define internal i64 @walk(ptr %node, i64 %x) {
  %ends = icmp eq i64 %x, 0
  br i1 %ends, label %leaf, label %inner
leaf:
  ret i64 1
inner:
  %child = load ptr, ptr %node
  %half = udiv i64 %x, 3
  %below = call i64 @walk(ptr %child, i64 %half)
  %result = xor i64 %below, %x
  ret i64 %result
}

declare i64 @nam.lane()
