; If the runtime asks, an argument that is only written goes straight to memory.

;--- fires
; The store must also be aligned to a line.
; RUN: nam-opt --passes=plan_unmasked_gangs,plan_nontemporal_stores,vectorize --target=avx512 %s | FileCheck %s
; CHECK-LABEL: define i64
; CHECK: and i64 {{%.*}}, 63
; CHECK: store <16 x i32> {{.*}}, align 64, !nontemporal
; CHECK: store <16 x i32> {{.*}}, align 1{{$}}
; CHECK-LABEL: define void
; CHECK: executor: flags=0x10
define void @nam.entry(ptr %row, i64 %first, ptr %frame) !nam !0 {
start:
  %lane = call i64 @nam.lane()
  %x = add i64 %first, %lane
  %arguments = load ptr, ptr %row, !invariant.load !{}
  %base = load ptr, ptr %arguments, !invariant.load !{}
  %to = getelementptr i32, ptr %base, i64 %x
  store i32 7, ptr %to
  ret void
}

declare i64 @nam.lane()

!0 = !{!{!"slot", !"element_size=4", !"effects=NAM_SLOT_WRITTEN"}}

;--- holds_back_if_it_is_read
; The line is in the cache anyway.
; RUN: sed 's/NAM_SLOT_WRITTEN/&|NAM_SLOT_READ/' %S/fires | nam-opt --passes=plan_unmasked_gangs,plan_nontemporal_stores,vectorize,tidy_gangs --target=avx512 - | FileCheck %s
; CHECK-NOT: !nontemporal
; CHECK: executor: flags=0{{ }}

;--- holds_back_from_stored_pointers
; A load through one might not see the store.
; RUN: sed 's/^!0 = !{/&!{!"kernel", !"flags=NAM_READS_STORED"}, /' %S/fires | nam-opt --passes=plan_unmasked_gangs,plan_nontemporal_stores,vectorize,tidy_gangs --target=avx512 - | FileCheck %s
; CHECK-NOT: !nontemporal
; CHECK: executor: flags=0{{ }}

;--- holds_back_from_part_of_a_line
; A gang of bytes fills only a quarter.
; RUN: sed 's/i32/i8/' %S/fires | nam-opt --passes=plan_unmasked_gangs,plan_nontemporal_stores,vectorize,tidy_gangs --target=avx512 - | FileCheck %s
; CHECK-NOT: !nontemporal
; CHECK: executor: flags=0{{ }}
