; The region keeps only its own code, and takes in the functions that have constructs.

;--- orphan
; RUN: nam-opt --passes=inline_constructs %s | FileCheck %s --implicit-check-not=@orphan --implicit-check-not=entry_1
; CHECK-LABEL: define void @__nam_entry_0
; CHECK-NEXT: call void @__nam_omp_barrier()
; CHECK-NEXT: call void @plain()
declare void @__nam_omp_barrier()

define internal void @orphan() {
  call void @__nam_omp_barrier()
  ret void
}

define internal void @plain() {
  ret void
}

define void @__nam_entry_0(ptr %unused) {
  call void @orphan()
  call void @plain()
  ret void
}

define void @__nam_entry_1(ptr %unused) {
  ret void
}
