/* LLVM may split a loop with several back edges into nested loops, after which the cells of a tile reach a barrier in
 * different iterations. It leaves a loop whole if the header holds a convergent call, so each loop with a collective
 * gets one that does nothing. */
#include "analysis/loops.h"
#include "ir/build.h"
#include "kernel/kernel.h"

static void anchor(Block header) {
    Value first = LLVMGetFirstInstruction(header);
    (LLVMIsAPHINode(first) ? insert_after : insert_before)(first);
    ir_call_to(INTRINSIC_ANCHOR, NO_VALUES);
}

void anchor_collective_loops(Kernel *nam) {
    if (!(nam->flags & NAM_IS_COLLECTIVE)) return;
    LoopForest forest = find_loops(entry_of(nam));
    EACH(loop, forest.loops) {
        Block header = forest.nodes.at[(*loop)->header].block;
        if (header && any_in_loop(*loop, is_collective)) anchor(header);
    }
}
