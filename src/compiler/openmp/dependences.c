/* Finds whether a program can tell which thread runs which iterations of a worksharing loop, though it never asks: by
 * private state that one iteration leaves for the next, or by memory where clauses say which iterations are in order.
 *
 *     seed = 1; loop { x[i] = rand_r(&seed); }   =>   the same, with the loop flagged, and not free to take turns */
#include "analysis/address.h"
#include "analysis/calls.h"
#include "analysis/loops.h"
#include "analysis/points_to.h"
#include "openmp/openmp.h"
#include "transform/callbacks.h"

typedef struct {
    const Survey *region;
    Value marker;
} Scope;

static bool is_outside(const void *of, Value instruction) {
    const Scope *loop = of;
    while ((instruction = scope_at(&loop->region->loops, instruction)))
        if (instruction == loop->marker) return false;
    return true;
}

/* ---- Private state ---- */

static bool has_counter(const Scope *loop, const Loop *natural) {
    EACH(block, natural->blocks)
        EACH_PHI(phi, *block)
            if (has_flag(phi, COUNTER_FLAG) && scope_at(&loop->region->loops, phi) == loop->marker) return true;
    return false;
}

/* The names of clang's own variables start with a dot, and namcc's have none. */
static bool is_programs(Value variable) { return *name_of(variable) && *name_of(variable) != '.'; }

static bool is_set_on_entry(const Loop *natural, Value phi) {
    for (unsigned i = 0; i < operand_count(phi); i++)
        if (!is_in_loop(natural, LLVMGetIncomingBlock(phi, i)) && !LLVMIsUndef(operand(phi, i))) return true;
    return false;
}

/* A loop with chunks is two, and the outer one has a phi for all that the inner one carries. */
static bool carries_register(const Scope *loop, bool must_be_set) {
    LoopForest forest = find_loops(loop->region->function);
    EACH(natural, forest.loops) {
        Block header = header_of(*natural);
        if (is_outside(loop, LLVMGetFirstInstruction(header)) || !has_counter(loop, *natural)) continue;
        if ((*natural)->parent && !is_outside(loop, LLVMGetFirstInstruction(header_of((*natural)->parent)))) continue;
        EACH_PHI(phi, header)
            if (is_programs(phi) && (!must_be_set || is_set_on_entry(*natural, phi))) return true;
    }
    return false;
}

static bool is_reduced_after(const Scope *loop, Value variable) {
    EACH_USER(user, variable)
        if (is_call_to(user, INTRINSIC_ITEM) && is_outside(loop, user)) return true;
    return false;
}

/* What is set outside the loop's parallel region is shared by its threads. */
static bool carries_variable(const Scope *loop, Value variable, bool must_be_set) {
    ValueList writers = is_reduced_after(loop, variable) ? NO_VALUES : writers_of(variable);
    bool is_set = false, is_changed = false;
    EACH(writer, writers) {
        bool is_before = is_outside(loop, *writer) && leads_to(*writer, loop->marker);
        is_set |= is_before && level_of(loop->region, *writer) >= level_of(loop->region, loop->marker);
        /* This one stores the variable's address. */
        bool is_lent = is_before && LLVMIsAStoreInst(*writer) && sum_of_address(operand(*writer, 0)).base == variable;
        is_changed |= is_lent || !is_outside(loop, *writer);
    }
    return is_changed && (is_set || !must_be_set) && is_read_across(variable, is_outside, loop);
}

/* A variable that is not set before the loop cannot be told from one that is declared within it. It holds state only if
 * the program knows which iteration is a thread's first. */
static bool carries_state(const Scope *loop, bool must_be_set) {
    EACH_IN_FUNCTION(variable, loop->region->function)
        if (LLVMIsAAllocaInst(variable) && carries_variable(loop, variable, must_be_set)) return true;
    return carries_register(loop, must_be_set);
}

void mark_carried_state(Kernel *region) {
    Survey survey = survey_region(region);
    ValueList loops = calls_in(survey.function, INTRINSIC_LOOP);
    EACH(loop, loops) {
        if (!carries_state(&(Scope){&survey, *loop}, true)) continue;
        set_flag(*loop, CARRIES_STATE_FLAG);
        LLVMSetOperand(*loop, LOOP_FLAGS, ir_i32((int64_t)(constant_operand(*loop, LOOP_FLAGS) & ~NAM_OMP_MAY_STEP)));
    }
}

/* ---- Memory ---- */

static Value without_casts(Value index) {
    while (LLVMIsASExtInst(index) || LLVMIsAZExtInst(index)) index = operand(index, 0);
    return index;
}

/* Whether it is the iteration, times a constant, plus what the loop does not change. */
static bool differs_in_each(const Scope *loop, Value index) {
    if (!LLVMIsAInstruction(index = without_casts(index))) return false;
    if (has_flag(index, COUNTER_FLAG)) return scope_at(&loop->region->loops, index) == loop->marker;
    LLVMOpcode opcode = opcode_of(index);
    for (unsigned i = 0; i < 2 && (opcode == LLVMAdd || opcode == LLVMSub || opcode == LLVMMul); i++) {
        Value other = operand(index, !i);
        bool is_fixed = LLVMIsAConstant(other) || (opcode != LLVMMul && launch_expression(other));
        if (is_fixed && differs_in_each(loop, operand(index, i))) return true;
    }
    return false;
}

