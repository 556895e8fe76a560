; Loads of the first arguments move to the top of the entry.

;--- fires
; RUN: nam-opt --passes=hoist_arguments %s | FileCheck %s
; CHECK: load i64, ptr {{.*}}@nam.arguments
; CHECK: br i1
@nam.arguments = external constant [128 x i8], align 16

define void @nam.entry() !nam !0 {
  %inside = load volatile i1, ptr null
  br i1 %inside, label %body, label %done
body:
  %x = load i64, ptr getelementptr (i8, ptr @nam.arguments, i64 88)
  store volatile i64 %x, ptr null
  br label %done
done:
  ret void
}

!0 = !{!{!"signature", !"argument_bytes=128"}}

;--- holds_back
; For a later argument, and for a load beyond the arguments, which the branch may be guarding.
; RUN: sed 's/i64 88/i64 96/' %S/fires | nam-opt --passes=hoist_arguments - | FileCheck %s
; RUN: sed 's/bytes=128/bytes=92/' %S/fires | nam-opt --passes=hoist_arguments - | FileCheck %s
; CHECK: br i1
; CHECK: load i64, ptr {{.*}}@nam.arguments
