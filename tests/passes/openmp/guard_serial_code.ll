; Only the first cell has the effects of a team's serial code, and barriers part it from the others' accesses.

;--- effects
; RUN: nam-opt --passes=share_team_variables,lower_region,guard_serial_code --form=teams %s | FileCheck %s
; CHECK: [[LEADS:%[0-9]+]] = icmp eq i64 {{%[0-9]+}}, 0
; CHECK: %old = load i32, ptr %p
; CHECK: call void @__nam_sync()
; CHECK-NEXT: br i1 [[LEADS]]
; CHECK: store i32 %new, ptr %p
; CHECK-NEXT: %ticket = call i32 @take()
; CHECK-NEXT: store i32 %ticket, ptr [[SLOT:@nam.tile.variable.*result]]
; CHECK: call void @__nam_sync()
; CHECK-NEXT: [[COPY:%[0-9]+]] = load i32, ptr [[SLOT]]
; CHECK-NOT: br i1 [[LEADS]]
; CHECK: call void @use(i32 [[COPY]])
declare void @nam.omp.fork(ptr, i32)
declare void @nam.omp.end_fork(ptr)
declare i32 @take()
declare void @use(i32)

define void @__nam_entry_0(ptr %unused, ptr %p) {
  %old = load i32, ptr %p
  %new = add i32 %old, 1
  store i32 %new, ptr %p
  %ticket = call i32 @take()
  call void @nam.omp.fork(ptr null, i32 0)
  call void @use(i32 %ticket)
  call void @nam.omp.end_fork(ptr null)
  ret void
}
