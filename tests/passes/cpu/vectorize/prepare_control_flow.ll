; The normal form that the vectoriser needs.

;--- assertion
; A failure is no branch.
; RUN: nam-opt --passes=prepare_control_flow --target=avx512 %s | FileCheck %s
; CHECK: call void @nam.fail_if(i1 %bad, ptr %row, i32 3, i64 %x)
; CHECK-NOT: br i1
; CHECK: ret void
define void @nam.entry(ptr %row, i64 %first, ptr %frame) {
start:
  %lane = call i64 @nam.lane()
  %x = add i64 %first, %lane
  %bad = icmp eq i64 %x, 5
  br i1 %bad, label %fails, label %done
fails:
  call void @nam.fail_cell(ptr %row, i32 3, i64 %x)
  unreachable
done:
  ret void
}

declare i64 @nam.lane()
declare void @nam.fail_cell(ptr, i32, i64)

;--- loop
; The loop comes before what follows it, which gets its values through phis.
; RUN: nam-opt --passes=prepare_control_flow --target=avx512 %s | FileCheck %s
; CHECK-LABEL: loop:
; CHECK-LABEL: done:
; CHECK: [[LAST:%.*]] = phi i64 [ %next, %loop ]
; CHECK: store i64 [[LAST]]
define void @nam.entry(ptr %row, i64 %first, ptr %frame) {
start:
  %lane = call i64 @nam.lane()
  %x = add i64 %first, %lane
  br label %loop
done:
  store i64 %next, ptr %row
  ret void
loop:
  %i = phi i64 [ 0, %start ], [ %next, %loop ]
  %next = add i64 %i, 1
  %more = icmp ult i64 %next, %x
  br i1 %more, label %loop, label %done
}

declare i64 @nam.lane()

;--- endless_loop
; Its lanes would never reconverge.
; RUN: sed 's/br i1 %more.*/br label %loop/' %S/loop | nam-opt --passes=prepare_control_flow --target=avx512 - | FileCheck %s
; CHECK: abandoned by prepare_control_flow
