/* Loop flattening, after von Hanxleden and Kennedy. Lanes that leave an inner loop early would wait for the slowest in
 * each iteration of the outer loop. Once the two loops are one, they go on to their next outer iteration instead.
 *
 *     do { A; do B; while (b); C; } while (c);    =>    do { if (!again) A; B; again = b; if (!again) C; }
 *                                                       while (again || c); */
#include "cpu/vectorize/shapes.h"

#include "ir/build.h"
#include "ir/llvm_passes.h"

enum { MOST_FLATTENED = 4, DEEPEST = 6 };

/* Whether a value helps to compute an address in the loop. */
static bool is_index(const Loop *loop, Value value, int depth) {
    EACH_USER(user, value) {
        if (is_access(user) && address_of(user) == value && is_in_loop(loop, block_of(user))) return true;
        bool passes_on = LLVMIsABinaryOperator(user) || LLVMIsACastInst(user) || LLVMIsAGetElementPtrInst(user);
        if (depth && passes_on && is_index(loop, user, depth - 1)) return true;
    }
    return false;
}

/* Lanes that count in step have their elements side by side, or in one window of a stream. */
static bool needs_lockstep(const GangShapes *shapes, const Loop *loop, const Loop *inner) {
    EACH_PHI(phi, header_of(loop)) {
        bool steps = has_stride(shape_of(shapes, phi)) || (loop == inner && induction_of(loop, phi).phi);
        if (steps && is_index(inner, phi, DEEPEST)) return true;
    }
    return false;
}

/* The rest of the outer loop will run in nearly every iteration, since some lane mostly needs it. */
static bool should_flatten(const GangShapes *shapes, const Loop *inner) {
    const Loop *outer = inner->parent;
    if (!outer || !is_divergent_loop(shapes, inner) || any_in_loop(outer, is_collective)) return false;
    if (needs_lockstep(shapes, inner, inner) || needs_lockstep(shapes, outer, inner)) return false;
    return iteration_cost(shapes, outer, inner) <= iteration_cost(shapes, inner, NULL);
}

static void set_on_edge(Value flag, bool value, Block from, Block to, Block instead) {
    insert_before(LLVMGetBasicBlockTerminator(from));
    ir_store(ir_int(i1, value), flag, 0);
    redirect(LLVMGetBasicBlockTerminator(from), to, instead);
}

/* Both back edges, and the way into the outer loop, lead to a new header. Variables carry the values meanwhile. */
static void flatten(Kernel *nam, const Loop *inner) {
    Block inner_header = header_of(inner), outer_header = header_of(inner->parent);
    run_llvm(nam->module, "function(reg2mem)");
    LoopForest loops = find_loops(entry_of(nam));
    inner = loop_at(&loops, inner_header);
    Block header = block_before(outer_header), latch = block_before(outer_header);
    insert_at_end(latch);
    Value again = ir_variable(i1);
    ir_jump(header);
    EACH(from, loops.flow.graph.predecessors[inner->parent->header]) {
        Block block = loops.flow.blocks.at[*from];
        set_on_edge(again, false, block, outer_header, is_in_loop(inner->parent, block) ? latch : header);
    }
    set_on_edge(again, true, latch_of(inner), inner_header, latch);
    insert_at_end(header);
    ir_branch(ir_load(i1, again, 0), inner_header, outer_header);
    restore_normal_loops(nam, "mem2reg,adce");
}

void flatten_loops(Kernel *nam) {
    const Executor *code = executor_of(nam);
    for (int round = 0; round < MOST_FLATTENED && !nam->is_abandoned && has_cycle(entry_of(nam)); round++) {
        const GangShapes *shapes = find_shapes(code, code->isa->lanes, false);
        const Loop *chosen = NULL;
        EACH(loop, shapes->loops.loops)
            if (should_flatten(shapes, *loop)) chosen = *loop;
        if (!chosen) return;
        flatten(nam, chosen);
    }
}
