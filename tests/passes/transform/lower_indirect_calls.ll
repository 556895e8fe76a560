; A call through a pointer becomes a switch over the functions that fit it.

;--- exact
; RUN: nam-opt --passes=lower_indirect_calls %s | FileCheck %s
; CHECK: @table = constant [2 x ptr] [ptr inttoptr (i64 {{[0-9]+}} to ptr), ptr inttoptr (i64 {{[0-9]+}} to ptr)]
; CHECK-LABEL: define i64 @caller
; CHECK: switch i32 {{%.*}}, label %[[NONE:.*]] [
; CHECK-NEXT: label %[[ARM:.*]]
; CHECK-NEXT: ]
; CHECK: {{^}}[[NONE]]:
; CHECK-NEXT: call void @nam.bad_call()
; CHECK: {{^}}[[ARM]]:
; CHECK-NEXT: call i64 @of_number(i64 1)
@table = constant [2 x ptr] [ptr @of_number, ptr @of_pointer]

define i64 @caller(ptr %function) {
  %r = call i64 %function(i64 1)
  ret i64 %r
}

declare i64 @of_number(i64)
declare i64 @of_pointer(ptr)
declare i64 @address_not_taken(i64)

;--- passed_alike
; With no function of the call's own type, those that the ABI allows count.
; RUN: sed 's/@of_number(i64)$/@of_number(float)/' %S/exact | nam-opt --passes=lower_indirect_calls - | FileCheck %s
; CHECK-NOT: call i64 @of_number
; CHECK: call i64 @of_pointer(ptr inttoptr (i64 1 to ptr))
