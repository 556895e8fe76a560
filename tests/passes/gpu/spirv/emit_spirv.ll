; The emitter, with its structurizer and its workarounds for drivers (see docs/internals/drivers.md). The Khronos
; validator has accepted each module before it is printed.

;--- entry_point
; RUN: nam-opt --passes=emit_spirv --target=gpu %s | FileCheck %s
; CHECK: OpMemoryModel PhysicalStorageBuffer64 Vulkan
; CHECK: OpEntryPoint GLCompute [[MAIN:%.*]] "scale"
; CHECK: OpExecutionModeId [[MAIN]] LocalSizeId
; CHECK: OpExecutionMode [[MAIN]] DenormPreserve 32
; CHECK: OpDecorate [[EXACT:%.*]] NoContraction
; namcc has already chosen what to fuse, so even a fast sum is left alone by the driver.
; CHECK-NEXT: OpDecorate [[FAST:%.*]] NoContraction
; CHECK: NonWritable
; CHECK-NOT: NoContraction
; CHECK: [[EXACT]] = OpFMul %float
; CHECK: [[FAST]] = OpFAdd %float
define void @f(ptr %p, float %x) {
  %exact = fmul float %x, %x
  %fast = fadd contract float %x, %x
  %constant = load i32, ptr %p, !invariant.load !{}
  ret void
}

define void @nam.entry() !nam !0 {
  ret void
}

!0 = !{!{!"signature", !"name=scale"}}

;--- diamond
; Structured code keeps its shape, and a phi becomes a variable.
; RUN: nam-opt --passes=emit_spirv --target=gpu %s | FileCheck %s
; CHECK: [[PHI:%.*]] = OpVariable %_ptr_Function_uint
; CHECK: OpSelectionMerge [[JOIN:%.*]] None
; CHECK: OpStore [[PHI]] %uint_11
; CHECK: OpStore [[PHI]] %uint_22
; CHECK: [[JOIN]] = OpLabel
; CHECK-NEXT: OpLoad %uint [[PHI]]
define i32 @f(i1 %c) {
  br i1 %c, label %yes, label %no
yes:
  br label %join
no:
  br label %join
join:
  %x = phi i32 [ 11, %yes ], [ 22, %no ]
  ret i32 %x
}

define void @nam.entry() {
  ret void
}

;--- break_from_two_loops
; The inner loop sets the label and breaks. A guard after it then leaves the outer loop.
; RUN: nam-opt --passes=emit_spirv --target=gpu %s | FileCheck %s
; CHECK: [[LABEL:%.*]] = OpVariable %_ptr_Function_uint
; CHECK: OpLoopMerge [[AFTER_OUTER:%[0-9]+]]
; CHECK: OpLoopMerge [[AFTER_INNER:%[0-9]+]]
; CHECK: OpStore [[LABEL]]
; CHECK-NEXT: OpBranch [[AFTER_INNER]]
; CHECK: [[AFTER_INNER]] = OpLabel
; CHECK-NEXT: OpLoad %uint [[LABEL]]
; CHECK: OpBranch [[AFTER_OUTER]]
; CHECK: [[AFTER_OUTER]] = OpLabel
; CHECK-NEXT: OpReturnValue %uint_7
define i32 @f(i1 %found, i1 %more) {
  br label %outer
outer:
  br label %inner
inner:
  br i1 %found, label %done, label %latch
latch:
  br i1 %more, label %inner, label %next
next:
  br i1 %more, label %outer, label %done
done:
  ret i32 7
}

define void @nam.entry() {
  ret void
}

;--- irreducible
; A cycle with two entries becomes a loop around a switch. No block is copied.
; RUN: nam-opt --passes=emit_spirv --target=gpu %s | FileCheck %s --implicit-check-not=OpIAdd --implicit-check-not=OpISub
; CHECK: OpLoopMerge
; CHECK: OpSwitch
; CHECK-DAG: OpIAdd
; CHECK-DAG: OpISub
define void @f(i1 %c, i32 %x) {
  br i1 %c, label %a, label %b
a:
  %sum = add i32 %x, 1
  br label %b
b:
  %difference = sub i32 %x, 1
  br label %a
}

define void @nam.entry() {
  ret void
}

