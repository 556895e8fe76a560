; Every value is split into parts of legal types. The old functions stay, unnamed, until the next cleanup.

;--- types
; RUN: nam-opt --passes=legalize,tidy_legalized %s | FileCheck %s
; CHECK: define i32 @narrow(i32 [[A:%.*]], i32 [[B:%.*]])
; CHECK: [[SUM:%.*]] = add i32 [[A]], [[B]]
; CHECK: and i32 [[SUM]], 255
define i8 @narrow(i8 %a, i8 %b) {
  %sum = add i8 %a, %b
  ret i8 %sum
}

; CHECK: define i64 @wide(i64 [[A:%.*]], i64 {{%.*}}, i64 [[B:%.*]], i64 {{%.*}})
; CHECK: [[LOW:%.*]] = add i64 [[A]], [[B]]
; CHECK: icmp ult i64 [[LOW]], [[A]]
; CHECK: store i64 {{%.*}}, ptr @nam.result.1.i64
; CHECK: ret i64 [[LOW]]
define i128 @wide(i128 %a, i128 %b) {
  %sum = add i128 %a, %b
  ret i128 %sum
}

; CHECK: define float @members(i64 {{%.*}}, i64 {{%.*}}, float {{%.*}}, float [[LAST:%.*]])
; CHECK-NEXT: ret float [[LAST]]
define float @members({i128, <2 x float>} %all) {
  %vector = extractvalue {i128, <2 x float>} %all, 1
  %lane = extractelement <2 x float> %vector, i32 1
  ret float %lane
}

; CHECK-LABEL: define void @misaligned
; CHECK-COUNT-2: store i16 {{.*}}, align 2
define void @misaligned(ptr %p, float %x) {
  store float %x, ptr %p, align 2
  ret void
}

; CHECK-LABEL: define void @wide_switch
; CHECK: icmp eq i64 {{%.*}}, 4294967296
; CHECK: switch i32
define void @wide_switch(i64 %n) {
  switch i64 %n, label %other [i64 4294967296, label %large]
large:
  ret void
other:
  unreachable
}

define void @nam.entry() {
  ret void
}

;--- rolled_by_pragma
; RUN: nam-opt --passes=legalize,tidy_legalized %s | FileCheck %s
; CHECK: llvm.loop.unroll.disable
define void @nam.entry() {
  br label %loop
loop:
  br label %loop, !llvm.loop !0
}

!0 = distinct !{!0, !{!"llvm.loop.unroll.disable"}, !{!"nam.loop.rolled.pragma"}}

;--- rolled_by_llvm
; LLVM marks a loop that it has unrolled itself, which is no reason for a driver not to.
; RUN: sed 's/, !{!"nam.loop.rolled.pragma"}//' %S/rolled_by_pragma | nam-opt --passes=legalize,tidy_legalized - | FileCheck %s
; CHECK-NOT: llvm.loop
