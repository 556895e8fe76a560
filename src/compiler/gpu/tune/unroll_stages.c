/* Has LLVM unroll a short loop of barriers fully, if that makes costly arithmetic constant, as in the stages of a
 * Fourier transform. LLVM by itself weighs only the loop's size.
 *
 *     for (h = 1; h < 512; h *= 2) { f(x / h); sync(); }    =>    f(x); sync(); f(x * 0.5f); sync(); ... */
#include "analysis/trip_counts.h"
#include "kernel/kernel.h"

enum { MOST_STAGES = 12, MOST_UNROLLED = 2000 /* instructions, before the library's are inlined */ };

static bool divides_by_counter(const TripCounts *trips, const Loop *loop, Value instruction) {
    if (!is_division(instruction) && opcode_of(instruction) != LLVMFDiv) return false;
    Value divisor = operand(instruction, 1);
    if (opcode_of(divisor) == LLVMSIToFP || opcode_of(divisor) == LLVMUIToFP) divisor = operand(divisor, 0);
    return varies_in(loop, divisor) && typical_value(trips, divisor);
}

static bool gains(const TripCounts *trips, const Loop *loop) {
    size_t stages = trip_count(trips, loop);
    if (!stages || stages > MOST_STAGES || loop->parent || !any_in_loop(loop, is_collective)) return false;
    ValueList body = loop_instructions(loop);
    bool folds = false;
    EACH(instruction, body) folds |= divides_by_counter(trips, loop, *instruction);
    return folds && stages * body.count <= MOST_UNROLLED;
}

void unroll_stages(Kernel *nam) {
    if (!(nam->flags & NAM_IS_COLLECTIVE) || (nam->flags & NAM_IS_CHECKED)) return;
    LoopForest forest = find_loops(entry_of(nam));
    TripCounts trips = count_trips(&forest);
    EACH(loop, forest.loops)
        if (gains(&trips, *loop) && !has_loop_hint(latch_of(*loop), "llvm.loop.unroll."))
            add_loop_hint(latch_of(*loop), "llvm.loop.unroll.full");
}
