; Cheap values are computed again after a barrier, and a running sum takes one variable.

;--- fires_rematerializing
; RUN: nam-opt --passes=bind_to_row,shrink_frames --target=baseline %s | FileCheck %s
; CHECK: call void @__nam_sync()
; CHECK: [[AGAIN:%.*]] = add i32 {{%.*}}, 5
; CHECK: store volatile i32 [[AGAIN]]
define void @nam.entry() !nam !0 {
  %x = load volatile i32, ptr null
  %y = load volatile i32, ptr null
  %z = add i32 %x, 5
  call void @__nam_sync()
  store volatile i32 %z, ptr null
  ret void
}

declare void @__nam_sync()

!0 = !{!{!"kernel", !"flags=NAM_IS_COLLECTIVE"}}

;--- holds_back_rematerializing
; For a costly operation, and if two values would be kept in place of one.
; RUN: sed 's/add i32/udiv i32/' %S/fires_rematerializing | nam-opt --passes=bind_to_row,shrink_frames --target=baseline - | FileCheck %s
; RUN: sed 's/%x, 5/%x, %y/' %S/fires_rematerializing | nam-opt --passes=bind_to_row,shrink_frames --target=baseline - | FileCheck %s
; CHECK: call void @__nam_sync()
; CHECK-NEXT: [[SAVED:%.*]] = load i32
; CHECK-NEXT: store volatile i32 [[SAVED]]

;--- fires_coalescing
; RUN: nam-opt --passes=bind_to_row,shrink_frames --target=baseline %s | FileCheck %s
; CHECK: [[SUM:%.*]] = alloca float
; CHECK-NOT: {{alloca|phi}}
; CHECK: [[OLD:%.*]] = load float, ptr [[SUM]]
; CHECK: [[NEW:%.*]] = fadd float [[OLD]], 1.0
; CHECK: store float [[NEW]], ptr [[SUM]]
define void @nam.entry() !nam !0 {
start:
  br label %loop
loop:
  %total = phi float [ 0.0, %start ], [ %next, %loop ]
  call void @__nam_sync()
  %next = fadd float %total, 1.0
  call void @__nam_sync()
  store volatile float %next, ptr null
  br label %loop
}

declare void @__nam_sync()

!0 = !{!{!"kernel", !"flags=NAM_IS_COLLECTIVE"}}

;--- holds_back_coalescing
; The old value is still needed after the new one is made.
; RUN: sed 's/volatile float %next/volatile float %total/' %S/fires_coalescing | nam-opt --passes=bind_to_row,shrink_frames --target=baseline - | FileCheck %s
; CHECK-COUNT-2: alloca float
