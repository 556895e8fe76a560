; A nam's constants may take 32 MiB together.

;--- at_the_limit
; Variables, and constants that are only declared, do not count.
; RUN: nam-opt --passes=limit_constants %s | FileCheck %s
; CHECK: define void @nam.entry
@a = internal constant [16777216 x i8] zeroinitializer
@b = internal constant [16777216 x i8] zeroinitializer
@variable = internal global i8 0
@nam.arguments = external constant [8 x i8]

define void @nam.entry() {
  ret void
}

;--- one_byte_more
; RUN: not nam-opt --passes=limit_constants %s 2>&1 | FileCheck %s
; CHECK: error[E0014]: the nam `nam` is too large: it has more than 33554432 bytes of constants
@a = internal constant [16777216 x i8] zeroinitializer
@b = internal constant [16777217 x i8] zeroinitializer

define void @nam.entry() {
  ret void
}