;--- switch
; Two values share an arm. The case that is fallen into follows the switch, behind a guard.
; RUN: nam-opt --passes=emit_spirv --target=gpu %s | FileCheck %s
; CHECK: OpSelectionMerge [[AFTER:%.*]] None
; CHECK-NEXT: OpSwitch {{%[0-9]+ %[0-9]+}} 1 [[ARM:%[0-9]+]] 2 [[ARM]] 3
; CHECK: [[ARM]] = OpLabel
; CHECK-NEXT: OpIAdd
; CHECK: [[AFTER]] = OpLabel
; CHECK: OpBranchConditional
; CHECK: OpISub
define i32 @f(i32 %x) {
  switch i32 %x, label %done [ i32 1, label %first
                               i32 2, label %first
                               i32 3, label %second ]
first:
  %sum = add i32 %x, 1
  br label %second
second:
  %difference = sub i32 %x, 1
  br label %done
done:
  ret i32 0
}

define void @nam.entry() {
  ret void
}

;--- deep_nesting
; Lavapipe ignores conditions that are nested more than 80 deep. The first awk nests 100, and the second measures.
; RUN: awk '/^  br/ { for (n = 0; n < 100; n++) print "br i1 %c, label %b" n ", label %done b" n ":" } 1' %s | nam-opt --passes=emit_spirv --target=gpu - | awk '/OpSelectionMerge/ { open[++n] = $2; if (n > most) most = n } /OpLabel/ && $1 == open[n] { n-- } END { print "depth", most }' | FileCheck %s
; CHECK: depth {{[1-6][0-9]$}}
define i32 @f(i1 %c) {
  br label %done
done:
  ret i32 0
}

define void @nam.entry() {
  ret void
}

;--- loop
; For older lavapipe, a loop has a dummy exit at which its results are different. Its own phi is left alone there.
; RUN: nam-opt --passes=emit_spirv --target=gpu %s | FileCheck %s
; CHECK: OpLoopMerge [[AFTER:%[0-9]+]] {{%.*}} DontUnroll
; CHECK: OpBranchConditional {{%[0-9]+}} [[DUMMY:%[0-9]+]]
; CHECK: [[NEXT:%.*]] = OpIAdd
; CHECK-NEXT: OpStore [[RESULT:%.*]] [[NEXT]]
; CHECK: [[DUMMY]] = OpLabel
; CHECK-NEXT: OpStore [[RESULT]] %uint_0
; CHECK-NEXT: OpBranch [[AFTER]]
define i32 @f(i1 %more) {
start:
  br label %loop
loop:
  %i = phi i32 [ 0, %start ], [ %next, %loop ]
  %next = add i32 %i, 1
  br i1 %more, label %loop, label %done, !llvm.loop !0
done:
  ret i32 %next
}

define void @nam.entry() {
  ret void
}

!0 = distinct !{!0, !{!"llvm.loop.unroll.disable"}, !{!"nam.loop.rolled.pragma"}}

;--- unreachable
; A driver would drop the branch, and the barrier with it.
; RUN: nam-opt --passes=emit_spirv --target=gpu %s | FileCheck %s
; CHECK: OpControlBarrier
; CHECK-NEXT: OpReturn
define void @nam.entry() {
  call void @__nam_sync()
  unreachable
}

declare void @__nam_sync()

;--- integers
; RUN: nam-opt --passes=emit_spirv --target=gpu %s | FileCheck %s --implicit-check-not=OpUndef
define void @f(i64 %a, i64 %b, i1 %c, i32 %n) {
; NVIDIA miscompiles a product with a single bit.
; CHECK: [[BIT:%.*]] = OpShiftRightLogical %ulong
; CHECK-NEXT: [[IS_SET:%.*]] = OpINotEqual %bool [[BIT]] %ulong_0
; CHECK-NEXT: OpSelect %ulong [[IS_SET]] {{%.*}} %ulong_0
; CHECK-NEXT: OpIMul %ulong
  %bit = lshr i64 %a, 63
  %chosen = mul i64 %bit, %b
  %product = mul i64 %a, %b
; It would saturate this in 32 bits, if it saw the zero.
; CHECK: [[DIFFERENCE:%.*]] = OpISub %ulong
; CHECK: [[HIDDEN:%.*]] = OpBitwiseXor %ulong %ulong_0
; CHECK-NEXT: OpSelect %ulong {{%.*}} [[DIFFERENCE]] [[HIDDEN]]
  %difference = sub i64 %a, %b
  %saturated = select i1 %c, i64 %difference, i64 0
; Vulkan leaves OpSRem undefined for negative operands.
; CHECK-NEXT: OpSDiv %uint
; CHECK-NEXT: OpIMul %uint
; CHECK-NEXT: OpISub %uint
  %remainder = srem i32 %n, 7
; CHECK-NEXT: OpIAdd %uint %uint_0
  %frozen = freeze i32 undef
  %sum = add i32 %frozen, %n
  ret void
}

