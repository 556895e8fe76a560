; A divergent inner loop and the loop around it become one, whose header chooses between them.

;--- fires
; RUN: nam-opt --passes=flatten_loops --target=avx512 %s | FileCheck %s
; CHECK: [[AGAIN:%.*]] = phi i1 [ false,
; CHECK: br i1 [[AGAIN]], label
define void @nam.entry(ptr %row, i64 %first, ptr %frame) {
start:
  %lane = call i64 @nam.lane()
  br label %outer
outer:
  %round = phi i64 [ 0, %start ], [ %next, %after ]
  %seed = phi i64 [ %lane, %start ], [ %found, %after ]
  br label %inner
inner:
  %x = phi i64 [ %seed, %outer ], [ %y, %inner ]
  %power = mul i64 %x, %x
  %total = add i64 %power, %round
  %high = lshr i64 %total, 7
  %y = xor i64 %high, %total
  %odd = trunc i64 %y to i1
  br i1 %odd, label %inner, label %after
after:
  %found = phi i64 [ %y, %inner ]
  %next = add i64 %round, 1
  %more = icmp ult i64 %next, 9
  br i1 %more, label %outer, label %done
done:
  %result = phi i64 [ %found, %after ]
  store i64 %result, ptr %frame
  ret void
}

declare i64 @nam.lane()

;--- holds_back
; From a uniform inner loop, and from one whose lanes now share an address.
; RUN: sed 's/ %lane,/ %first,/' %S/fires | nam-opt --passes=flatten_loops --target=avx512 - | FileCheck %s
; RUN: sed 's/%total = .*/%at = getelementptr i64, ptr %frame, i64 %round\n%term = load i64, ptr %at\n%total = add i64 %power, %term/' %S/fires | nam-opt --passes=flatten_loops --target=avx512 - | FileCheck %s
; CHECK-NOT: phi i1
; CHECK: br i1 %odd, label %inner, label %after
