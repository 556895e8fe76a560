; If a nam only counts, its additions need no lock when the runtime gives each thread its own counters.

;--- fires
; RUN: nam-opt --passes=privatize_counters --target=baseline %s | FileCheck %s
; CHECK: call i64 @nam.row_number
; CHECK: atomicrmw add {{.*}} !nam.own_update
; CHECK: atomicrmw add {{.*}} align 4{{$}}
; CHECK: executor: flags=0x8
@nam.arguments = external constant [128 x i8], align 16

define void @nam.entry() !nam !0 {
  %bins = load ptr, ptr @nam.arguments
  %bin = getelementptr i32, ptr %bins, i64 3
  %old = atomicrmw add ptr %bin, i32 1 monotonic
  ret void
}

!0 = !{!{!"slot", !"extent=NAM_EXTENT_SLICE", !"element_size=4", !"is_atomic"}}

;--- holds_back
; If the result is used, for another operation, if the counters are read, and for a part of an element.
; RUN: sed '/^  ret/i store i32 %old, ptr null' %S/fires | nam-opt --passes=privatize_counters --target=baseline - | FileCheck %s
; RUN: sed 's/atomicrmw add/atomicrmw max/' %S/fires | nam-opt --passes=privatize_counters --target=baseline - | FileCheck %s
; RUN: sed '/^  ret/i load i32, ptr %bins' %S/fires | nam-opt --passes=privatize_counters --target=baseline - | FileCheck %s
; RUN: sed 's/element_size=4/element_size=8/' %S/fires | nam-opt --passes=privatize_counters --target=baseline - | FileCheck %s
; CHECK-NOT: nam.own_update
; CHECK: executor: flags=0{{ }}
