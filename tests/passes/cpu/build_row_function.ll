; The function that the runtime calls loops over a row's gangs.

;--- plain
; RUN: nam-opt --passes=bind_to_row,split_at_barriers,build_row_function --target=baseline %s | FileCheck %s
; CHECK: @__nam_executor_NAMHASH = weak_odr hidden constant {{.*}} { ptr @scale.baseline, ptr null, i64 0, i64 1, i64 0,
; CHECK: define internal void @scale.baseline(ptr {{.*}} [[ROW:%[0-9]+]])
; CHECK: [[FIRST:%.*]] = phi i64 [ 0,
; CHECK: call void @scale.baseline.gang0(ptr [[ROW]], i64 [[FIRST]],
; CHECK: add i64 [[FIRST]], 1
define void @nam.entry() !nam !0 {
  ret void
}

!0 = !{!{!"signature", !"name=scale"}}

;--- collective
; Each gang has its own frame, and the row collects the reasons for which they have stopped.
; RUN: nam-opt --passes=bind_to_row,split_at_barriers,build_row_function --target=baseline %s | FileCheck %s
; CHECK: [[OFFSET:%.*]] = mul i64 {{%.*}}, 64
; CHECK: [[FRAME:%.*]] = getelementptr i8, ptr {{%.*}}, i64 [[OFFSET]]
; CHECK: [[REASON:%.*]] = call i64 @nam.baseline.gang0({{.*}}, ptr [[FRAME]])
; CHECK: or i64 {{%.*}}, [[REASON]]
define void @nam.entry() !nam !0 {
  call void @__nam_sync()
  ret void
}

declare void @__nam_sync()

!0 = !{!{!"kernel", !"flags=NAM_IS_COLLECTIVE"}}
