; The executor for debuggers stays IR, which the host's compilation must neither optimise nor inline.

;--- unoptimized
; RUN: nam-opt --passes=bind_to_row,finish_gangs,split_at_barriers,build_row_function,emit_bitcode --target=debug %s | FileCheck %s
; CHECK: @__nam_executor_{{[0-9a-f]+}} = weak_odr hidden constant
; CHECK: define internal void @nam.debug.gang0{{.*}} [[ATTRIBUTES:#[0-9]+]]
; CHECK: attributes [[ATTRIBUTES]] = { noinline optnone
define void @nam.entry() alwaysinline {
  ret void
}
