; A loop that divides its counter gets an outer loop over stretches in which the quotient is fixed.

;--- fires
; RUN: nam-opt --passes=cut_into_rows --form=blocks %s | FileCheck %s
; CHECK: [[CUT:%[0-9]+]] = icmp ne i32
; CHECK: [[START:%[0-9]+]] = phi i64
; CHECK: [[ROW:%[0-9]+]] = sdiv i64 [[START]],
; CHECK: %k = phi i64
; CHECK: [[CHOSEN:%[0-9]+]] = select i1 [[CUT]], i64 [[ROW]],
; CHECK: call void @use(i64 [[CHOSEN]])
declare void @__nam_omp_share_grid(ptr, i32, i64, i64, i64)
declare void @use(i64)

define void @__nam_entry_0(ptr %share, i64 %n, i64 %limit) {
start:
  call void @__nam_omp_share_grid(ptr %share, i32 4, i64 0, i64 %limit, i64 1)
  %field = getelementptr i8, ptr %share, i64 24
  %base = load i64, ptr %field
  br label %test
test:
  %k = phi i64 [ %base, %start ], [ %next, %work ]
  %goes_on = icmp ult i64 %k, %limit
  br i1 %goes_on, label %work, label %done
work:
  %row = sdiv i64 %k, %n
  call void @use(i64 %row)
  %next = add i64 %k, 256
  br label %test
done:
  ret void
}

;--- holds_back_from_a_small_constant
; RUN: nam-opt --passes=cut_into_rows --form=blocks %s | FileCheck %s --implicit-check-not=select
; CHECK: %row = sdiv i64 %k, 3
declare void @__nam_omp_share_grid(ptr, i32, i64, i64, i64)
declare void @use(i64)

define void @__nam_entry_0(ptr %share, i64 %limit) {
start:
  call void @__nam_omp_share_grid(ptr %share, i32 4, i64 0, i64 %limit, i64 1)
  %field = getelementptr i8, ptr %share, i64 24
  %base = load i64, ptr %field
  br label %test
test:
  %k = phi i64 [ %base, %start ], [ %next, %work ]
  %goes_on = icmp ult i64 %k, %limit
  br i1 %goes_on, label %work, label %done
work:
  %row = sdiv i64 %k, 3
  call void @use(i64 %row)
  %next = add i64 %k, 256
  br label %test
done:
  ret void
}
