/* A GPU's cell has hundreds of registers, and code written for it advances many sums in turn. A CPU would load and
 * store each at every step. So where a block has more results than fit, each result's whole chain of steps runs at
 * once. */
#include "cpu/vector/widener.h"

#include "ir/build.h"

enum { MOST_RESULTS = 16 };

static size_t count_results(Block block) {
    size_t count = 0;
    EACH_INSTRUCTION(instruction, block) {
        bool leaves = false;
        EACH_USER(user, instruction) leaves |= block_of(user) != block || LLVMIsAPHINode(user);
        count += leaves && is_vector(type_of(instruction)) && LLVMIsABinaryOperator(instruction);
    }
    return count;
}

static bool is_step(Value value, Block block) {
    return (LLVMIsABinaryOperator(value) || is_pure_call(value)) && block_of(value) == block &&
           !LLVMGetNextUse(LLVMGetFirstUse(value));
}

/* Going backwards, an instruction that has been moved is the next to be visited. */
static void shorten_in_block(Block block) {
    for (Value user = LLVMGetLastInstruction(block); user && !LLVMIsAPHINode(user);
         user = LLVMGetPreviousInstruction(user)) {
        for (unsigned i = 0; i < operand_count(user); i++) {
            if (!is_step(operand(user, i), block)) continue;
            LLVMInstructionRemoveFromParent(operand(user, i));
            insert_before(user);
            LLVMInsertIntoBuilder(builder(), operand(user, i));
        }
    }
}

void shorten_chains(Value gang) {
    EACH_BLOCK(block, gang)
        if (count_results(block) > MOST_RESULTS) shorten_in_block(block);
}
