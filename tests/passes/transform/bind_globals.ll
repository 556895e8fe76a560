; Globals are read from the arguments that plan_globals added.

;--- fires
; Both are read where they lie.
; RUN: nam-opt --passes=bind_globals - <%s | FileCheck %s --implicit-check-not={@gain,@table}
; CHECK: @own = internal global i32 0
; CHECK: @nam.arguments = external constant [32 x i8]
; CHECK: [[TABLE:%.*]] = load ptr, ptr getelementptr {{.*}}(i8, ptr @nam.arguments, i64 16)
; CHECK: [[THIRD:%.*]] = getelementptr float, ptr [[TABLE]], i64 2
; CHECK: %a = load float, ptr getelementptr {{.*}}(i8, ptr @nam.arguments, i64 8)
; CHECK: %b = load float, ptr [[THIRD]]
@own = internal thread_local global i32 0
@gain = internal global float 0.0
@table = external global [999 x float]

define void @nam.entry() !nam !0 {
  %a = load float, ptr @gain
  %b = load float, ptr getelementptr (float, ptr @table, i64 2)
  ret void
}

!0 = !{!{!"signature", !"argument_bytes=32", !"argument_align=16"},
       !{!"global", !"symbol=gain", !"is_sent"}, !{!"global", !"symbol=table", !"is_sent"},
       !{!"use", !"symbol=gain", !"offset=8", !"size=4"},
       !{!"use", !"symbol=table", !"offset=16", !"size=3996", !"length=999"}}

;--- holds_back_if_written_or_checked
; The global then stays a variable, which the entry fills in.
; RUN: sed 's/!"size=4"/&, !"may_be_written"/' %S/fires | nam-opt --passes=bind_globals --private-globals - | FileCheck %s
; RUN: sed 's/^!0 = !{/&!{!"kernel", !"flags=NAM_IS_CHECKED"}, /' %S/fires | nam-opt --passes=bind_globals - | FileCheck %s
; CHECK: @gain = internal global float undef
; CHECK: call void @llvm.memcpy{{.*}}(ptr align 4 @gain, ptr align 4 getelementptr {{.*}}@nam.arguments, i64 8), i64 4
; CHECK: %a = load float, ptr @gain
