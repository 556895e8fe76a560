; Each cell walks a row of its own. The gang moves 16 elements of each row at once, and transposes them.

;--- fires
; RUN: nam-opt --passes=buffer_streams --target=avx512 %s | FileCheck %s
; CHECK: alloca [64 x i8]
; CHECK: call i1 @nam.all_lanes
; CHECK: call void @nam.read_rows
; CHECK: call void @nam.write_rows
;
; RUN: nam-opt --passes=buffer_streams,vectorize,tidy_gangs --target=avx512 %s | FileCheck %s --check-prefix=GANG
; GANG-DAG: load <8 x float>
; GANG-DAG: store <8 x float>
define void @nam.entry(ptr %row, i64 %first, ptr %frame) !nam !0 {
start:
  %lane = call i64 @nam.lane()
  %arguments = load ptr, ptr %row, !invariant.load !{}
  %rows = load ptr, ptr %arguments, !invariant.load !{}
  %n = load i64, ptr %frame, !invariant.load !{}
  %own = mul i64 %lane, %n
  br label %loop
loop:
  %j = phi i64 [ 0, %start ], [ %next, %loop ]
  %index = add i64 %own, %j
  %at = getelementptr float, ptr %rows, i64 %index
  %x = load float, ptr %at
  %y = fmul float %x, %x
  store float %y, ptr %at
  %next = add i64 %j, 1
  %more = icmp ult i64 %next, %n
  br i1 %more, label %loop, label %done
done:
  ret void
}

declare i64 @nam.lane()

!0 = !{!{!"slot", !"extent=NAM_EXTENT_SLICE", !"element_size=4", !"effects=NAM_SLOT_WRITTEN"}}

;--- holds_back
; From a long step, and from a store to the element that the next iteration reads.
; RUN: sed 's/add i64 %j, 1/add i64 %j, 9/' %S/fires | nam-opt --passes=buffer_streams --target=avx512 - | FileCheck %s
; RUN: sed 's/store float %y, ptr %at/%to = getelementptr i8, ptr %at, i64 4\nstore float %y, ptr %to/' %S/fires | nam-opt --passes=buffer_streams --target=avx512 - | FileCheck %s
; CHECK-NOT: _rows
; CHECK: store float

;--- neighbours
; Loads from one window share its test. With little work for each window, nothing is prefetched.
; RUN: nam-opt --passes=buffer_streams --target=avx512 %s | FileCheck %s
; CHECK-NOT: prefetch
; CHECK: call void @nam.read_rows
; CHECK: %x = load float
; CHECK-NOT: br
; CHECK: %y = load float
;
; With more, a line of the next gang's rows is prefetched for each lane.
; RUN: sed 's/add i64 %j, 2/add i64 %j, 1/' %s | nam-opt --passes=plan_prefetches,buffer_streams,vectorize --target=avx512 - | FileCheck %s --check-prefix=AHEAD
; AHEAD-COUNT-16: call void @llvm.prefetch
define void @nam.entry(ptr %row, i64 %first, ptr %frame) !nam !0 {
start:
  %lane = call i64 @nam.lane()
  %arguments = load ptr, ptr %row, !invariant.load !{}
  %rows = load ptr, ptr %arguments, !invariant.load !{}
  %n = load i64, ptr %frame, !invariant.load !{}
  %own = mul i64 %lane, %n
  br label %loop
loop:
  %j = phi i64 [ 0, %start ], [ %next, %loop ]
  %sum = phi float [ 0.0, %start ], [ %total, %loop ]
  %index = add i64 %own, %j
  %at = getelementptr float, ptr %rows, i64 %index
  %x = load float, ptr %at
  %xx = fmul float %x, %x
  %beside = getelementptr i8, ptr %at, i64 4
  %y = load float, ptr %beside
  %yy = fmul float %y, %y
  %square = fadd float %xx, %yy
  %total = fadd float %sum, %square
  %next = add i64 %j, 2
  %more = icmp ult i64 %next, %n
  br i1 %more, label %loop, label %done
done:
  %result = phi float [ %total, %loop ]
  %out = getelementptr float, ptr %frame, i64 %lane
  store float %result, ptr %out
  ret void
}

declare i64 @nam.lane()

!0 = !{!{!"slot", !"extent=NAM_EXTENT_SLICE", !"element_size=4"}}
