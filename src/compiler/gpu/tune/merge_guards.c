/* A guard is a likely branch past code for rare cases, such as the device library has in a division, expf or logf. Each
 * costs a GPU three instructions besides its test, and the driver schedules nothing across it. So guards that do not
 * depend on each other are brought together, and one branch skips them all:
 *
 *     x = f(a); if (!p) x = rare(a);              x = f(a); y = g(b);
 *     use(x);                               =>    if (!(p & q)) { if (!p) x = rare(a); if (!q) y = rare(b); }
 *     y = g(b); if (!q) y = rare(b);              use(x);
 *
 * Only code without effects moves, and only tests are copied. A rare case then pays for the group's tests twice. */
#include "kernel/kernel.h"

#include "analysis/graph.h"
#include "analysis/speculation.h"
#include "ir/build.h"

enum {
    MOST_MERGED = 8,       /* guards; the results of all take registers at once */
    MOST_PASSED = 16,      /* guards that the search from one looks at */
    MOST_HOISTED = 64,     /* instructions, for each guard that moves */
    MOST_USUAL = 12,       /* instructions on the likely side, which then run in the rare case too */
    MOST_RARE_BLOCKS = 12, /* of one guard */
    TEST_DEPTH = 4,        /* instructions between a branch and the floats that it tests */
};

/* A region with one entry and one exit. */
typedef struct {
    Value branch;
    unsigned likely; /* the successor */
    Block usual;     /* the one block on the likely side, or NULL if that side leads straight to `join` */
    BlockList rare;
    Block join;
} Guard;

typedef LIST(Guard) GuardList;

static Value terminator_of(Block block) { return LLVMGetBasicBlockTerminator(block); }

/* The device library's pure functions have bodies by now. */
static bool is_pure(Value instruction) {
    return is_speculatable(instruction) || has_effects(intrinsic_of(instruction), EFFECTS_PURE);
}

/* Whether a block ends in a branch, and has no effect and at most so many other instructions. */
static bool is_pure_block(Block block, size_t most) {
    EACH_INSTRUCTION(instruction, block) {
        if (instruction == terminator_of(block)) break;
        if (!most-- || !(LLVMIsAPHINode(instruction) || is_pure(instruction))) return false;
    }
    return LLVMIsABranchInst(terminator_of(block));
}

static bool is_entered_only_from(Block block, const Map *blocks) {
    EACH_USER(user, LLVMBasicBlockAsValue(block))
        if (!LLVMIsAInstruction(user) || !set_has(blocks, block_of(user))) return false;
    return true;
}

static bool find_likely_successor(Value branch, unsigned *likely) {
    if (!LLVMIsABranchInst(branch) || !LLVMIsConditional(branch)) return false;
    *likely = is_unlikely_edge(block_of(branch), LLVMGetSuccessor(branch, 0));
    return is_unlikely_edge(block_of(branch), LLVMGetSuccessor(branch, !*likely));
}

/* A block is taken once all that leads to it has been, so a cycle or a second entry leaves one out. */
static bool collect_rare_blocks(Guard *guard, Map *region) {
    BlockList reached = {0};
    PUSH(reached, LLVMGetSuccessor(guard->branch, !guard->likely));
    for (size_t i = 0; i < reached.count; i++) {
        Block block = reached.at[i];
        if (block == block_of(guard->branch) || guard->rare.count > MOST_RARE_BLOCKS) return false;
        if (block == guard->join || set_has(region, block) || !is_entered_only_from(block, region)) continue;
        if (!is_pure_block(block, SIZE_MAX)) return false;
        set_add(region, block);
        PUSH(guard->rare, block);
        for (unsigned k = 0; k < LLVMGetNumSuccessors(terminator_of(block)); k++)
            PUSH(reached, LLVMGetSuccessor(terminator_of(block), k));
    }
    EACH(block, reached)
        if (*block != guard->join && !set_has(region, *block)) return false;
    return guard->rare.count;
}