define void @nam.entry() {
  ret void
}

;--- floats
; RUN: nam-opt --passes=emit_spirv --target=gpu %s | FileCheck %s
define void @f(float %x) {
; Older lavapipe would fold an addition of zero, and lose the sign.
; CHECK: [[ZERO:%.*]] = OpSelect %float {{%.*}} %float_0{{$}}
; CHECK-NEXT: OpFAdd %float {{%.*}} [[ZERO]]
  %sum = fadd float %x, 0.0
; NVIDIA would drop a conversion to half and back.
; CHECK: [[HALF:%.*]] = OpFConvert %half
; CHECK: [[HIDDEN:%.*]] = OpSelect %half {{%.*}} [[HALF]]
; CHECK-NEXT: OpFConvert %float [[HIDDEN]]
  %half = fptrunc float %x to half
  %back = fpext half %half to float
; Drivers are dependable only on the ordered comparisons.
; CHECK-NEXT: [[OPPOSITE:%.*]] = OpFOrdGreaterThanEqual
; CHECK-NEXT: OpLogicalNot %bool [[OPPOSITE]]
  %less_or_unordered = fcmp ult float %x, %back
  ret void
}

define void @nam.entry() {
  ret void
}

;--- loads
; Lavapipe loads from a uniform address even if no lane is active. The arguments' address is always valid.
; RUN: nam-opt --passes=emit_spirv --target=gpu %s | FileCheck %s
; CHECK: [[OFFSET:%.*]] = OpUConvert %ulong
; CHECK: [[ARGUMENTS:%.*]] = OpLoad %ulong
; CHECK-NEXT: OpConvertUToPtr {{%.*}} [[ARGUMENTS]]
; CHECK: [[POINTER:%.*]] = OpLoad %ulong
; CHECK-NEXT: OpIAdd %ulong [[POINTER]] [[OFFSET]]
define void @nam.entry() {
  %arguments = call ptr @nam.arguments_address()
  %p = load ptr, ptr %arguments
  %x = load i32, ptr %p
  ret void
}

declare ptr @nam.arguments_address()

;--- private_array
; For NVIDIA its index is masked, and it starts zeroed if stores fill parts of words. For older lavapipe, the index
; gets an opaque zero.
; RUN: nam-opt --passes=classify_accesses,place_objects,emit_spirv --target=gpu %s | FileCheck %s
; CHECK: [[ZEROS:%.*]] = OpConstantNull %_arr_uint_uint_6
; CHECK: [[ARRAY:%.*]] = OpVariable {{%.*}} Function [[ZEROS]]
; CHECK: [[MASKED:%.*]] = OpBitwiseAnd %uint {{%.*}} %uint_7
; CHECK-NEXT: [[INDEX:%.*]] = OpIAdd %uint [[MASKED]]
; CHECK-NEXT: OpAccessChain {{%.*}} [[ARRAY]] [[INDEX]]
define void @f(i64 %i) {
  %array = alloca [6 x i32]
  %p = getelementptr i32, ptr %array, i64 %i
  store i8 1, ptr %array
  %x = load i32, ptr %p
  ret void
}

define void @nam.entry() {
  ret void
}

