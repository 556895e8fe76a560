#include "cpu/effort.h"

#include "analysis/bulk.h"
#include "ir/build.h"
#include "ir/llvm_passes.h"

/* In instructions. Beyond this, the code generator's slower passes are left out. */
enum { LARGE_EXECUTOR = 20000 };

/* In one function. Beyond these, only the fast instruction selector and register allocator take linear time. */
enum { MOST_INSTRUCTIONS = 20000, MOST_BRANCHES = 2000, MOST_CARRIED = 256 };

/* In instructions. Selection takes quadratic time in a block. */
enum { LONGEST_BLOCK = 4000, PIECE = 500 };

static void cut_block(Block block) {
    size_t length = 0;
    EACH_INSTRUCTION(instruction, block) {
        if (LLVMIsAPHINode(instruction) || LLVMIsAAllocaInst(instruction)) length = 0;
        if (++length % PIECE == 0) ir_jump(split_before(instruction));
    }
}

/* An alloca has a fixed place in the frame only while it is in the entry block. */
static void gather_objects(Value function) {
    Block entry = LLVMGetEntryBasicBlock(function);
    EACH_INSTRUCTION(object, entry) {
        if (!LLVMIsAAllocaInst(object) || !LLVMIsAConstant(operand(object, 0))) continue;
        if (object == LLVMGetFirstInstruction(entry)) continue;
        insert_before(LLVMGetFirstInstruction(entry));
        ir_move(object);
    }
}

static void cut_blocks(Module module) {
    set_llvm_option("-disable-cgp"); /* It would join them again. */
    EACH_FUNCTION(function, module) {
        if (LLVMIsDeclaration(function)) continue;
        gather_objects(function);
        EACH_BLOCK(block, function) cut_block(block);
    }
}

LLVMCodeGenOptLevel limit_effort(const Executor *code) {
    Module module = code->nam.module;
    Bulk bulk = greatest_bulk(module);
    /* The vectoriser has limits of its own. */
    bool is_scalar = code->facts.lanes == 1;
    if (is_scalar && bulk.longest_block > LONGEST_BLOCK) cut_blocks(module);
    if (is_scalar &&
        (bulk.instructions > MOST_INSTRUCTIONS || bulk.branches > MOST_BRANCHES || bulk.most_carried > MOST_CARRIED))
        return LLVMCodeGenLevelNone;
    return module_size(module) > LARGE_EXECUTOR ? LLVMCodeGenLevelLess : LLVMCodeGenLevelDefault;
}
