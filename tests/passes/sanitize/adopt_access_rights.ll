; The checks have kept alive a write that the unchecked nam lost. The slot counts as written, but needs no right to be.

;--- checked
; RUN: nam-opt --passes=adopt_access_rights --unchecked=%S/unchecked %s | FileCheck %s --implicit-check-not=UNCHECKED
; CHECK: !"name=dead", !"effects=NAM_SLOT_READ|NAM_SLOT_WRITTEN"
; CHECK: !"name=live", !"effects=NAM_SLOT_WRITABLE|NAM_SLOT_ATOMIC|NAM_SLOT_WRITTEN"
; CHECK: !"flags=NAM_IS_CHECKED"
define void @nam.entry() !nam !0 {
  ret void
}

!0 = !{!{!"slot", !"name=dead", !"effects=NAM_SLOT_WRITABLE|NAM_SLOT_READ|NAM_SLOT_WRITTEN"},
       !{!"slot", !"name=live", !"effects=NAM_SLOT_WRITABLE|NAM_SLOT_WRITTEN"},
       !{!"kernel", !"flags=NAM_IS_CHECKED|NAM_NEEDS_UNCHECKED"}}

;--- unchecked
define void @nam.entry() !nam !0 {
  ret void
}

!0 = !{!{!"slot", !"name=dead", !"effects=NAM_SLOT_READ"},
       !{!"slot", !"name=live", !"effects=NAM_SLOT_WRITABLE|NAM_SLOT_ATOMIC|NAM_SLOT_WRITTEN"}}
