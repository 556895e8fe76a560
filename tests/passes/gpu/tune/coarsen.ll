; One invocation runs the same cell of several tiles.

;--- loads_first
; RUN: nam-opt --passes=coarsen --target=gpu %s | FileCheck %s
; CHECK: shl nuw i32 {{%.*}}, 2
; CHECK-NOT: store
; CHECK-COUNT-4: load float
; CHECK-COUNT-4: store float
@nam.arguments = external constant [32 x i8], align 16

define void @nam.entry() !nam !0 {
start:
  %in = load ptr, ptr @nam.arguments
  %out = load ptr, ptr getelementptr (i8, ptr @nam.arguments, i64 8)
  %tile = call i32 @__nam_group_id(i32 0)
  %from = getelementptr float, ptr %in, i32 %tile
  %to = getelementptr float, ptr %out, i32 %tile
  %value = load float, ptr %from
  store float %value, ptr %to
  ret void
}

declare i32 @__nam_group_id(i32)

!0 = !{!{!"slot", !"extent=NAM_EXTENT_SLICE", !"element_size=4", !"effects=NAM_SLOT_READ"},
       !{!"slot", !"offset=8", !"extent=NAM_EXTENT_SLICE", !"element_size=4", !"effects=NAM_SLOT_WRITTEN"},
       !{!"kernel", !"tiles=4"}}

;--- shared_loop
; The cells run one loop together, and share the load that is the same for all.
; RUN: nam-opt --passes=coarsen --target=gpu %s | FileCheck %s
; CHECK: phi
; CHECK: load float
; CHECK-NOT: load float
; CHECK-COUNT-2: fadd float
; CHECK: br i1
; CHECK-COUNT-2: store float
@nam.arguments = external constant [32 x i8], align 16

define void @nam.entry() !nam !0 {
start:
  %in = load ptr, ptr @nam.arguments
  %out = load ptr, ptr getelementptr (i8, ptr @nam.arguments, i64 8)
  %tile = call i32 @__nam_group_id(i32 0)
  %first = uitofp i32 %tile to float
  br label %loop
loop:
  %i = phi i32 [ 0, %start ], [ %next, %loop ]
  %sum = phi float [ %first, %start ], [ %total, %loop ]
  %from = getelementptr float, ptr %in, i32 %i
  %value = load float, ptr %from
  %total = fadd float %sum, %value
  %next = add i32 %i, 1
  %more = icmp ult i32 %next, 1000
  br i1 %more, label %loop, label %done
done:
  %to = getelementptr float, ptr %out, i32 %tile
  store float %total, ptr %to
  ret void
}

declare i32 @__nam_group_id(i32)

!0 = !{!{!"slot", !"extent=NAM_EXTENT_SLICE", !"element_size=4", !"effects=NAM_SLOT_READ"},
       !{!"slot", !"offset=8", !"extent=NAM_EXTENT_SLICE", !"element_size=4", !"effects=NAM_SLOT_WRITTEN"},
       !{!"kernel", !"tiles=2"}}

;--- written_memory
; Cells run in no particular order, but each keeps its own: a load stays after the store before it.
; RUN: sed 's/effects=NAM_SLOT_READ/&|NAM_SLOT_WRITTEN/; s/^  %value =/  store i8 0, ptr %from &/' %S/loads_first | nam-opt --passes=coarsen --target=gpu - | FileCheck %s
; CHECK-NOT: load float
; CHECK-COUNT-4: store i8 0
; CHECK-COUNT-4: load float

;--- divergent_branch
; Cells that take the same branch run it together. Those that do not run one after the other, in a loop.
; RUN: nam-opt --passes=coarsen --target=gpu %s | FileCheck %s
; CHECK: [[DIFFER:%.*]] = xor i1
; CHECK: br i1 [[DIFFER]], label %[[APART:[0-9]+]],
; CHECK-COUNT-2: load float
; CHECK-COUNT-2: store float
; CHECK: {{^}}[[APART]]:
; CHECK: br i1 {{%.*}}, label %[[APART]],
; CHECK: load float
; CHECK-NEXT: store float
; CHECK-NOT: load float
@nam.arguments = external constant [32 x i8], align 16

define void @nam.entry() !nam !0 {
start:
  %in = load ptr, ptr @nam.arguments
  %out = load ptr, ptr getelementptr (i8, ptr @nam.arguments, i64 8)
  %tile = call i32 @__nam_group_id(i32 0)
  %inside = icmp ult i32 %tile, 1001
  br i1 %inside, label %copy, label %done
copy:
  %from = getelementptr float, ptr %in, i32 %tile
  %to = getelementptr float, ptr %out, i32 %tile
  %value = load float, ptr %from
  store float %value, ptr %to
  br label %done
done:
  ret void
}

declare i32 @__nam_group_id(i32)

!0 = !{!{!"slot", !"extent=NAM_EXTENT_SLICE", !"element_size=4", !"effects=NAM_SLOT_READ"},
       !{!"slot", !"offset=8", !"extent=NAM_EXTENT_SLICE", !"element_size=4", !"effects=NAM_SLOT_WRITTEN"},
       !{!"kernel", !"tiles=2"}}

;--- divergent_barrier
; With a barrier behind the branch, the cells that disagree run one after the other without a loop.
; RUN: sed 's/^  store float/  call void @__nam_sync() &/; $a declare void @__nam_sync()' %S/divergent_branch | nam-opt --passes=coarsen --target=gpu - | FileCheck %s --implicit-check-not=llvm.loop
; CHECK-COUNT-3: call void @__nam_sync()

;--- tile_stores
; Each cell's two stores stay together, but none passes a load of its variable.
; RUN: nam-opt --passes=coarsen --target=gpu %s | FileCheck %s
; CHECK: store i32 {{.*}}, ptr @[[FIRST:[a-z.0-9]+]],
; CHECK-NEXT: store i32 {{.*}} @[[FIRST]], i64 4)
; CHECK-NEXT: store i32 {{.*}}, ptr @[[SECOND:[a-z.0-9]+]],
; CHECK-NEXT: store i32 {{.*}} @[[SECOND]], i64 4)
; CHECK-COUNT-2: load i32
; CHECK-COUNT-2: store i32
@nam.tile.pair = external global [64 x i32], align 8

define void @nam.entry() !nam !0 {
  %tile = call i32 @__nam_group_id(i32 0)
  %cell = call i32 @__nam_cell_id(i32 0)
  %own = getelementptr i32, ptr @nam.tile.pair, i32 %cell
  store i32 %tile, ptr @nam.tile.pair
  store i32 %tile, ptr getelementptr (i8, ptr @nam.tile.pair, i64 4)
  %value = load i32, ptr %own
  store i32 %value, ptr getelementptr (i8, ptr @nam.tile.pair, i64 8)
  ret void
}

declare i32 @__nam_group_id(i32)
declare i32 @__nam_cell_id(i32)

!0 = !{!{!"kernel", !"tiles=2"}}
