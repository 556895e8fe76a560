; Placement leaves unused addresses and variables behind.

;--- tidies
; RUN: nam-opt --passes=tidy_variant %s | FileCheck %s
; CHECK-NOT: @placed
; CHECK: define void @nam.entry
; CHECK-NEXT: ret void
@placed = internal global i32 undef

define void @nam.entry() {
  %address = freeze ptr @placed
  ret void
}