static bool find_guard(Block head, Guard *guard) {
    *guard = (Guard){.branch = terminator_of(head)};
    if (!find_likely_successor(guard->branch, &guard->likely)) return false;
    Map region = {0};
    set_add(&region, head);
    Block next = guard->join = LLVMGetSuccessor(guard->branch, guard->likely);
    if (is_entered_only_from(next, &region)) {
        if (!is_pure_block(next, MOST_USUAL) || LLVMIsConditional(terminator_of(next))) return false;
        if (LLVMIsAPHINode(LLVMGetFirstInstruction(next))) return false;
        guard->usual = next;
        guard->join = LLVMGetSuccessor(terminator_of(next), 0);
        set_add(&region, next);
    }
    return collect_rare_blocks(guard, &region) && guard->join != head && is_entered_only_from(guard->join, &region);
}

static BlockList sides_of(const Guard *guard) {
    BlockList blocks = {0};
    if (guard->usual) PUSH(blocks, guard->usual);
    EACH(block, guard->rare) PUSH(blocks, *block);
    return blocks;
}

/* What must move up to the first guard of a group, so that a later guard can follow that one. */
typedef struct {
    const Map *passed; /* the blocks from the first guard's sides to the later guard's head */
    Map seen;
    ValueList instructions; /* each after its operands */
} Slice;

static bool add_operands(Slice *slice, Value user) {
    for (unsigned i = 0; i < operand_count(user); i++) {
        Value input = operand(user, i);
        if (!LLVMIsAInstruction(input) || !set_has(slice->passed, block_of(input))) continue;
        if (!set_add(&slice->seen, input)) continue;
        if (slice->seen.count > MOST_HOISTED || !is_pure(input) || !add_operands(slice, input)) return false;
        PUSH(slice->instructions, input);
    }
    return true;
}

static bool hoist_inputs(const Guard *guard, const Map *passed, Value before) {
    Slice slice = {.passed = passed};
    BlockList sides = sides_of(guard);
    if (!add_operands(&slice, guard->branch)) return false;
    EACH(block, sides)
        EACH_INSTRUCTION(instruction, *block)
            if (!add_operands(&slice, instruction)) return false;
    EACH_PHI(phi, guard->join)
        if (!add_operands(&slice, phi)) return false;
    insert_before(before);
    EACH(instruction, slice.instructions) ir_move(*instruction);
    return true;
}

/* The last of the blocks that always run in a row from `block`. All of them are added to `passed`. */
static Block pass_through(Block block, Map *passed) {
    while (set_add(passed, block) && LLVMIsABranchInst(terminator_of(block)) &&
           !LLVMIsConditional(terminator_of(block))) {
        Block next = LLVMGetSuccessor(terminator_of(block), 0);
        if (LLVMGetNextUse(LLVMGetFirstUse(LLVMBasicBlockAsValue(next)))) break;
        block = next;
    }
    return block;
}

/* `first`, and those of the guards after it whose inputs have now been hoisted above it. */
static GuardList gather_group(Guard first) {
    GuardList group = {0};
    PUSH(group, first);
    Map passed = {0};
    Guard last = first;
    for (int i = 0; i < MOST_PASSED && group.count < MOST_MERGED; i++) {
        if (!find_guard(pass_through(last.join, &passed), &last)) break;
        if (hoist_inputs(&last, &passed, first.branch)) PUSH(group, last);
    }
    return group;
}

/* A phi of a guard, and its value in the likely case. */
typedef struct {
    Value phi, usual;
} Result;

typedef LIST(Result) ResultList;

static void hoist_usual_side(const Guard *guard, Value before, ResultList *results) {
    Block from = guard->usual ? guard->usual : block_of(guard->branch);
    EACH_PHI(phi, guard->join) PUSH(*results, (Result){phi, incoming_from(phi, from)});
    if (!guard->usual) return;
    insert_before(before);
    EACH_INSTRUCTION(instruction, guard->usual)
        if (instruction != terminator_of(guard->usual)) ir_move(instruction);
}

