/* Gives every worksharing loop one shape: its bounds come from a nam_omp_share, which `loop` fills in. Where clang's
 * loop counts by one through a single range, its body gets the iteration from the share too, so that threads can take
 * turns, and so that a loop which runs once folds away:
 *
 *     __kmpc_for_static_init(&lb, &ub);            loop(&s, ...);
 *     for (i = lb; i <= ub; i++) f(i);      =>     for (i = s.base; i < s.limit; i += s.step) f(i);
 *
 * A dynamic or guided loop asks for each chunk. It gets the whole progression as one, unless its region can tell. */
#include "ir/llvm_passes.h"
#include "openmp/openmp.h"

/* libomp's schedules, without their modifiers. */
enum {
    STATIC = 34,
    RUNTIME = 37,
    FIRST_ORDERED = 65,
    LAST_ORDERED = 79,
    DISTRIBUTE_CHUNKED = 91,
    DISTRIBUTE,
    SCHEDULE_MASK = 0xfff
};

enum { SCHEDULE = 2 };
enum { STATIC_LAST = 3, STATIC_LOWER, STATIC_UPPER, STATIC_STRIDE, STATIC_CHUNK = 8 }; /* of __kmpc_for_static_init */
enum { DISPATCH_LOWER = 3, DISPATCH_UPPER, DISPATCH_CHUNK = 6 };                       /* of __kmpc_dispatch_init */
enum { NEXT_LAST = 2, NEXT_LOWER, NEXT_UPPER };                                        /* of __kmpc_dispatch_next */

typedef struct {
    Value marker, share;
    Value lower; /* as the loop's code reads it */
    bool asks;   /* for each chunk */
} SharedLoop;

typedef struct {
    LIST(SharedLoop) loops;
    SharedLoop dispatched; /* the last loop that asks for its chunks */
    bool is_doacross;      /* the next loop */
} Marker;

static uint32_t flags_of_schedule(Value call) {
    uint64_t schedule = constant_operand(call, SCHEDULE) & SCHEDULE_MASK;
    return (schedule == DISTRIBUTE || schedule == DISTRIBUTE_CHUNKED ? NAM_OMP_DISTRIBUTES : 0) |
           (schedule == DISTRIBUTE || schedule == STATIC ? 0 : NAM_OMP_IS_CHUNKED) |
           (schedule == RUNTIME ? NAM_OMP_IS_RUNTIME : 0) |
           (schedule >= FIRST_ORDERED && schedule <= LAST_ORDERED ? NAM_OMP_IS_ORDERED : 0);
}

static SharedLoop open_loop(Marker *m, Value call, Value lower, Value upper, Value chunk) {
    Value share = ir_bytes(sizeof(nam_omp_share), sizeof(uint64_t));
    Value count = ir_add(ir_sub(upper, lower), ir_like(lower, 1));
    uint32_t flags = flags_of_schedule(call) | (m->is_doacross ? NAM_OMP_IS_ORDERED : 0);
    chunk = ir_select(ir_compare(LLVMIntSGT, chunk, ir_like(chunk, 0)), chunk, ir_like(chunk, 1));
    m->is_doacross = false;
    Value marker = ir_call_to(INTRINSIC_LOOP, VALUES(share, ir_i32(flags), ir_resize(lower, i64), ir_resize(count, i64),
                                                     ir_resize(chunk, i64)));
    return (SharedLoop){marker, .share = share};
}

static void add_flags(Value loop, uint32_t flags) {
    LLVMSetOperand(loop, LOOP_FLAGS, ir_or(operand(loop, LOOP_FLAGS), ir_i32(flags)));
}

/* A barrier just before the branch is the sign of a conditional `lastprivate`. On a device, clang takes that value from
 * the thread that has the last iteration, whichever assigned it. That is right only if one thread has them all. */
static void flag_last_iteration(Value variable, Value loop) {
    EACH_USER(load, variable)
        EACH_USER(test, load)
            EACH_USER(branch, test) {
                if (!LLVMIsAICmpInst(test) || !LLVMIsABranchInst(branch)) continue;
                set_flag(branch, LAST_ITERATION_FLAG);
                if (is_call_to(LLVMGetPreviousInstruction(branch), INTRINSIC_OMP_BARRIER))
                    add_flags(loop, NAM_OMP_IS_ORDERED);
            }
}

