; A very long block is split, with the allocas kept in the entry block. The RUN lines repeat the store.

;--- fires
; RUN: awk '{ for (n = /repeat$/ ? 4100 : 1; n--;) print }' %s | nam-opt --passes=split_long_blocks --target=baseline - | FileCheck %s
; CHECK: define void @nam.entry
; CHECK-NEXT: alloca i32
; CHECK-COUNT-8: br label
define void @nam.entry() {
  store volatile i32 0, ptr null ; repeat
  %object = alloca i32
  ret void
}

;--- holds_back
; RUN: awk '{ for (n = /repeat$/ ? 3900 : 1; n--;) print }' %S/fires | nam-opt --passes=split_long_blocks --target=baseline - | FileCheck %s
; CHECK-NOT: br label
