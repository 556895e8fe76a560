; The tiles of a nam that can see other cells' work always start in one order.

;--- takes_a_ticket
; RUN: nam-opt --passes=find_order_dependence %s | FileCheck %s
; CHECK: NAM_SEES_ORDER
define void @nam.entry() {
  %ticket = atomicrmw add ptr null, i32 1 monotonic
  store i32 %ticket, ptr null
  ret void
}

;--- only_counts
; RUN: sed '/^  store/d' %S/takes_a_ticket | nam-opt --passes=find_order_dependence - | FileCheck %s --implicit-check-not=NAM_SEES_ORDER
; CHECK: atomicrmw
