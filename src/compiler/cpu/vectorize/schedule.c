/* Instruction scheduling for register pressure. Code for a GPU, whose threads have hundreds of registers, advances many
 * sums in turn. A CPU would spill each at every step. So where a block has more results than registers, the whole
 * dependence chains of a few results run at once: enough of them to keep the processor busy.
 *
 *     a += x0; b += y0; ... z += w0; a += x1; b += y1    =>    a += x0; b += y0; a += x1; b += y1; ... z += w0 */
#include "cpu/vectorize/shapes.h"
#include "ir/build.h"

enum { MOST_RESULTS = 16, BUSY_REGISTERS = 8, LONGEST_UNUSED = 32 /* instructions */ };

static ValueList results_of(Block block) {
    ValueList results = {0};
    EACH_INSTRUCTION(instruction, block) {
        bool leaves = false;
        EACH_USER(user, instruction) leaves |= block_of(user) != block || LLVMIsAPHINode(user);
        if (leaves && is_vector(type_of(instruction)) &&
            (LLVMIsABinaryOperator(instruction) || is_pure_call(instruction)))
            PUSH(results, instruction);
    }
    return results;
}

static bool is_step(Value value, Block block) {
    return (LLVMIsABinaryOperator(value) || is_pure_call(value)) && block_of(value) == block &&
           !LLVMGetNextUse(LLVMGetFirstUse(value));
}

/* Sinks each step to just before its one user. Going backwards, an instruction that has been moved is the next to be
 * visited. */
static void sink_to_users(Block block) {
    for (Value user = LLVMGetLastInstruction(block); user && !LLVMIsAPHINode(user);
         user = LLVMGetPreviousInstruction(user)) {
        for (unsigned i = 0; i < operand_count(user); i++) {
            if (!is_step(operand(user, i), block)) continue;
            insert_before(user);
            ir_move(operand(user, i));
        }
    }
}

/* The steps that only this result needs, which sink_to_users has put right before it; the last first. Empty if the
 * block itself uses the result. */
static ValueList chain_of(Value result) {
    ValueList chain = {0};
    EACH_USER(user, result)
        if (block_of(user) == block_of(result) && !LLVMIsAPHINode(user)) return chain;
    Map members = {0};
    Value step = result;
    do {
        PUSH(chain, step);
        set_add(&members, step);
        step = LLVMGetPreviousInstruction(step);
    } while (step && LLVMGetFirstUse(step) && is_step(step, block_of(result)) &&
             set_has(&members, LLVMGetUser(LLVMGetFirstUse(step))));
    return chain;
}

/* Interleaves the chains where the last of them stood. It moves on to the next chain after a step of the result's own
 * kind, so that a product stays beside its sum. */
static void interleave(const Value *results, size_t count) {
    ValueList *chains = NEW_ARRAY(ValueList, count);
    for (size_t i = 0; i < count; i++) chains[i] = chain_of(results[i]);
    insert_before(LLVMGetNextInstruction(results[count - 1]));
    for (bool has_moved = true; has_moved;) {
        has_moved = false;
        for (size_t i = 0; i < count; i++) {
            for (bool goes_on = true; goes_on && chains[i].count; has_moved = true) {
                Value step = POP(chains[i]);
                ir_move(step);
                goes_on = opcode_of(step) != opcode_of(results[i]);
            }
        }
    }
}

/* The load that gives a vector, by itself or as a splat; or NULL. */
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

static void schedule_gang(Value gang, const InstructionSet *isa) {
    EACH_BLOCK(block, gang) {
        ValueList results = results_of(block);
        if (results.count <= MOST_RESULTS) continue;
        sink_to_users(block);
        results = results_of(block);
        size_t together = MAX(BUSY_REGISTERS * isa->register_bytes / size_of(type_of(results.at[0])), 1);
        for (size_t i = 0; i < results.count; i += together)
            interleave(results.at + i, MIN(together, results.count - i));
        reload_in_block(block);
        simplify_addresses(block);
    }
}

void reduce_register_pressure(Kernel *nam) {
    const Executor *code = executor_of(nam);
    EACH(gang, code->gangs) schedule_gang(*gang, code->isa);
}
