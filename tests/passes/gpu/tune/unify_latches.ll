; All paths through an iteration meet at one latch, which a marker keeps in place.

;--- fires
; RUN: nam-opt --passes=unify_latches %s | FileCheck %s
; CHECK: loop:
; CHECK-NEXT: phi i32 [ 0, %start ], [ {{%[^ ]*}}, %[[LATCH:[^ ]*]] ]{{$}}
; CHECK: [[LATCH]]:
; CHECK: call void @nam.join()
; CHECK-NEXT: br label %loop
define void @nam.entry() {
start:
  br label %loop
loop:
  %i = phi i32 [ 0, %start ], [ %left, %one ], [ %right, %other ]
  %x = load i32, ptr null
  %odd = icmp ult i32 %x, %i
  br i1 %odd, label %one, label %test
one:
  %left = add i32 %i, 1
  br label %loop
test:
  %ends = icmp eq i32 %i, 100
  br i1 %ends, label %done, label %other
other:
  %right = add i32 %i, 2
  br label %loop
done:
  ret void
}

;--- holds_back_from_a_short_cut
; RUN: sed 's/%right = .*/%a = udiv i32 %i, %x\n%b = udiv i32 %a, %x\n%c = udiv i32 %b, %x\n%right = udiv i32 %c, %x/' %S/fires | nam-opt --passes=unify_latches - | FileCheck %s --implicit-check-not='call void @nam.join'
; CHECK: phi i32 [ 0, %start ], [ %left, %one ], [ %right, %other ]