static bool is_section(Value base) { return LLVMIsAArgument(base) || LLVMIsAGlobalVariable(base); }

/* Whether an access leaves the elements alone that other iterations write at `written`. */
static bool is_clear_of(const Scope *loop, Value access, Value address, const AddressSum *written) {
    if (!address || is_local(address)) return true;
    AddressSum sum = sum_of_address(address);
    if (sum.base != written->base) return is_section(sum.base);
    if (!is_access(access) || sum.terms.count != 1 || written->terms.count != 1) return false;
    AddressTerm own = sum.terms.at[0], other = written->terms.at[0];
    return own.scale == other.scale && without_casts(own.index) == without_casts(other.index) &&
           differs_in_each(loop, own.index) && sum.offset >= 0 &&
           sum.offset + (int64_t)stored_size(accessed_type(access)) <= own.scale;
}

static bool writes_memory(Value instruction) {
    return written_address(instruction) && !is_local(written_address(instruction));
}

static bool reads_memory(Value instruction) {
    if (!read_address(instruction) || is_local(read_address(instruction))) return false;
    Value table = LLVMIsAGlobalVariable(sum_of_address(read_address(instruction)).base);
    return !table || !LLVMIsGlobalConstant(table);
}

/* A function that has no body yet is the C library's, and reaches the program's memory only through its arguments. */
static bool may_touch_memory(Value instruction) {
    if (!LLVMIsACallInst(instruction) || is_memory_intrinsic(instruction))
        return writes_memory(instruction) || reads_memory(instruction);
    if (defined_callee(instruction) || is_bookkeeping(instruction)) return false;
    for (unsigned i = 0; i < LLVMGetNumArgOperands(instruction); i++)
        if (is_pointer(type_of(operand(instruction, i)))) return true;
    return is_indirect_call(instruction);
}

bool may_depend_on_others(const Survey *region) {
    Scope loop = {region, region->inner_loop};
    Map touching = functions_reaching(LLVMGetGlobalParent(region->function), may_touch_memory);
    ValueList accesses = {0};
    EACH_IN_FUNCTION(each, region->function) {
        if (is_outside(&loop, each)) continue;
        if (defined_callee(each) && set_has(&touching, callee_of(each))) return true;
        if (!may_touch_memory(each)) continue;
        if (!is_access(each) && !is_memory_intrinsic(each)) return true;
        PUSH(accesses, each);
    }
    EACH(write, accesses) {
        bool commutes = LLVMIsAAtomicRMWInst(*write) && !LLVMGetFirstUse(*write);
        if (!writes_memory(*write) || commutes) continue;
        AddressSum written = sum_of_address(written_address(*write));
        EACH(other, accesses)
            if (!is_section(written.base) || !is_clear_of(&loop, *other, read_address(*other), &written) ||
                !is_clear_of(&loop, *other, written_address(*other), &written))
                return true;
    }
    return carries_state(&loop, false);
}

/* ---- What the clauses promise ---- */

static bool has_static_chunks(Value loop) {
    return (constant_operand(loop, LOOP_FLAGS) & (NAM_OMP_IS_CHUNKED | NAM_OMP_IS_DYNAMIC)) == NAM_OMP_IS_CHUNKED;
}

bool has_long_chunks(Value loop) {
    return (constant_operand(loop, LOOP_FLAGS) & NAM_OMP_IS_CHUNKED) && operand(loop, LOOP_CHUNK) != ir_i64(1);
}

static bool has_teams_flag(const Survey *region, const char *flag) {
    ValueList teams = calls_in(region->function, INTRINSIC_TEAMS);
    return teams.count && has_flag(teams.at[0], flag);
}

/* With no `dist_schedule`, a program cannot know where one team's iterations end, unless there is only one team. */
Promise promise_of(const Survey *region) {
    Value outer = region->outer_loop, inner = region->inner_loop, fork = scope_at(&region->forks, inner);
    bool is_counted = (fork && !LLVMIsNull(operand(fork, FORK_THREADS))) || has_teams_flag(region, COUNTED_TEAMS_FLAG);
    if (outer != inner && has_static_chunks(outer) && (is_counted || has_long_chunks(inner))) return SAME_THREADS;
    if (outer != inner && !LLVMIsAConstant(operand(inner, LOOP_CHUNK))) return SAME_THREADS;
    bool is_whole = outer == inner || has_teams_flag(region, ONE_TEAM_FLAG);
    if (is_whole && is_counted && has_static_chunks(inner)) return SAME_THREADS;
    return has_long_chunks(inner) ? WHOLE_CHUNKS : ANY_ORDER;
}
