; The header of a loop that holds a barrier gets a convergent call, so that LLVM does not split the loop.

;--- two_loops
; RUN: nam-opt --passes=protect_collective_loops %s | FileCheck %s
; CHECK: {{^}}outer:
; CHECK-NEXT: phi
; CHECK-NEXT: call void @nam.convergent_nop()
; CHECK: {{^}}inner:
; CHECK-NEXT: call i1 @test()
; CHECK: declare void @nam.convergent_nop() [[ATTRIBUTES:#[0-9]+]]
; CHECK: attributes [[ATTRIBUTES]] = { convergent
define void @nam.entry() !nam !{!{!"kernel", !"flags=NAM_IS_COLLECTIVE"}} {
entry:
  br label %outer
outer:
  %round = phi i32 [0, %entry], [1, %waits]
  br label %inner
inner:
  %again = call i1 @test()
  br i1 %again, label %inner, label %waits
waits:
  call void @__nam_sync()
  br label %outer
}

declare i1 @test()
declare void @__nam_sync()
