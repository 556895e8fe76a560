/* A GPU's cell has hundreds of registers, and code written for it advances many sums in turn. A CPU would load and
 * store each at every step. So where a block has more results than fit, each result's whole chain of steps runs at
 * once. */
#include "cpu/vector/widener.h"

#include "cpu/targets.h"
#include "ir/build.h"

enum { MOST_RESULTS = 16, LONGEST_UNUSED = 32 /* instructions */ };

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
            insert_before(user);
            ir_move(operand(user, i));
        }
    }
}

/* The load that gives a vector, by itself or spread over the lanes; or NULL. */
static Value load_behind(Value value) {
    if (LLVMIsAShuffleVectorInst(value) && LLVMIsAInsertElementInst(operand(value, 0)))
        return LLVMIsALoadInst(operand(operand(value, 0), 1));
    return is_vector(type_of(value)) ? LLVMIsALoadInst(value) : NULL;
}

static Value load_again(Value value, Value before) {
    insert_before(before);
    Value copy = ir_clone(value);
    unsigned from = LLVMIsAInsertElementInst(value) != NULL;
    if (!LLVMIsALoadInst(value)) LLVMSetOperand(copy, from, load_again(operand(value, from), copy));
    return copy;
}

/* The chains' operands do not fit either. One that has lain unused is loaded again, which saves copying it to the
 * stack. */
static void reload_in_block(Block block) {
    Map loads = {0}, copies = {0}, last_uses = {0};
    size_t time = LONGEST_UNUSED;
    EACH_INSTRUCTION(user, block) {
        time++;
        if (may_write(user))
            loads = (Map){0};
        else if (LLVMIsALoadInst(user))
            set_add(&loads, user);
        for (unsigned i = 0; (LLVMIsABinaryOperator(user) || is_pure_call(user)) && i < operand_count(user); i++) {
            Value value = operand(user, i), load = load_behind(value);
            if (!load || !set_has(&loads, load)) continue;
            if (time - map_get(&last_uses, value).number > LONGEST_UNUSED)
                map_at(&copies, value)->pointer = load_again(value, user);
            map_at(&last_uses, value)->number = time;
            LLVMSetOperand(user, i, map_get(&copies, value).pointer);
        }
    }
}

/* With its base in one register and no index, each of the many loads takes less room in the cache of decoded code. */
static void simplify_addresses(Block block) {
    Map bases = {0};
    EACH_INSTRUCTION(load, block) {
        if (!LLVMIsALoadInst(load) || !is_vector(type_of(load)) || !LLVMGetFirstUse(load)) continue;
        Value step = LLVMIsAGetElementPtrInst(address_of(load));
        if (!step || operand_count(step) != 2 || !LLVMIsAConstant(operand(step, 1))) continue;
        insert_before(load);
        MapValue *base = map_at(&bases, operand(step, 0));
        if (!base->pointer) base->pointer = opaque_copy(operand(step, 0));
        Value address = ir_clone(step);
        LLVMSetOperand(address, 0, base->pointer);
        LLVMSetOperand(load, 0, address);
    }
}

void shorten_chains(Value gang) {
    EACH_BLOCK(block, gang) {
        if (count_results(block) <= MOST_RESULTS) continue;
        shorten_in_block(block);
        reload_in_block(block);
        simplify_addresses(block);
    }
}
