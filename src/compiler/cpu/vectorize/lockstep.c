/* The lanes leave a loop such as `for (i = x; i < n; i += stride)` apart, but only in its last iteration or two. So a
 * copy goes before it that needs no mask, and runs for as long as every lane is sure to go round again:
 *
 *     if (the gang is full)
 *         while (i + stride < n in every lane) body;
 *     the loop as it was, from there on */
#include "cpu/vectorize/shapes.h"

#include "ir/build.h"
#include "ir/llvm_passes.h"

/* In instructions: for one loop, beyond which its mask costs next to nothing, and for all. */
enum { LARGEST_LOOP = 80, MOST_COPIED = 400 };

enum { DEEPEST = 4 };

typedef struct {
    const Outline *blocks;
    int header, latch;
    bool yields;
    ValueList phis;
    Map copies; /* of the loop's blocks and values */
} Lockstep;

static Block block_at(const Lockstep *l, int place) { return l->blocks->at[place].block; }
static Value latch_branch(const Lockstep *l) { return LLVMGetBasicBlockTerminator(block_at(l, l->latch)); }

static bool is_made_in(const Lockstep *l, Value value) { return is_made_in_loop(l->blocks, value, l->header); }

/* Whether it can be computed as an iteration starts. */
static bool is_known_at_start(const Lockstep *l, Value value, int depth) {
    if (!is_made_in(l, value)) return true;
    LLVMOpcode opcode = opcode_of(value);
    if (opcode == LLVMPHI) return block_of(value) == block_at(l, l->header);
    bool is_step = opcode == LLVMAdd || opcode == LLVMSub || opcode == LLVMGetElementPtr || opcode == LLVMICmp;
    if (!depth || !(is_step || LLVMIsACastInst(value))) return false;
    for (unsigned i = 0; i < operand_count(value); i++)
        if (!is_known_at_start(l, operand(value, i), depth - 1)) return false;
    return true;
}

/* The loop's size if it is an innermost one that diverges only by such a test at its end; else 0. */
static size_t size_if_counted(const GangShapes *shapes, const Lockstep *l) {
    size_t size = 0;
    for (int place = l->header; place <= l->latch; place++) {
        if (l->blocks->at[place].loop != l->header) return 0;
        EACH(to, l->blocks->at[place].successors)
            if (place != l->latch && !is_in_loop(l->blocks, *to, l->header)) return 0;
        EACH_INSTRUCTION(instruction, block_at(l, place)) size++;
    }
    Value test = LLVMIsConditional(latch_branch(l)) ? LLVMGetCondition(latch_branch(l)) : NULL;
    return test && stepping_operand(shapes, test) && is_known_at_start(l, test, DEEPEST) ? size : 0;
}

static Value copy_of(const Lockstep *l, Value value) {
    Value copy = map_get(&l->copies, value).pointer;
    return copy ? copy : value;
}

static Block copy_of_block(const Lockstep *l, Block block) {
    return LLVMValueAsBasicBlock(copy_of(l, LLVMBasicBlockAsValue(block)));
}

static Value compute_at_start(const Lockstep *l, Value value) {
    if (!is_made_in(l, value) || LLVMIsAPHINode(value)) return copy_of(l, value);
    Value *operands = NEW_ARRAY(Value, operand_count(value));
    for (unsigned i = 0; i < operand_count(value); i++) operands[i] = compute_at_start(l, operand(value, i));
    Value copy = ir_clone(value);
    for (unsigned i = 0; i < operand_count(value); i++) LLVMSetOperand(copy, i, operands[i]);
    return copy;
}

static Value all_go_round(const Lockstep *l) {
    static const LLVMIntPredicate opposites[] = {
        [LLVMIntEQ] = LLVMIntNE,   [LLVMIntNE] = LLVMIntEQ,   [LLVMIntUGT] = LLVMIntULE, [LLVMIntUGE] = LLVMIntULT,
        [LLVMIntULT] = LLVMIntUGE, [LLVMIntULE] = LLVMIntUGT, [LLVMIntSGT] = LLVMIntSLE, [LLVMIntSGE] = LLVMIntSLT,
        [LLVMIntSLT] = LLVMIntSGE, [LLVMIntSLE] = LLVMIntSGT};
    Value test = LLVMGetCondition(latch_branch(l));
    LLVMIntPredicate how = LLVMGetICmpPredicate(test);
    if (LLVMGetSuccessor(latch_branch(l), 0) != block_at(l, l->header)) how = opposites[how];
    Value a = compute_at_start(l, operand(test, 0)), b = compute_at_start(l, operand(test, 1));
    return ir_call_to(INTRINSIC_IN_EVERY_LANE, VALUES(ir_compare(how, a, b)));
}

static Value copy_instruction(const Lockstep *l, Value instruction) {
    bool is_phi = LLVMIsAPHINode(instruction);
    Value copy = is_phi ? ir_phi(type_of(instruction)) : ir_clone(instruction);
    for (unsigned i = 0; i < operand_count(instruction); i++) {
        Value value = copy_of(l, operand(instruction, i));
        is_phi ? add_incoming(copy, value, copy_of_block(l, LLVMGetIncomingBlock(instruction, i)))
               : LLVMSetOperand(copy, i, value);
    }
    return copy;
}

