/* E0014: a limit on the total size of the constants that are compiled into a nam. The IR does not change. */
#include "kernel/kernel.h"
#include "support/limits.h"

/* In bytes. Compiling a constant takes some 150 times its size in memory. */
enum { MOST_COMPILED_IN = 32 << 20 };

void limit_constants(Kernel *nam) {
    uint64_t bytes = 0;
    EACH_GLOBAL(global, nam->module)
        if (!LLVMIsDeclaration(global) && LLVMIsGlobalConstant(global))
            bytes += size_of(LLVMGlobalGetValueType(global));
    check_limit(bytes, MOST_COMPILED_IN, "bytes of constants that must be compiled in",
                "a table of any size is sent from the host if it has a name, holds no pointers, and is the same there");
}
