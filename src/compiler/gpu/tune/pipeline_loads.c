/* Software pipelining. A tile that loads a block, meets at a barrier and then works on the block has all its cells
 * waiting for memory at once. So the next iteration's loads start after the barrier, and arrive during the work.
 *
 *     for (i = 0; i < n; i++) {          t = a[0];
 *         tile[x] = a[i];          =>    for (i = 0; i < n; i++) {
 *         sync; work;                        tile[x] = t; sync; t = a[i + 1 < n ? i + 1 : i]; work;
 *     }                                  }
 *
 * The last iteration loads its own block again, which needs no branch. */
#include "analysis/speculation.h"
#include "gpu/tune/inner_loops.h"
#include "ir/build.h"

enum { MOST_WORDS = 16, MOST_EXAMINED = 64 }; /* of loads, which take registers throughout */

/* Whether the loop goes on from its one exit, in the iteration whose phis `copies` has. */
static Value stays(const Loop *loop, Block exiting, Map *copies) {
    Value branch = LLVMGetBasicBlockTerminator(exiting), condition = recompute(loop, LLVMGetCondition(branch), copies);
    return LLVMGetSuccessor(branch, 0) == exit_from(loop, exiting) ? ir_not(condition) : condition;
}

/* The phis that these values need, as they are in the next iteration. */
static Map next_phis(const Loop *loop, ValueList values, Map *same) {
    Map next = {0};
    EACH(value, values) {
        Slice slice = slice_of(loop, *value);
        EACH_PHI(phi, header_of(loop)) {
            Value then = set_has(&slice.members, phi) ? recompute(loop, next_value(loop, phi), same) : NULL;
            if (then) map_at(&next, phi)->pointer = then;
        }
    }
    return next;
}

static Map load_next(const Loop *loop, Block exiting, ValueList loads) {
    Map same = {0};
    EACH_PHI(phi, header_of(loop)) map_at(&same, phi)->pointer = phi;
    Map tested = next_phis(loop, VALUES(LLVMGetCondition(LLVMGetBasicBlockTerminator(exiting))), &same);
    Value goes_on = stays(loop, exiting, exiting == latch_of(loop) ? &same : &tested);
    Map next = next_phis(loop, loads, &same);
    EACH_PHI(phi, header_of(loop))
        if (set_has(&next, phi)) map_at(&next, phi)->pointer = ir_select(goes_on, copy_of(&next, phi), phi);
    EACH(load, loads) recompute(loop, *load, &next);
    return next;
}

/* The prologue, which loads only if the first iteration would. Returns the block that now leads into the loop. */
static Block load_first(const Loop *loop, Block exiting, ValueList loads, Map *first) {
    Block preheader = add_preheader(loop, first), guarded = block_before(header_of(loop)),
          join = block_before(header_of(loop));
    insert_at_end(preheader);
    ir_branch(exiting == latch_of(loop) ? ir_int(i1, 1) : stays(loop, exiting, first), guarded, join);
    insert_at_end(guarded);
    EACH(load, loads) recompute(loop, *load, first);
    ir_jump(join);
    insert_at_end(join);
    EACH(load, loads) {
        Value result = ir_phi(type_of(*load));
        add_incoming(result, copy_of(first, *load), guarded);
        add_incoming(result, LLVMConstNull(type_of(*load)), preheader);
        map_at(first, *load)->pointer = result;
    }
    ir_jump(header_of(loop));
    EACH_PHI(phi, header_of(loop)) move_incoming(phi, preheader, join);
    return join;
}

/* Returns the first barrier that every iteration reaches after some loads that suit, or NULL. */
static Value find_loads(const Loop *loop, Block exiting, ValueList *loads) {
    unsigned words = 0, examined = 0;
    EACH(block, loop->blocks) {
        if (*block == exiting && exiting != latch_of(loop)) continue;
        EACH_INSTRUCTION(instruction, *block) {
            if (is_call_to(instruction, INTRINSIC_SYNC) && loads->count && set_has(&loop->unconditional, *block))
                return instruction;
            if (!is_hoistable_load(loop, instruction)) continue;
            if (++examined > MOST_EXAMINED) return NULL;
            Slice slice = slice_of(loop, address_of(instruction));
            if (slice.is_opaque || slice.has_loads || !slice.varies) continue;
            if ((words += words_of(type_of(instruction))) > MOST_WORDS) return NULL;
            PUSH(*loads, instruction);
        }
    }
    return NULL;
}

/* The header or the latch, if the loop has no other exit; else NULL. */
static Block only_exit(const Loop *loop) {
    BlockList exiting = {0};
    EACH(block, loop->blocks)
        if (exit_from(loop, *block)) PUSH(exiting, *block);
    return exiting.count == 1 && (*exiting.at == header_of(loop) || *exiting.at == latch_of(loop)) ? *exiting.at : NULL;
}

static bool is_obstacle_but_no_collective(Value value) { return is_obstacle(value) && !is_collective(value); }

static unsigned pipeline_loop(const Loop *loop) {
    Slice exits = slice_of_exits(loop);
    Block exiting = only_exit(loop);
    if (!exiting || exits.is_opaque || exits.has_loads || any_in_loop(loop, is_obstacle_but_no_collective)) return 0;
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
        add_incoming(arrived, copy_of(&next, *load), latch_of(loop));
        replace(*load, arrived);
    }
    return (unsigned)first.count;
}

void pipeline_loads(Kernel *nam) {
    if (nam->flags & NAM_IS_COLLECTIVE) transform_inner_loops(nam, pipeline_loop);
}
