; LLVM's -O2 runs with the nam's unroll threshold, and leaves no vector arithmetic.

;--- unrolls
; RUN: nam-opt --passes=optimize - <%s | FileCheck %s --implicit-check-not={phi,'call void @nam.convergent_nop'}
; CHECK: target datalayout = "{{.*}}-n32-
; CHECK: call void @use(i32 99)
; CHECK-COUNT-2: fadd float
define void @nam.entry() !nam !{!{!"kernel", !"unroll_threshold=2000"}} {
entry:
  call void @nam.convergent_nop()
  br label %loop
loop:
  %i = phi i32 [0, %entry], [%next, %loop]
  call void @use(i32 %i)
  %next = add i32 %i, 1
  %more = icmp ult i32 %next, 100
  br i1 %more, label %loop, label %done
done:
  %v = load <2 x float>, ptr @vector
  %sum = fadd <2 x float> %v, <float 1.0, float 2.0>
  store <2 x float> %sum, ptr @vector
  ret void
}

@vector = external global <2 x float>
declare void @use(i32)
declare void @nam.convergent_nop()

;--- low_threshold
; RUN: sed 's/threshold=2000/threshold=40/' %S/unrolls | nam-opt --passes=optimize - | FileCheck %s
; CHECK: phi i32

;--- huge_function
; It gets the light pipeline, which unrolls nothing.
; RUN: awk '{ for (n = /^  store/ ? 20000 : 1; n; n--) print }' %S/unrolls | nam-opt --passes=optimize - | FileCheck %s
; CHECK: phi i32
