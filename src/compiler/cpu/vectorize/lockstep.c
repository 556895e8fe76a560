/* Lockstep loops, a kind of loop versioning. The lanes leave a loop such as `for (i = x; i < n; i += stride)` at
 * different times, but only in its last iteration or two. So an unmasked copy goes before it:
 *
 *     if (the gang is full)
 *         do body; while ((i += stride) < n in every lane);
 *     the loop as it was, for the lanes that have not finished */
#include "cpu/vectorize/shapes.h"

#include "ir/build.h"
#include "transform/clone_loops.h"

/* In instructions: for one loop, beyond which its mask costs next to nothing, and for all. */
enum { LARGEST_LOOP = 80, MOST_COPIED = 400 };

static Value latch_branch(const Loop *loop) { return LLVMGetBasicBlockTerminator(latch_of(loop)); }

/* Whether it is an innermost loop whose only exit is at its latch, where it compares a strided counter with a bound. */
static bool is_counted(const GangShapes *shapes, const Loop *loop) {
    if (loop->has_inner_loop || !LLVMIsAPHINode(LLVMGetFirstInstruction(header_of(loop)))) return false;
    EACH(block, loop->blocks)
        if ((exit_from(loop, *block) != NULL) != (*block == latch_of(loop))) return false;
    return strided_operand(shapes, LLVMGetCondition(latch_branch(loop)));
}

static Value all_go_round(Value branch, Block top) {
    Value test = LLVMGetCondition(branch);
    LLVMIntPredicate how = LLVMGetICmpPredicate(test);
    if (LLVMGetSuccessor(branch, 0) != top) how = inverse_predicate(how);
    return ir_call_to(INTRINSIC_IN_EVERY_LANE, VALUES(ir_compare(how, operand(test, 0), operand(test, 1))));
}

/* The lanes' own test is needed only once some of them leave. */
static void sink_test(Value branch) {
    Value test = LLVMGetCondition(branch);
    insert_before(branch);
    LLVMSetCondition(branch, ir_clone(test));
    if (!LLVMGetFirstUse(test)) replace(test, NULL);
}

/* Gives each phi of `to` an entry for the current block: the value that the matching phi of `like` gets from `from`. */
static void add_entries(Block to, Block like, Block from) {
    Value model = LLVMGetFirstInstruction(like);
    EACH_PHI(phi, to) add_incoming(phi, incoming_from(model, from), current_block()), model = next_phi(model);
}

/* The iterations between two yields are a loop of their own, so that values stay in registers throughout. */
static void add_yield(Block outer, Block top, Block latch) {
    Block yields = block_before(top);
    insert_at_end(yields);
    add_entries(outer, top, latch);
    ir_call_to(INTRINSIC_YIELD, NO_VALUES);
    ir_jump(outer);
    insert_before(LLVMGetFirstInstruction(top));
    Value left = ir_phi(i32), jump = LLVMGetBasicBlockTerminator(latch);
    insert_before(jump);
    Value rest = ir_sub(left, ir_i32(1));
    LLVMAddIncoming(left, (Value[]){ir_i32(ITERATIONS_PER_YIELD), rest}, (Block[]){outer, latch}, 2);
    ir_branch(ir_is_nonzero(rest), top, yields);
    replace(jump, NULL);
}

static Block add_step_before(const Loop *loop) {
    insert_at_end(add_preheader(loop, &(Map){0}));
    return block_of(ir_jump(header_of(loop)));
}

/* before -> outer -> top <-> the copy -> its old exit test, which leads out, or through `after` to the old loop. For a
 * partial gang, before -> after. */
static void add_lockstep_loop(const Loop *loop, bool yields) {
    Block before = add_step_before(loop), outer = add_step_before(loop), top;
    const Map *copy = unroll_in_front(loop, 1, &top);
    Block leaves = copy_of_block(copy, latch_of(loop)), after = block_before(header_of(loop));
    Value branch = LLVMGetBasicBlockTerminator(leaves);
    insert_at_end(top);
    ir_jump(copy_of_block(copy, header_of(loop)));

    Value first = LLVMGetFirstInstruction(outer), round = LLVMGetFirstInstruction(top);
    EACH_PHI(phi, header_of(loop)) {
        insert_at_end(after);
        Value start = ir_phi(type_of(phi));
        add_incoming(start, incoming_from(first, before), before);
        add_incoming(start, incoming_from(round, leaves), leaves);
        LLVMSetOperand(phi, LLVMGetIncomingBlock(phi, 0) != top, start);
        move_incoming(phi, top, after);
        first = next_phi(first), round = next_phi(round);
    }
    insert_at_end(after);
    ir_jump(header_of(loop));
    replace(LLVMGetBasicBlockTerminator(before), NULL);
    insert_at_end(before);
    ir_branch(ir_call_to(INTRINSIC_IS_FULL, NO_VALUES), outer, after);

    Block latch = block_before(after);
    split_before(branch);
    ir_branch(all_go_round(branch, top), latch, leaves);
    sink_test(branch);
    redirect(branch, top, after);
    EACH_PHI(phi, top) move_incoming(phi, leaves, latch);
    insert_at_end(latch);
    ir_jump(top);
    set_flag(latch_branch(loop), RARE);
    if (yields) add_yield(outer, top, latch);
}

void add_lockstep_loops(Kernel *nam) {
    if (!has_cycle(entry_of(nam))) return;
    const GangShapes *shapes = find_shapes(executor_of(nam), executor_of(nam)->isa->lanes, false);
    LoopList chosen = {0};
    Map yielding = {0};
    size_t copied = 0;
    EACH(loop, shapes->loops.loops) {
        if (!is_divergent_loop(shapes, *loop) || !is_counted(shapes, *loop)) continue;
        size_t size = loop_instructions(*loop).count;
        if (size > LARGEST_LOOP || (copied += size) > MOST_COPIED) continue;
        PUSH(chosen, *loop);
        if (should_yield(shapes, *loop)) set_add(&yielding, *loop);
    }
    if (!chosen.count) return;
    EACH(loop, chosen) add_lockstep_loop(*loop, set_has(&yielding, *loop));
    restore_normal_loops(nam, "");
}
