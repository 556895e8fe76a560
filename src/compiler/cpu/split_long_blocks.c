/* Splits very long blocks into short ones, since LLVM's instruction selection takes quadratic time in a block. */
#include "cpu/executor.h"

#include "analysis/code_metrics.h"
#include "ir/build.h"
#include "ir/llvm_passes.h"

enum { LONGEST_BLOCK = 4000, PIECE = 500 }; /* in instructions */

static void split_block(Block block) {
    size_t length = 0;
    EACH_INSTRUCTION(instruction, block) {
        if (LLVMIsAPHINode(instruction) || LLVMIsAAllocaInst(instruction)) length = 0;
        if (++length % PIECE == 0) ir_jump(split_before(instruction));
    }
}

/* The vectoriser keeps to limits of its own. The option lasts for the process, so this pass is for a worker. */
void split_long_blocks(Kernel *nam) {
    if (executor_of(nam)->info.lanes > 1 || measure_module(nam->module).longest_block <= LONGEST_BLOCK) return;
    set_llvm_option("-disable-cgp"); /* CodeGenPrepare would join the blocks again. */
    EACH_FUNCTION(function, nam->module) {
        if (!LLVMIsDeclaration(function)) hoist_static_allocas(function);
        EACH_BLOCK(block, function) split_block(block);
    }
}