static void mark_static_loop(Marker *m, Value call) {
    Value chunk = operand(call, STATIC_CHUNK), lower = operand(call, STATIC_LOWER), upper = operand(call, STATIC_UPPER);
    Type type = type_of(chunk);
    Value first = ir_load(type, lower, 0);
    SharedLoop loop = open_loop(m, call, first, ir_load(type, upper, 0), chunk);
    ir_store(loop.lower = SHARE_FIELD(loop.share, lower, type), lower, 0);
    ir_store(SHARE_FIELD(loop.share, upper, type), upper, 0);
    ir_store(SHARE_FIELD(loop.share, stride, type), operand(call, STATIC_STRIDE), 0);
    ir_store(SHARE_FIELD(loop.share, is_last, i32), operand(call, STATIC_LAST), 0);
    flag_last_iteration(operand(call, STATIC_LAST), loop.marker);
    PUSH(m->loops, loop);
}

/* The loop ends where the result is false. */
static Value take_next_chunk(Marker *m, Value call) {
    Type type = LLVMGetAllocatedType(operand(call, NEXT_LOWER));
    Value has_more = ir_call_to(INTRINSIC_OMP_NEXT_CHUNK, VALUES(m->dispatched.share));
    ir_store(m->dispatched.lower = SHARE_FIELD(m->dispatched.share, lower, type), operand(call, NEXT_LOWER), 0);
    m->dispatched.asks = true;
    PUSH(m->loops, m->dispatched);
    ir_store(SHARE_FIELD(m->dispatched.share, upper, type), operand(call, NEXT_UPPER), 0);
    ir_store(SHARE_FIELD(m->dispatched.share, is_last, i32), operand(call, NEXT_LAST), 0);
    flag_last_iteration(operand(call, NEXT_LAST), m->dispatched.marker);
    insert_at_start_of(LLVMGetSuccessor(LLVMGetBasicBlockTerminator(block_of(call)), 1));
    ir_call_to(INTRINSIC_END_LOOP, NO_VALUES);
    return has_more;
}

static void mark_call(Marker *m, Value call) {
    const char *name = callee_name(call);
    Value result = NULL;
    insert_before(call);
    if (starts_with(name, "__kmpc_for_static_init_")) {
        mark_static_loop(m, call);
    } else if (starts_with(name, "__kmpc_dispatch_init_")) {
        Value lower = operand(call, DISPATCH_LOWER), upper = operand(call, DISPATCH_UPPER);
        SharedLoop loop = open_loop(m, call, lower, upper, operand(call, DISPATCH_CHUNK));
        add_flags(loop.marker, NAM_OMP_IS_CHUNKED | NAM_OMP_IS_DYNAMIC);
        m->dispatched = loop;
    } else if (starts_with(name, "__kmpc_dispatch_next_")) {
        result = take_next_chunk(m, call);
    } else if (equal(name, "__kmpc_for_static_fini")) {
        ir_call_to(INTRINSIC_END_LOOP, NO_VALUES);
    } else if (equal(name, "__kmpc_doacross_init")) {
        m->is_doacross = true;
    } else {
        return;
    }
    replace(call, result);
}

/* ---- The loop's counter ---- */

static Value next_count(Value phi, Value initial) { return operand(phi, operand(phi, 0) == initial); }

/* The comparison by which a header's phi decides whether its loop goes on, or NULL. */
static Value exit_test(Value phi) {
    Value branch = LLVMGetBasicBlockTerminator(block_of(phi));
    if (operand_count(phi) != 2 || !LLVMIsABranchInst(branch) || !LLVMIsConditional(branch)) return NULL;
    Value test = LLVMIsAICmpInst(LLVMGetCondition(branch)), left = test ? operand(test, 0) : NULL;
    return test && (LLVMIsACastInst(left) ? operand(left, 0) : left) == phi ? test : NULL;
}

static bool counts_by_one(Value phi, Value initial) {
    Value next = next_count(phi, initial);
    return opcode_of(next) == LLVMAdd && operand(next, 0) == phi && operand(next, 1) == ir_like(phi, 1);
}

/* Returns a new counter that runs through the share's progression. It cannot overflow: it is compared as unsigned, and
 * has 64 bits unless clang's own is signed. */
