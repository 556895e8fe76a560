; The file gets what its nams need of the helper sources, and loses what they do not reach.

;--- file
; RUN: nam-opt --passes=link_sources --with=%S/helper - <%s | FileCheck %s --implicit-check-not=unused
; CHECK: @count = internal global i32 0, section "nam.origin.1scount"
; CHECK-DAG: define void @__nam_entry_0()
; CHECK-DAG: define internal void @helper()
; CHECK-DAG: define internal void @called_by_helper()
define void @__nam_entry_0() {
  call void @helper()
  ret void
}

define void @called_by_helper() {
  ret void
}

define void @unused() {
  ret void
}

declare void @helper()

;--- helper
@count = internal global i32 0

define void @helper() {
  store i32 1, ptr @count
  call void @called_by_helper()
  ret void
}

define void @unused_helper() {
  ret void
}

declare void @called_by_helper()

;--- needs_no_helper
; The helper is then not even read.
; RUN: nam-opt --passes=link_sources --with=%S/absent - <%s | FileCheck %s --implicit-check-not=host
; CHECK: define void @__nam_entry_0()
define void @__nam_entry_0() {
  ret void
}

define void @host_code() {
  call void @host_function()
  ret void
}

declare void @host_function()

;--- weak
; A weak default loses to another file's definition, and stays if there is none.
; RUN: nam-opt --passes=link_sources --with=%S/helper - <%s | FileCheck %s
; CHECK-DAG: define internal void @kept()
; CHECK-DAG: store i32 1, ptr @count
; CHECK-NOT: unreachable
define void @__nam_entry_0() {
  call void @helper()
  call void @kept()
  ret void
}

define weak void @helper() {
  unreachable
}

define weak void @kept() {
  ret void
}

;--- callbacks
; The host takes the address of both functions, and one fits the nam's call.
; RUN: nam-opt --passes=link_sources --host=%s %s | FileCheck %s --implicit-check-not=other
; CHECK: @nam.host_callee.fits = constant ptr @fits, section "nam.origin.0s&fits"
@table = global [2 x ptr] [ptr @fits, ptr @other]

define void @__nam_entry_0(ptr %function) "nam.takes_functions" {
  call void %function(i32 1)
  ret void
}

define internal void @fits(i32 %n) {
  ret void
}

define internal void @other(float %x) {
  ret void
}
