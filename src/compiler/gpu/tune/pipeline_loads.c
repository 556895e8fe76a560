/* Software pipelining. A tile that loads a block, meets at a barrier and then works on the block has all its cells
 * waiting for memory at once. So the next iteration's loads start after the barrier, and arrive during the work.
 *
 *     for (i = 0; i < n; i++) {          t = a[0];
 *         tile[x] = a[i];          =>    for (i = 0; i < n; i++) {
 *         sync; work;                        tile[x] = t; sync; t = a[i + 1 < n ? i + 1 : i]; work;
 *     }                                  }
 *
 * The last iteration loads its own block again, which needs no branch. A load under a condition, such as a bounds
 * check, keeps that condition. */
#include "analysis/speculation.h"
#include "gpu/tune/inner_loops.h"
#include "ir/build.h"

enum { MOST_WORDS = 16, MOST_EXAMINED = 64 }; /* of loads, which take registers throughout */

/* Whether the loop goes on from its one exit, in the iteration whose phis `copies` has. */
static Value stays(const Loop *loop, Block exiting, Map *copies) {
    Value branch = LLVMGetBasicBlockTerminator(exiting), condition = recompute(loop, LLVMGetCondition(branch), copies);
    return LLVMGetSuccessor(branch, 0) == exit_from(loop, exiting) ? ir_not(condition) : condition;
}

/* The loads that start at one place: after the barrier that follows them, or else at the loop's end. */
typedef struct {
    ValueList loads;
    Value before;
} Stage;

typedef struct {
    Value load, condition;
} Guard;

typedef struct {
    const Loop *loop;
    Block exiting;
    LIST(Stage) stages;
    ValueList loads;    /* of all stages */
    ValueList users;    /* those, and the branches that lead to them; their operands may be phis that get replaced */
    LIST(Guard) guards; /* for copies of loads; their branches are added last, since they outdate the loop */
} Pipeline;

/* The conditional branch by which alone a block is entered, or NULL. */
static Value branch_into(Block block) {
    Value branch = NULL;
    EACH_USER(user, LLVMBasicBlockAsValue(block)) {
        if (branch || !LLVMIsABranchInst(user) || !LLVMIsConditional(user)) return NULL;
        branch = user;
    }
    return branch;
}

