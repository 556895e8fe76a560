; In a grid-stride loop, a tile's gangs take it in turn.

;--- fires
; After every four iterations.
; RUN: nam-opt --passes=plan_yields,vectorize,tidy_gangs --target=avx512 %s | FileCheck %s
; CHECK: and i32 {{%.*}}, 3
; CHECK: call void @nam.yield()
@out = external global [0 x i32]

define void @nam.entry(ptr %row, i64 %first, ptr %frame) !nam !0 {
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
  call void @__nam_sync()
  ret void
}

declare i64 @nam.lane()
declare void @__nam_sync()

!0 = !{!{!"kernel", !"flags=NAM_IS_COLLECTIVE"}}

;--- fires_in_a_lockstep_loop
; The unmasked copy counts four iterations in a loop of its own.
; RUN: nam-opt --passes=plan_yields,add_lockstep_loops --target=avx512 %S/fires | FileCheck %s
; CHECK-DAG: phi i32 [ 4,
; CHECK-DAG: call void @nam.yield()

;--- holds_back_without_a_barrier
; Such a gang cannot be resumed.
; RUN: sed '/^  call void/d' %S/fires | nam-opt --passes=plan_yields,vectorize,tidy_gangs --target=avx512 - | FileCheck %s
; CHECK: define
; CHECK-NOT: @nam.yield

;--- holds_back_from_a_constant_step
; That is no stride over a grid.
; RUN: sed 's/%i, %n$/%i, 16/' %S/fires | nam-opt --passes=plan_yields,vectorize,tidy_gangs --target=avx512 - | FileCheck %s
; CHECK: define
; CHECK-NOT: @nam.yield
