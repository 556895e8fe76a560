/* Finds nam_executor.steps, by which the runtime tells a dispatch that is too short to share among threads. */
#include "cpu/executor.h"

#include "analysis/calls.h"

void estimate_steps(Kernel *nam) {
    if (has_cycle(entry_of(nam))) return;
    uint64_t steps = 0;
    EACH_IN_FUNCTION(instruction, entry_of(nam)) {
        int64_t bytes = 0;
        if (defined_callee(instruction)) return;
        if (is_memory_intrinsic(instruction) && !integer_constant(operand(instruction, 2), &bytes)) return;
        steps += 1 + (uint64_t)bytes / 8;
    }
    executor_of(nam)->info.steps = steps;
}
