/* Marks each loop that has `#pragma nounroll`, so that the pragma reaches SPIR-V as DontUnroll. Once LLVM has optimised
 * the code, its own hints look the same. */
#include "kernel/kernel.h"

void mark_nounroll_pragmas(Kernel *file) {
    EACH_FUNCTION(function, file->module)
        EACH_BLOCK(block, function)
            if (is_kept_rolled(block)) add_loop_hint(block, ROLLED_BY_PRAGMA);
}