/* Copies all but the header's phis and the latch's branch, and inserts where that would be. Returns the first block. */
static Block copy_body(Lockstep *l, Block before) {
    for (int place = l->header; place <= l->latch; place++)
        map_at(&l->copies, block_at(l, place))->pointer = LLVMBasicBlockAsValue(block_before(before));
    for (int place = l->header; place <= l->latch; place++) {
        insert_at_end(copy_of_block(l, block_at(l, place)));
        EACH_INSTRUCTION(instruction, block_at(l, place)) {
            if (instruction == latch_branch(l) || (place == l->header && LLVMIsAPHINode(instruction))) continue;
            Value copy = copy_instruction(l, instruction);
            map_at(&l->copies, instruction)->pointer = copy;
        }
    }
    return copy_of_block(l, block_at(l, l->header));
}

static unsigned way_in(const Lockstep *l, Value phi) { return LLVMGetIncomingBlock(phi, 0) == block_at(l, l->latch); }

/* A phi in `block` for each of the header's, which takes the matching one of `values` on coming from `from`. */
static ValueList add_phis(Block block, ValueList values, Block from) {
    ValueList phis = {0};
    insert_at_end(block);
    EACH(value, values) {
        Value phi = ir_phi(type_of(*value));
        add_incoming(phi, *value, from);
        PUSH(phis, phi);
    }
    return phis;
}

static void add_way(ValueList phis, ValueList values, Block from) {
    for (size_t i = 0; i < phis.count; i++) add_incoming(phis.at[i], values.at[i], from);
}

/* A turn is a loop of its own, so that values stay in registers for as long as it lasts. */
static void end_turn(Block turn, Block top, Block yields) {
    Block latch = current_block();
    insert_before(LLVMGetFirstInstruction(top));
    Value left = ir_phi(i32);
    insert_at_end(latch);
    Value rest = ir_sub(left, ir_i32(1));
    LLVMAddIncoming(left, (Value[]){ir_i32(ITERATIONS_PER_TURN), rest}, (Block[]){turn, latch}, 2);
    ir_branch(ir_is_nonzero(rest), top, yields);
    insert_at_end(yields);
    ir_call_to(INTRINSIC_YIELD, NO_VALUES);
    ir_jump(turn);
}

static void add_copy(Lockstep *l) {
    Block header = block_at(l, l->header), rest = NULL;
    ValueList starts = {0}, nexts = {0};
    EACH_PHI(phi, header) {
        PUSH(l->phis, phi);
        PUSH(starts, operand(phi, way_in(l, phi)));
        rest = LLVMGetIncomingBlock(phi, way_in(l, phi));
    }
    /* The preheader's jump stays with the old loop. */
    split_before(LLVMGetBasicBlockTerminator(rest));
    Block before = current_block(), full = block_before(rest), turn = block_before(rest), top = block_before(rest);
    ir_branch(ir_call_to(INTRINSIC_IS_FULL, NO_VALUES), full, rest);
    replace(LLVMGetBasicBlockTerminator(rest), NULL);
    insert_at_end(full);
    ir_jump(turn);
    ValueList at_turn = add_phis(turn, starts, full);
    ir_jump(top);
    ValueList at_top = add_phis(top, at_turn, turn);
    for (size_t i = 0; i < at_top.count; i++) map_at(&l->copies, l->phis.at[i])->pointer = at_top.at[i];
    Value goes_round = all_go_round(l);
    Block body = copy_body(l, rest), latch = current_block();
    EACH(phi, l->phis) PUSH(nexts, copy_of(l, operand(*phi, !way_in(l, *phi))));
    add_way(at_top, nexts, latch);
    if (l->yields) {
        Block yields = block_before(rest);
        end_turn(turn, top, yields);
        add_way(at_turn, nexts, yields);
    } else {
        ir_jump(top);
    }
    insert_at_end(top);
    ir_branch(goes_round, body, rest);
    ValueList at_rest = add_phis(rest, starts, before);
    add_way(at_rest, at_top, top);
    ir_jump(header);
    for (size_t i = 0; i < at_rest.count; i++) LLVMSetOperand(l->phis.at[i], way_in(l, l->phis.at[i]), at_rest.at[i]);
}

bool add_lockstep_loops(const GangShapes *shapes) {
    const Outline *blocks = shapes->blocks;
    Module module = LLVMGetGlobalParent(blocks->function);
    LIST(Lockstep) loops = {0};
    size_t copied = 0;
    for (int place = 0; place < blocks->count; place++) {
        if (!shapes->at[place].diverges || !LLVMIsAPHINode(LLVMGetFirstInstruction(blocks->at[place].block))) continue;
        Lockstep l = {blocks, place, .latch = blocks->at[place].latch};
        size_t size = size_if_counted(shapes, &l);
        if (!size || size > LARGEST_LOOP || (copied += size) > MOST_COPIED) continue;
        l.yields = calls_to(module, INTRINSIC_SYNC).count && takes_turns(shapes, place);
        PUSH(loops, l);
    }
    EACH(l, loops) add_copy(l);
    if (loops.count) run_llvm(module, "function(loop-simplify,lcssa)");
    return loops.count;
}
