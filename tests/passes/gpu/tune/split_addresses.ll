; The loop-invariant part of an address's product leaves the loop.

;--- fires
; in[(row + i) * n] becomes (in + row * n)[i * n].
; RUN: nam-opt --passes=split_addresses --target=gpu %s | FileCheck %s
; CHECK: [[PITCH:%.*]] = mul i64 %n, 4
; CHECK: [[ROWS:%.*]] = mul i64 %row, [[PITCH]]
; CHECK: [[BASE:%.*]] = getelementptr i8, ptr %in, i64 [[ROWS]]
; CHECK-LABEL: loop:
; CHECK: [[REST:%.*]] = mul i64 %i, [[PITCH]]
; CHECK: getelementptr i8, ptr [[BASE]], i64 [[REST]]
@nam.arguments = external constant [32 x i8], align 16

define void @nam.entry() !nam !0 {
start:
  %in = load ptr, ptr @nam.arguments
  %out = load ptr, ptr getelementptr (i8, ptr @nam.arguments, i64 8)
  %row = load i64, ptr %out
  %n = load i64, ptr getelementptr (i8, ptr @nam.arguments, i64 16)
  br label %loop
loop:
  %i = phi i64 [ 0, %start ], [ %next, %loop ]
  %total = phi float [ 0.0, %start ], [ %new, %loop ]
  %y = add i64 %row, %i
  %index = mul i64 %y, %n
  %at = getelementptr float, ptr %in, i64 %index
  %value = load float, ptr %at
  %new = fadd float %total, %value
  %next = add i64 %i, 1
  %more = icmp ult i64 %next, %n
  br i1 %more, label %loop, label %done
done:
  store float %new, ptr %out
  ret void
}

!0 = !{!{!"slot", !"extent=NAM_EXTENT_SLICE", !"element_size=4", !"effects=NAM_SLOT_READ"},
       !{!"slot", !"offset=8", !"extent=NAM_EXTENT_SLICE", !"element_size=4", !"effects=NAM_SLOT_WRITTEN"}}

;--- holds_back_from_a_narrow_sum
; It may wrap, so the product does not distribute.
; RUN: sed 's/%y = .*/%all = add i64 %row, %i\n%low = trunc i64 %all to i32\n%y = zext i32 %low to i64/' %S/fires | nam-opt --passes=split_addresses --target=gpu - | FileCheck %s
; CHECK-LABEL: loop:
; CHECK: %index = mul i64 %y, %n
; CHECK: getelementptr float, ptr %in, i64 %index

;--- holds_back_from_a_constant_factor
; Such a product is cheap.
; RUN: sed 's/%y, %n$/%y, 24/' %S/fires | nam-opt --passes=split_addresses --target=gpu - | FileCheck %s
; CHECK-LABEL: loop:
; CHECK: %index = mul i64 %y, 24
; CHECK: getelementptr float, ptr %in, i64 %index