/* Cuts a guard out. Its branch and its phis get blocks of their own, and the second, `end`, has no terminator yet.
 * Returns the jump that now leads from the code before the guard to the code after it. */
static Value detach(const Guard *guard, Block *end) {
    Value rest = LLVMGetFirstInstruction(guard->join);
    while (LLVMIsAPHINode(rest)) rest = LLVMGetNextInstruction(rest);
    split_before(rest);
    *end = current_block();
    split_before(guard->branch);
    LLVMSetMetadata(guard->branch, metadata_kind("prof"), NULL); /* which marks it as merged */
    return ir_jump(guard->join);
}

static Value all_are_usual(GuardList group) {
    Value all = ir_int(i1, 1);
    EACH(guard, group) {
        Value test = ir_freeze(LLVMGetCondition(guard->branch));
        all = ir_and(all, guard->likely ? ir_not(test) : test);
    }
    return all;
}

/* A copy of a test, down to the floats that it reads, whose origin the driver cannot see. Otherwise the driver would
 * keep the outcome of each test in a register, at a cost to the likely case. */
static Value repeat_test(Value value, int depth) {
    if (LLVMIsAConstant(value)) return value;
    if (is_float(type_of(value)) && !is_llvm_intrinsic(value, "fabs")) {
        Value bits = ir_to_bits(value), zero = ir_call_to(INTRINSIC_OPAQUE_ZERO, NO_VALUES);
        return ir_from_bits(ir_or(bits, ir_resize(zero, type_of(bits))), type_of(value));
    }
    if (!depth || !LLVMIsAInstruction(value) || !is_pure(value)) return value;
    ValueList operands = {0};
    for (unsigned i = 0; i < operand_count(value); i++) PUSH(operands, repeat_test(operand(value, i), depth - 1));
    Value copy = ir_clone(value);
    for (unsigned i = 0; i < operands.count; i++) LLVMSetOperand(copy, i, operands.at[i]);
    return copy;
}

static void merge(GuardList group) {
    ResultList results = {0};
    EACH(guard, group) hoist_usual_side(guard, group.at[0].branch, &results);
    Block last;
    Value jump = detach(&group.at[0], &last);
    for (size_t i = 1; i < group.count; i++) {
        Block previous = last;
        detach(&group.at[i], &last);
        insert_at_end(previous);
        ir_jump(block_of(group.at[i].branch));
    }

    Block after = LLVMGetSuccessor(jump, 0), join = block_before(after);
    insert_at_end(last);
    ir_jump(join);
    insert_at_end(join);
    EACH(result, results) {
        Value phi = ir_phi(type_of(result->phi));
        LLVMReplaceAllUsesWith(result->phi, phi);
        add_incoming(phi, result->usual, block_of(jump));
        add_incoming(phi, result->phi, last);
    }
    ir_jump(after);
    insert_before(jump);
    ir_branch(all_are_usual(group), join, block_of(group.at[0].branch));
    replace(jump, NULL);
    EACH(guard, group) {
        insert_before(guard->branch);
        LLVMSetCondition(guard->branch, repeat_test(LLVMGetCondition(guard->branch), TEST_DEPTH));
    }
}

void merge_guards(Kernel *nam) {
    ValueList branches = {0};
    EACH_FUNCTION(function, nam->module) {
        if (LLVMIsDeclaration(function)) continue;
        FlowGraph flow = flow_graph_of(function);
        NodeList order = reverse_postorder(&flow.graph, 0);
        EACH(node, order) PUSH(branches, terminator_of(flow.blocks.at[*node]));
    }
    EACH(branch, branches) {
        Guard first;
        if (!find_guard(block_of(*branch), &first)) continue;
        GuardList group = gather_group(first);
        if (group.count > 1) merge(group);
    }
}