;--- ordered_in_tile
; Older lavapipe takes an ordering at the workgroup's scope, 2, for a barrier. So it gets the queue family's, 5.
; RUN: nam-opt --passes=classify_accesses,place_objects,emit_spirv --target=gpu %s | FileCheck %s
; CHECK: OpBranchConditional
; CHECK: [[USUAL:%.*]] = OpAtomicIAdd %uint {{%[0-9]+}} %uint_2
; CHECK: [[WIDER:%.*]] = OpAtomicIAdd %uint {{%[0-9]+}} %uint_5
; CHECK: OpPhi %uint [[USUAL]] {{%.*}} [[WIDER]]
@nam.tile.count = external global i32

define void @nam.entry() {
  %old = atomicrmw add ptr @nam.tile.count, i32 1 seq_cst
  ret void
}

;--- barriers
; A barrier's semantics are 24840 for tile memory alone, and 64 more with device memory.
; RUN: nam-opt --passes=emit_spirv --target=gpu %s | FileCheck %s
; CHECK: OpStore {{.*}} Aligned|NonPrivatePointer
; CHECK: OpControlBarrier %uint_2 %uint_2 %uint_24904
; CHECK: OpControlBarrier %uint_2 %uint_2 %uint_24840
define void @nam.entry() {
  store i32 1, ptr null
  call void @__nam_sync()
  call void @__nam_sync(), !nam.tile_only !{}
  ret void
}

declare void @__nam_sync()

;--- subgroups
; The workgroup is one row, and a cell's index comes from its subgroup and its lane.
; RUN: nam-opt --passes=emit_spirv --target=gpu %s | FileCheck %s
; CHECK: LocalSizeId {{%.*}} %uint_1 %uint_1
; CHECK: BuiltIn SubgroupLocalInvocationId
; CHECK: [[CELL:%.*]] = OpUMod %uint
; CHECK: OpGroupNonUniformShuffle %uint %uint_3 [[CELL]] %uint_0
define void @nam.entry() {
  %cell = call i32 @__nam_cell_id(i32 0)
  %first = call i32 @__nam_subgroup_shuffle(i32 %cell, i32 0)
  ret void
}

declare i32 @__nam_cell_id(i32)
declare i32 @__nam_subgroup_shuffle(i32, i32)

;--- fires_ballot_of_a_bit
; The bit is tested where it is, with no shift.
; RUN: nam-opt --passes=emit_spirv --target=gpu %s | FileCheck %s
; CHECK: [[BIT:%.*]] = OpBitwiseAnd %uint {{%.*}} %uint_8
; CHECK-NEXT: OpINotEqual %bool [[BIT]]
define void @f(i32 %x) {
  %shifted = lshr i32 %x, 3
  %bit = and i32 %shifted, 1
  %mask = call i32 @__nam_subgroup_ballot(i32 %bit, i32 0)
  ret void
}

define void @nam.entry() {
  ret void
}

declare i32 @__nam_subgroup_ballot(i32, i32)

;--- holds_back_ballot_of_a_bit
; RUN: sed 's/, 1$/, 3/' %S/fires_ballot_of_a_bit | nam-opt --passes=emit_spirv --target=gpu - | FileCheck %s
; CHECK: [[BITS:%.*]] = OpBitwiseAnd %uint {{%.*}} %uint_3
; CHECK-NEXT: OpINotEqual %bool [[BITS]]

;--- fires_exit_block
; A cheap block on the way out of a loop stays inside it, which spares a guard after the loop.
; RUN: nam-opt --passes=emit_spirv --target=gpu %s | FileCheck %s
; CHECK: OpLoopMerge [[AFTER:%[0-9]+]]
; CHECK: OpISub
; CHECK: [[AFTER]] = OpLabel
; CHECK-NEXT: OpReturnValue
define i32 @f(i1 %found, i1 %more, i32 %x) {
  br label %loop
loop:
  br i1 %found, label %exit, label %latch
exit:
  %difference = sub i32 %x, 1
  br label %done
latch:
  br i1 %more, label %loop, label %done
done:
  ret i32 0
}

define void @nam.entry() {
  ret void
}

declare void @__nam_sync()

;--- holds_back_exit_block
; RUN: sed '/^exit:/a call void @__nam_sync()' %S/fires_exit_block | nam-opt --passes=emit_spirv --target=gpu - | FileCheck %s
; CHECK: OpLoopMerge [[AFTER:%[0-9]+]]
; CHECK: [[AFTER]] = OpLabel
; CHECK: OpISub
