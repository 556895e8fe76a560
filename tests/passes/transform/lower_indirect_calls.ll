; A call through a pointer becomes a choice among the functions that fit it.

;--- exact
; RUN: nam-opt --passes=lower_indirect_calls %s | FileCheck %s
; CHECK: @table = constant [2 x ptr] [ptr inttoptr (i64 {{[0-9]+}} to ptr), ptr inttoptr (i64 {{[0-9]+}} to ptr)]
; CHECK-NOT: @nam.callee
; CHECK-LABEL: define i64 @nam.entry
; CHECK: switch i32 {{%.*}}, label %[[NONE:.*]] [
; CHECK-NEXT: label %[[ARM:.*]]
; CHECK-NEXT: ]
; CHECK: {{^}}[[NONE]]:
; CHECK-NEXT: call void @nam.bad_call()
; CHECK: {{^}}[[ARM]]:
; CHECK-NEXT: call i64 @of_number(i64 1){{$}}
@table = constant [2 x ptr] [ptr @of_number, ptr @of_pointer]
@nam.callee.of_number = constant ptr @of_number
@nam.callee.of_pointer = constant ptr @of_pointer
@nam.host_callee.of_host = constant ptr @of_host, section "nam.origin.0e&of_host"

define i64 @nam.entry(ptr %function) {
  %r = call i64 %function(i64 1)
  ret i64 %r
}

declare i64 @of_number(i64)
declare i64 @of_pointer(ptr)
declare i64 @of_host(i64)
declare i64 @address_not_taken(i64)

;--- passed_alike
; With no function of the call's own type, those that the ABI allows count.
; RUN: sed 's/@of_number(i64)$/@of_number(float)/' %S/exact | nam-opt --passes=lower_indirect_calls - | FileCheck %s
; CHECK-NOT: call i64 @of_number
; CHECK: call i64 @of_pointer(ptr inttoptr (i64 1 to ptr))

;--- from_the_host
; RUN: sed 's/%function) {/%function) "nam.takes_functions" {/' %S/exact | nam-opt --passes=lower_indirect_calls - | FileCheck %s
; CHECK: icmp eq ptr %function, @nam.address.of_host
; CHECK: call i64 @of_number(i64 1), !nam.speculative
; CHECK: call i64 @of_host(i64 1), !nam.speculative
; CHECK: !"symbol=nam.address.of_host", !"name=&of_host", !"is_sent", !"is_constant"
