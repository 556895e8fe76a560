; Each global that comes from the host gets a parameter: by value if it is small, else as a slice.

;--- small_and_large
; RUN: nam-opt --passes=plan_globals %s | FileCheck %s
; CHECK: !"argument_bytes=32"
; CHECK: !"parameter", !"name=gain", !"kind=NAM_PARAM_GLOBAL", !"offset=8", !"size=4"
; CHECK: !"parameter", !"name=table", !"kind=NAM_PARAM_GLOBAL", !"offset=16", !"size=16"
; CHECK: !"slot", !"name=table", !"offset=16", !"extent=NAM_EXTENT_SLICE", !"element_size=4"
; CHECK: !"use", !"symbol=gain", !"offset=8", !"size=4", !"is_named=1"}
; CHECK: !"use", !"symbol=table", !"offset=16", !"size=3996", !"length=999", !"is_named=1"}
; CHECK: !"use", !"symbol=counter", !"may_be_written", !"is_named=1"}
@gain = internal global float 0.0
@table = external global [999 x float]
@counter = internal global float 0.0

define void @nam.entry() !nam !0 {
  %a = load float, ptr @gain
  %b = load float, ptr @table
  store float %a, ptr @counter
  ret void
}

!0 = !{!{!"signature", !"argument_bytes=8"}, !{!"global", !"symbol=gain", !"name=gain", !"is_sent"},
       !{!"global", !"symbol=table", !"name=table", !"is_sent"}, !{!"global", !"symbol=counter", !"name=counter"},
       !{!"global", !"symbol=unused", !"name=unused", !"is_sent"}}