static void copy_load(Pipeline *p, Value load, Map *copies) {
    Value condition = NULL;
    for (Block block = block_of(load); !set_has(&p->loop->unconditional, block); block = block_of(branch_into(block))) {
        Value branch = branch_into(block), test = recompute(p->loop, LLVMGetCondition(branch), copies);
        if (LLVMGetSuccessor(branch, 0) != block) test = ir_not(test);
        condition = condition ? ir_select(test, condition, ir_int(i1, 0)) : test;
    }
    Value copy = recompute(p->loop, load, copies);
    if (condition) PUSH(p->guards, {copy, condition});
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

/* Adds each load's copy to `ahead`. */
static void load_next(Pipeline *p, const Stage *stage, Map *ahead) {
    const Loop *loop = p->loop;
    Map same = {0};
    insert_before(stage->before);
    EACH_PHI(phi, header_of(loop)) map_at(&same, phi)->pointer = phi;
    Map tested = next_phis(loop, VALUES(LLVMGetCondition(LLVMGetBasicBlockTerminator(p->exiting))), &same);
    Value goes_on = stays(loop, p->exiting, p->exiting == latch_of(loop) ? &same : &tested);
    ValueList needed = {0};
    EACH(user, p->users) PUSH(needed, LLVMIsALoadInst(*user) ? address_of(*user) : LLVMGetCondition(*user));
    Map next = next_phis(loop, needed, &same);
    EACH_PHI(phi, header_of(loop))
        if (set_has(&next, phi)) map_at(&next, phi)->pointer = ir_select(goes_on, copy_of(&next, phi), phi);
    EACH(load, stage->loads) {
        copy_load(p, *load, &next);
        map_at(ahead, *load)->pointer = copy_of(&next, *load);
    }
}

/* The prologue, which loads only if the first iteration would. Returns the block that now leads into the loop. */
static Block load_first(Pipeline *p, Map *first) {
    const Loop *loop = p->loop;
    Block preheader = add_preheader(loop, first), guarded = block_before(header_of(loop)),
          join = block_before(header_of(loop));
    insert_at_end(preheader);
    ir_branch(p->exiting == latch_of(loop) ? ir_int(i1, 1) : stays(loop, p->exiting, first), guarded, join);
    insert_at_end(guarded);
    EACH(load, p->loads) copy_load(p, *load, first);
    ir_jump(join);
    insert_at_end(join);
    EACH(load, p->loads) {
        Value result = ir_phi(type_of(*load));
        add_incoming(result, copy_of(first, *load), guarded);
        add_incoming(result, LLVMConstNull(type_of(*load)), preheader);
        map_at(first, *load)->pointer = result;
    }
    ir_jump(header_of(loop));
    EACH_PHI(phi, header_of(loop)) move_incoming(phi, preheader, join);
    return join;
}

/* Whether the next iteration's address and conditions follow from its induction variables. Adds to `users`. */
static bool is_foreseeable(Pipeline *p, Value load) {
    Slice slice = slice_of(p->loop, address_of(load));
    if (slice.is_opaque || slice.has_loads || !slice.varies) return false;
    PUSH(p->users, load);
    for (Block block = block_of(load); !set_has(&p->loop->unconditional, block); block = block_of(branch_into(block))) {
        if (!branch_into(block)) return false;
        slice = slice_of(p->loop, LLVMGetCondition(branch_into(block)));
        if (slice.is_opaque || slice.has_loads) return false;
        PUSH(p->users, branch_into(block));
    }
    return true;
}

/* Returns whether every iteration reaches a barrier. A stage is taken whole or not at all. */
static bool find_stages(Pipeline *p) {
    const Loop *loop = p->loop;
    unsigned words = 0, examined = 0;
    bool has_barrier = false;
    ValueList loads = {0};
    EACH(block, loop->blocks) {
        if (*block == p->exiting && p->exiting != latch_of(loop)) continue;
        EACH_INSTRUCTION(instruction, *block) {
            bool is_barrier = is_call_to(instruction, INTRINSIC_SYNC) && set_has(&loop->unconditional, *block);
            has_barrier |= is_barrier;
            if (loads.count && (is_barrier || instruction == LLVMGetBasicBlockTerminator(latch_of(loop)))) {
                PUSH(p->stages, {loads, is_barrier ? LLVMGetNextInstruction(instruction) : instruction});
                EACH(load, loads) PUSH(p->loads, *load);
                loads = (ValueList){0};
            }
            if (!is_steady_load(instruction)) continue;
            if (++examined > MOST_EXAMINED) return has_barrier;
            if (!is_foreseeable(p, instruction)) continue;
            if ((words += words_of(type_of(instruction))) > MOST_WORDS) return has_barrier;
            PUSH(loads, instruction);
        }
    }
    return has_barrier;
}

/* The header or the latch, if the loop has no other exit; else NULL. */
static Block only_exit(const Loop *loop) {
    BlockList exiting = {0};
    EACH(block, loop->blocks)
        if (exit_from(loop, *block)) PUSH(exiting, *block);
    return exiting.count == 1 && (*exiting.at == header_of(loop) || *exiting.at == latch_of(loop)) ? *exiting.at : NULL;
}

static unsigned pipeline_loop(const Loop *loop) {
    Slice exits = slice_of_exits(loop);
    Block exiting = only_exit(loop);
    if (!exiting || exits.is_opaque || exits.has_loads || any_in_loop(loop, is_obstacle_but_no_collective)) return 0;
    Pipeline p = {loop, .exiting = exiting};
    if (!find_stages(&p) || !p.stages.count) return 0;

    Map first = {0}, ahead = {0};
    Block entry = load_first(&p, &first);
    EACH(stage, p.stages) load_next(&p, stage, &ahead);
    EACH(load, p.loads) {
        insert_before(LLVMGetFirstInstruction(header_of(loop)));
        Value arrived = ir_phi(type_of(*load));
        add_incoming(arrived, copy_of(&first, *load), entry);
        add_incoming(arrived, copy_of(&ahead, *load), latch_of(loop));
        replace(*load, arrived);
    }
    EACH(guard, p.guards) {
        fork_instruction(guard->load, guard->condition);
        replace(guard->load, LLVMConstNull(type_of(guard->load)));
    }
    return (unsigned)first.count;
}

void pipeline_loads(Kernel *nam) {
    if (nam->flags & NAM_IS_COLLECTIVE) transform_inner_loops(nam, pipeline_loop);
}
