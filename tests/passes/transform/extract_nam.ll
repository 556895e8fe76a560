; Only the first nam is left, under the names that later passes know, and with its signature.

;--- two_nams
; RUN: nam-opt --passes=extract_nam - <%s | FileCheck %s --implicit-check-not={__nam_entry,second}
; CHECK: @nam.arguments = external constant [8 x i8]
; CHECK: @nam.tile.__nam_tile_0_1 = external global
; CHECK: define void @nam.entry()
; CHECK: !"name=first"
@__nam_arguments_0 = external constant [8 x i8]
@__nam_tile_0_1 = external global [64 x i8]

define void @__nam_entry_0() !nam !{!{!"signature", !"name=first"}} {
  %x = load i64, ptr @__nam_arguments_0
  store i64 %x, ptr @__nam_tile_0_1
  ret void
}

define void @__nam_entry_1() !nam !{!{!"signature", !"name=second"}} {
  call void @second()
  ret void
}

define internal void @second() {
  ret void
}
