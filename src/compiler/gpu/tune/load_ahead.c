/* A tile that loads a block, meets at a barrier and works on it has all its cells waiting for memory at once. So the
 * next iteration's loads start after the barrier, and arrive during the work. The last iteration loads its own block
 * again, which needs no branch. */
#include "gpu/tune/batches.h"

#include "analysis/speculation.h"
#include "gpu/tune/foresight.h"
#include "ir/build.h"

enum { MOST_WORDS = 16, MOST_EXAMINED = 64 }; /* of loads, which take registers throughout */

/* Computes a value of the loop again at the insertion point. `copies` has what stands for the header's phis. */
static Value compute(const InnerLoop *loop, Value value, Map *copies) {
    if (!is_inside(loop, value) || set_has(copies, value)) return copy_of(copies, value);
    Value copy = LLVMInstructionClone(value);
    for (unsigned i = 0; i < operand_count(value); i++)
        LLVMSetOperand(copy, i, compute(loop, operand(value, i), copies));
    LLVMInsertIntoBuilder(builder(), copy);
    return map_at(copies, value)->pointer = copy;
}

/* Whether the loop goes on from its one exit, in the iteration whose phis `copies` has. */
static Value stays(const InnerLoop *loop, Block exiting, Map *copies) {
    Value branch = LLVMGetBasicBlockTerminator(exiting), condition = compute(loop, LLVMGetCondition(branch), copies);
    return LLVMGetSuccessor(branch, 0) == exit_of(loop, exiting) ? ir_not(condition) : condition;
}

/* The phis that these values need, as they are in the next iteration. */
static Map next_phis(const InnerLoop *loop, ValueList values, Map *same) {
    Map next = {0};
    EACH(value, values) {
        Needs needs = needs_of(loop, *value);
        EACH_PHI(phi, header_of(loop)) {
            Value then = set_has(&needs.seen, phi) ? compute(loop, incoming_from(phi, loop->latch), same) : NULL;
            if (then) map_at(&next, phi)->pointer = then;
        }
    }
    return next;
}

static Map load_next(const InnerLoop *loop, Block exiting, ValueList loads) {
    Map same = {0};
    EACH_PHI(phi, header_of(loop)) map_at(&same, phi)->pointer = phi;
    Map tested = next_phis(loop, VALUES(LLVMGetCondition(LLVMGetBasicBlockTerminator(exiting))), &same);
    Value goes_on = stays(loop, exiting, exiting == loop->latch ? &same : &tested);
    Map next = next_phis(loop, loads, &same);
    EACH_PHI(phi, header_of(loop))
        if (set_has(&next, phi)) map_at(&next, phi)->pointer = ir_select(goes_on, copy_of(&next, phi), phi);
    EACH(load, loads) compute(loop, *load, &next);
    return next;
}

/* Returns the block that now leads into the loop. The loop may leave before it loads. */
static Block load_first(const InnerLoop *loop, Block exiting, ValueList loads, Map *first) {
    Block gate = open_gate(loop, first), guarded = block_before(header_of(loop)), join = block_before(header_of(loop));
    insert_at_end(gate);
    ir_branch(exiting == loop->latch ? ir_int(i1, 1) : stays(loop, exiting, first), guarded, join);
    insert_at_end(guarded);
    EACH(load, loads) compute(loop, *load, first);
    ir_jump(join);
    insert_at_end(join);
    EACH(load, loads) {
        Value result = ir_phi(type_of(*load));
        add_incoming(result, copy_of(first, *load), guarded);
        add_incoming(result, LLVMConstNull(type_of(*load)), gate);
        map_at(first, *load)->pointer = result;
    }
    ir_jump(header_of(loop));
    EACH_PHI(phi, header_of(loop)) move_incoming(phi, gate, join);
    return join;
}

/* Returns the first barrier that every iteration reaches after some loads that suit, or NULL. */
static Value find_loads(const InnerLoop *loop, Block exiting, ValueList *loads) {
    unsigned words = 0, examined = 0;
    EACH(block, loop->blocks) {
        if (*block == exiting && exiting != loop->latch) continue;
        EACH_INSTRUCTION(instruction, *block) {
            if (is_call_to(instruction, INTRINSIC_SYNC) && loads->count && set_has(&loop->certain, *block))
                return instruction;
            if (!is_early_load(loop, instruction)) continue;
            if (++examined > MOST_EXAMINED) return NULL;
            Needs needs = needs_of(loop, address_of(instruction));
            if (needs.is_unknown || needs.needs_loads || !needs.varies) continue;
            if ((words += words_of(type_of(instruction))) > MOST_WORDS) return NULL;
            PUSH(*loads, instruction);
        }
    }
    return NULL;
}

/* The header or the latch, if the loop has no other exit; else NULL. */
static Block only_exit(const InnerLoop *loop) {
    BlockList exiting = {0};
    EACH(block, loop->blocks)
        if (exit_of(loop, *block)) PUSH(exiting, *block);
    return exiting.count == 1 && (*exiting.at == header_of(loop) || *exiting.at == loop->latch) ? *exiting.at : NULL;
}

unsigned load_ahead(const InnerLoop *loop) {
    Needs exits = needs_of_exits(loop);
    Block exiting = only_exit(loop);
    if (!exiting || exits.is_unknown || exits.needs_loads || !is_plain_loop(loop, true)) return 0;
    ValueList loads = {0};
    Value barrier = find_loads(loop, exiting, &loads);
    if (!barrier) return 0;

    Map first = {0};
    Block entry = load_first(loop, exiting, loads, &first);
    insert_after(barrier);
    Map next = load_next(loop, exiting, loads);
    EACH(load, loads) {
        insert_before(LLVMGetFirstInstruction(header_of(loop)));
        Value arrived = ir_phi(type_of(*load));
        add_incoming(arrived, copy_of(&first, *load), entry);
        add_incoming(arrived, copy_of(&next, *load), loop->latch);
        replace(*load, arrived);
    }
    return (unsigned)first.count;
}
