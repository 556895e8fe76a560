; Under NAM_FAST, a product of doubles is fused with the one sum that uses it.

;--- fires
; RUN: nam-opt --passes=contract_doubles %s | FileCheck %s
; CHECK: [[NEGATED:%.*]] = fneg double %a
; CHECK: [[FUSED:%.*]] = call afn double @llvm.fmuladd.f64(double [[NEGATED]], double %b, double %c)
; CHECK: ret double [[FUSED]]
define double @f(double %a, double %b, double %c) {
  %product = fmul contract double %a, %b
  %difference = fsub contract double %c, %product
  ret double %difference
}

define void @nam.entry() {
  ret void
}

;--- holds_back
; Without permission to contract; if the product has another use; and for floats, which the driver fuses itself.
; RUN: sed 's/fmul contract/fmul/' %S/fires | nam-opt --passes=contract_doubles - | FileCheck %s
; RUN: sed 's/fsub contract/fsub/' %S/fires | nam-opt --passes=contract_doubles - | FileCheck %s
; RUN: sed 's/ret double %difference/ret double %product/' %S/fires | nam-opt --passes=contract_doubles - | FileCheck %s
; RUN: sed 's/double/float/g' %S/fires | nam-opt --passes=contract_doubles - | FileCheck %s
; CHECK-NOT: fmuladd
; CHECK: %difference = fsub
