/* Passes for collective nams: those that hold a barrier or a subgroup operation, which cells must reach together. */
#include "analysis/calls.h"
#include "analysis/loops.h"
#include "ir/build.h"
#include "ir/llvm_passes.h"
#include "kernel/kernel.h"

void find_collectives(Kernel *nam) {
    Map collective = functions_reaching(nam->module, is_collective);
    if (set_has(&collective, entry_of(nam))) nam->flags |= NAM_IS_COLLECTIVE;
    nam->has_fragments = calls_to(nam->module, INTRINSIC_UNIT_SIDE).count;
    if (nam->has_fragments) nam->flags |= NAM_NEEDS_SUBGROUP_ROWS;
}

/* Barriers must be in the entry before a CPU's code is cut at them. */
void inline_collectives(Kernel *nam) {
    if (nam->flags & NAM_IS_COLLECTIVE) inline_functions(nam->module, functions_reaching(nam->module, is_collective));
}

/* LLVM may split a loop with several back edges into nested loops, after which the cells of a tile reach a barrier in
 * different iterations. It leaves a loop whole if its header holds a convergent call, so this adds one:
 *
 *     for (;;) { if (a) continue; sync(); }   =>   for (;;) { nam.convergent_nop(); if (a) continue; sync(); } */
void protect_collective_loops(Kernel *nam) {
    if (!(nam->flags & NAM_IS_COLLECTIVE)) return;
    LoopForest forest = find_loops(entry_of(nam));
    EACH(loop, forest.loops) {
        Block header = forest.nodes.at[(*loop)->header].block;
        if (!header || !any_in_loop(*loop, is_collective)) continue;
        Value first = LLVMGetFirstInstruction(header);
        (LLVMIsAPHINode(first) ? insert_after : insert_before)(first);
        ir_call_to(INTRINSIC_CONVERGENT_NOP, NO_VALUES);
    }
}