static Value add_progression(const SharedLoop *loop, Value phi, Value *goes_on) {
    Value old_next = next_count(phi, loop->lower);
    Type type = LLVMGetNSW(old_next) ? type_of(phi) : i64;
    insert_before(loop->lower);
    Value base = SHARE_FIELD(loop->share, base, type), step = SHARE_FIELD(loop->share, step, type);
    Value limit = SHARE_FIELD(loop->share, limit, type);
    insert_before(phi);
    Value counter = ir_phi(type);
    insert_before(old_next);
    Value next = LLVMBuildNUWAdd(builder(), counter, step, "");
    for (unsigned i = 0; i < 2; i++)
        add_incoming(counter, operand(phi, i) == loop->lower ? base : next, LLVMGetIncomingBlock(phi, i));
    insert_before(LLVMGetBasicBlockTerminator(block_of(phi)));
    *goes_on = ir_compare(LLVMIntULT, counter, limit);
    return ir_resize(counter, type_of(phi));
}

static void heed_share(const SharedLoop *loop, Value phi, Value initial, bool may_step) {
    Value test = exit_test(phi), branch = LLVMGetBasicBlockTerminator(block_of(phi));
    ValueList users = {0};
    EACH_USER(user, phi)
        if (user != test && user != operand(test, 0) && user != next_count(phi, initial)) PUSH(users, user);
    Value counter = may_step ? add_progression(loop, phi, &test) : phi;
    insert_before(loop->lower);
    Value base = SHARE_FIELD(loop->share, base, type_of(phi)),
          is_once = ir_is_nonzero(SHARE_FIELD(loop->share, is_once, i64));
    insert_before(phi);
    Value is_first = ir_phi(i1);
    for (unsigned i = 0; i < 2; i++)
        add_incoming(is_first, ir_int(i1, operand(phi, i) == initial), LLVMGetIncomingBlock(phi, i));
    insert_before(branch);
    LLVMSetCondition(branch, ir_select(is_once, is_first, test));
    Value iteration = ir_select(is_once, base, counter);
    set_flag(is_first, COUNTER_FLAG), set_flag(iteration, COUNTER_FLAG);
    EACH(user, users)
        for (unsigned i = 0; i < operand_count(*user); i++)
            if (operand(*user, i) == phi) LLVMSetOperand(*user, i, iteration);
}

/* A static loop with chunks is two loops, and the counter starts from the outer one's phi. */
static void heed_share_in_chunks(const SharedLoop *loop) {
    EACH_USER(start, loop->lower) {
        ValueList counters = {0};
        EACH_USER(phi, start)
            if (LLVMIsAPHINode(start) && LLVMIsAPHINode(phi) && exit_test(phi)) PUSH(counters, phi);
        EACH(phi, counters) heed_share(loop, *phi, start, false);
    }
}

/* `simd` with an `if` clause makes two copies of a loop. */
static void rewrite_counters(const SharedLoop *loop) {
    ValueList counters = {0};
    uint64_t flags = constant_operand(loop->marker, LOOP_FLAGS);
    bool may_step = loop->asks || !(flags & NAM_OMP_IS_CHUNKED);
    EACH_USER(user, loop->lower) {
        bool is_counter = LLVMIsAPHINode(user) && exit_test(user);
        if (is_counter) PUSH(counters, user);
        may_step &= is_counter && counts_by_one(user, loop->lower);
    }
    if (!counters.count) return heed_share_in_chunks(loop);
    EACH(phi, counters) heed_share(loop, *phi, loop->lower, may_step);
    if (may_step) add_flags(loop->marker, NAM_OMP_MAY_STEP);
}

/* `collapse` works out k % n as k - k / n * n, which the optimiser might make harder to recognise. */
static void restore_remainder(Value difference) {
    Value product = opcode_of(difference) == LLVMSub ? operand(difference, 1) : NULL;
    Value quotient = product && opcode_of(product) == LLVMMul ? operand(product, 0) : NULL;
    if (!quotient || !LLVMIsAInstruction(quotient) || !is_division(quotient) || is_remainder(quotient)) return;
    Value number = operand(quotient, 0), divisor = operand(quotient, 1);
    if (number != operand(difference, 0) || divisor != operand(product, 1)) return;
    insert_before(difference);
    replace(difference, ir_binary(is_signed_division(quotient) ? LLVMSRem : LLVMURem, number, divisor));
}

void mark_shared_loops(Kernel *file) {
    Marker m = {0};
    ValueList calls = calls_starting(file->module, "__kmpc_");
    EACH(call, calls) mark_call(&m, *call);
    run_llvm(file->module, "function(sroa)");
    EACH(loop, m.loops) rewrite_counters(loop);
    run_llvm(file->module, "function(early-cse)");
    EACH_IN_MODULE(instruction, file->module) restore_remainder(instruction);
}
