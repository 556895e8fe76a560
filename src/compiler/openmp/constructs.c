/* Turns clang's calls of libomp into the intrinsics of openmp.h, or into calls of the device's library. Loops are left
 * for mark_shared_loops, and a call that has no meaning here for mark_host_only_code.
 *
 *     __kmpc_fork_call(body, &x)   =>   capture(&x); fork(saved, 0); body(&x); end_fork(saved) */
#include "analysis/address.h"
#include "analysis/calls.h"
#include "analysis/loops.h"
#include "ir/llvm_passes.h"
#include "openmp/openmp.h"
#include "transform/globals.h"

#include <string.h>

/* Each ends a construct that needs no end, or waits for tasks, or asks for what a device may ignore. Cancellation is
 * off. They all give 0. */
static const char *const idle_calls[] = {"cancel",
                                         "cancellationpoint",
                                         "destroy_allocator",
                                         "dispatch_deinit",
                                         "dispatch_fini_4",
                                         "dispatch_fini_4u",
                                         "dispatch_fini_8",
                                         "dispatch_fini_8u",
                                         "doacross_fini",
                                         "doacross_post",
                                         "doacross_wait",
                                         "end_masked",
                                         "end_master",
                                         "end_ordered",
                                         "end_reduce",
                                         "end_reduce_nowait",
                                         "end_single",
                                         "end_taskgroup",
                                         "global_thread_num",
                                         "omp_reg_task_with_affinity",
                                         "omp_task_complete_if0",
                                         "omp_taskwait",
                                         "omp_taskwait_deps_51",
                                         "omp_taskyield",
                                         "omp_wait_deps",
                                         "ordered",
                                         "push_proc_bind",
                                         "set_thread_limit",
                                         "task_reduction_modifier_fini",
                                         "taskgroup",
                                         "taskred_init",
                                         "taskred_modifier_init"};

enum { FORKED_BODY = 2 };                                  /* operands of __kmpc_fork_call and __kmpc_fork_teams */
enum { REDUCED_BYTES = 3, LIST, COMBINER, LOCK };          /* of __kmpc_reduce */
enum { COPIED_BYTES = 2, COPIED_LIST, CRITICAL_LOCK = 2 }; /* of __kmpc_copyprivate and __kmpc_critical */

/* What the calls before this one in its function have left for it. */
typedef struct {
    Value threads;   /* of num_threads, or NULL */
    Value teams;     /* of num_teams, or 0 if there is only thread_limit; else NULL */
    ValueList saved; /* for each parallel region that `if` has serialised, and that is still open */
} Pending;

/* The body's first parameters point at the thread's numbers, which only libomp would use. */
static void call_body(Value fork) {
    Value number = ir_variable(i32);
    ir_store(ir_i32(0), number, 0);
    ValueList arguments = {0};
    PUSH(arguments, number);
    PUSH(arguments, number);
    for (unsigned i = FORKED_BODY + 1; i < LLVMGetNumArgOperands(fork); i++) PUSH(arguments, operand(fork, i));
    ir_call(operand(fork, FORKED_BODY), arguments);
}

static void mark_captures(Value fork) {
    for (unsigned i = FORKED_BODY + 1; i < LLVMGetNumArgOperands(fork); i++)
        if (is_pointer(type_of(operand(fork, i)))) ir_call_to(INTRINSIC_CAPTURE, VALUES(operand(fork, i)));
}

static Value open_parallel(Pending *pending, Value threads) {
    Value saved = ir_bytes(NAM_OMP_SAVED_BYTES, sizeof(uint64_t));
    ir_call_to(INTRINSIC_FORK, VALUES(saved, threads));
    pending->threads = NULL;
    return saved;
}

/* The launch heeds the numbers themselves. */
static void open_teams(Pending *pending) {
    Value teams = ir_call_to(INTRINSIC_TEAMS, NO_VALUES);
    if (pending->teams) set_flag(teams, COUNTED_TEAMS_FLAG);
    if (pending->teams == ir_i32(1)) set_flag(teams, ONE_TEAM_FLAG);
    pending->teams = NULL;
}

/* A list's entry is a variable, or else the length of the one before. The size is -1 if it is not known. */
static Value size_of_item(Value item) {
    if (opcode_of(item) == LLVMIntToPtr || LLVMIsNull(item)) return ir_i64(0);
    if (is_call_to(item, INTRINSIC_OMP_ALLOCATE)) return operand(item, 0);
    if (!LLVMIsAAllocaInst(item)) return ir_i64(-1);
    return ir_mul(ir_resize(operand(item, 0), i64), ir_i64((int64_t)size_of(LLVMGetAllocatedType(item))));
}

/* clang fills in the list just before the call. Returns its length. */
static Value mark_items(Value call, Value list, uint64_t bytes) {
    size_t count = bytes / sizeof(void *);
    Value *items = NEW_ARRAY(Value, count);
    for (Value store = call; (store = LLVMGetPreviousInstruction(store));) {
        AddressSum to = LLVMIsAStoreInst(store) ? sum_of_address(address_of(store)) : (AddressSum){0};
        if (to.base == list) items[(size_t)to.offset / sizeof(void *)] = operand(store, 0);
    }
    for (size_t i = 0; i < count; i++) {
        ir_call_to(INTRINSIC_ITEM, VALUES(items[i], size_of_item(items[i])));
        ValueList writes = LLVMIsAAllocaInst(items[i]) ? initial_writes(items[i]) : NO_VALUES;
        EACH(write, writes) set_flag(*write, INITIAL_FLAG);
    }
    return ir_i32((int64_t)count);
}

/* A reduction repeats clang's loops over an array's elements several times, and unrolled they take drivers minutes. */
static void keep_array_loops_rolled(Value function) {
    LoopForest forest = find_loops(function);
    EACH(loop, forest.loops)
        if ((*loop)->latches.count == 1 && starts_with(LLVMGetBasicBlockName(header_of(*loop)), "omp.array"))
            keep_rolled_for_size(latch_of(*loop));
}

/* Unrolling lets a short one stay in registers. */
static bool has_long_item(Value call) {
    enum { LONGEST_UNROLLED = 64 }; /* in bytes */
    for (Value item = call; (item = LLVMGetPreviousInstruction(item));) {
        int64_t bytes;
        if (is_call_to(item, INTRINSIC_ITEM) &&
            (!integer_constant(operand(item, 1), &bytes) || bytes > LONGEST_UNROLLED))
            return true;
    }
    return false;
}

/* Of the switch on the result, only the case that needs no atomics stays. */
static void mark_reduction(Value call) {
    Value choice = LLVMGetUser(LLVMGetFirstUse(call));
    Value items = mark_items(call, operand(call, LIST), constant_operand(call, REDUCED_BYTES));
    Value is_chosen = ir_call_to(INTRINSIC_REDUCE, VALUES(items, operand(call, COMBINER), operand(call, LOCK)));
    if (has_long_item(call))
        keep_array_loops_rolled(function_of(call)), keep_array_loops_rolled(operand(call, COMBINER));
    Block after = LLVMGetSuccessor(choice, 0);
    insert_before(choice);
    ir_branch(ir_is_nonzero(is_chosen), LLVMGetSuccessor(choice, 1), after);
    replace(choice, NULL);
    insert_at_start_of(after);
    ir_call_to(INTRINSIC_END_REDUCE, NO_VALUES);
}

/* Each of these returns whether it knows the call. */
static bool lower_parallel(Value call, const char *name, Pending *pending) {
    if (equal(name, "fork_teams")) {
        mark_captures(call);
        open_teams(pending);
        call_body(call);
    } else if (starts_with(name, "push_num_teams")) {
        pending->teams = operand(call, LLVMGetNumArgOperands(call) - 2);
    } else if (equal(name, "fork_call")) {
        mark_captures(call);
        Value saved = open_parallel(pending, pending->threads ?: ir_i32(0));
        call_body(call);
        ir_call_to(INTRINSIC_END_FORK, VALUES(saved));
    } else if (starts_with(name, "push_num_threads")) {
        pending->threads = operand(call, 2);
    } else if (equal(name, "serialized_parallel")) {
        PUSH(pending->saved, open_parallel(pending, ir_i32(1)));
    } else if (equal(name, "end_serialized_parallel")) {
        ir_call_to(INTRINSIC_END_FORK, VALUES(POP(pending->saved)));
    } else {
        return false;
    }
    return true;
}

static bool lower_synchronization(Value call, const char *name) {
    if (equal(name, "barrier") || equal(name, "cancel_barrier"))
        ir_call_to(INTRINSIC_OMP_BARRIER, NO_VALUES);
    else if (starts_with(name, "critical"))
        ir_call_named("omp_set_lock", void_type, VALUES(operand(call, CRITICAL_LOCK)));
    else if (equal(name, "end_critical"))
        ir_call_named("omp_unset_lock", void_type, VALUES(operand(call, CRITICAL_LOCK)));
    else if (equal(name, "reduce") || equal(name, "reduce_nowait"))
        mark_reduction(call);
    else if (equal(name, "copyprivate"))
        ir_call_to(INTRINSIC_COPY_PRIVATE,
                   VALUES(mark_items(call, operand(call, COPIED_LIST), constant_operand(call, COPIED_BYTES))));
    else
        return false;
    return true;
}

/* The `error` directive: a message, and for a fatal one the end of the region. */
static void report_at_run_time(Value call) {
    enum { SEVERITY = 1, MESSAGE, FATAL = 2 };
    if (!LLVMIsNull(operand(call, MESSAGE))) ir_call_named("puts", i32, VALUES(operand(call, MESSAGE)));
    if (constant_operand(call, SEVERITY) == FATAL) ir_call_named("abort", void_type, NO_VALUES);
}

/* Returns what stands for the result, or NULL if the call is to stay. */
static Value lower_call(Value call, Pending *pending) {
    const char *name = callee_name(call) + sizeof "__kmpc_" - 1;
    insert_before(call);
    if (equal(name, "single") || equal(name, "master")) return ir_call_to(INTRINSIC_OMP_IS_THREAD, VALUES(ir_i32(0)));
    if (equal(name, "masked")) return ir_call_to(INTRINSIC_OMP_IS_THREAD, VALUES(operand(call, 2)));
    if (equal(name, "init_allocator")) {
        Value space = ir_to_bits(operand(call, 1));
        Value made = ir_call_named("omp_init_allocator", i64, VALUES(space, operand(call, 2), operand(call, 3)));
        return ir_from_bits(made, type_of(call));
    }
    if (equal(name, "error"))
        report_at_run_time(call);
    else if (!ANY_OF(equal, name, idle_calls) && !lower_parallel(call, name, pending) &&
             !lower_synchronization(call, name))
        return NULL;
    return LLVMConstNull(type_of(call) == void_type ? i32 : type_of(call));
}

/* The call of the teams' body follows. Under -g that body only calls the real one. */
static void flag_teams_reduction(Value teams) {
    Value call = teams;
    while (!defined_callee(call)) call = LLVMGetNextInstruction(call);
    Value body = callee_of(call);
    EACH_IN_FUNCTION(inner, callee_of(call))
        if (strstr(callee_name(inner), "_debug__") && !calls_in(body, INTRINSIC_FORK).count) body = callee_of(inner);
    ValueList reductions = calls_in(body, INTRINSIC_REDUCE);
    EACH(each, reductions) set_flag(*each, TEAMS_REDUCTION_FLAG);
}

static Value wide_atomics_lock(Module module) {
    static const char name[] = "omp.atomic_lock";
    Value lock = LLVMGetNamedGlobal(module, name);
    if (lock) return lock;
    lock = cell_variable(module, name, i64);
    LLVMSetInitializer(lock, ir_i64(0));
    set_origin(lock, 0, false, name); /* which makes it a device variable, and the same in all files */
    return lock;
}

/* clang asks libatomic for an atomic access of a type that is too wide for the processor, such as a double complex.
 * All of those share one lock. A compare-and-swap takes the size, the object, the expected value and the new one. */
static void lock_wide_atomic(Value call) {
    const char *name = callee_name(call) + sizeof "__atomic_" - 1;
    Value bytes = operand(call, 0), object = operand(call, 1), other = operand(call, 2), result = NULL;
    insert_before(call);
    Value lock = wide_atomics_lock(module_of(call));
    ir_call_named("omp_set_lock", void_type, VALUES(lock));
    if (equal(name, "load")) {
        LLVMBuildMemCpy(builder(), other, 1, object, 1, bytes);
    } else if (equal(name, "store")) {
        LLVMBuildMemCpy(builder(), object, 1, other, 1, bytes);
    } else if (equal(name, "exchange")) {
        LLVMBuildMemCpy(builder(), operand(call, 3), 1, object, 1, bytes);
        LLVMBuildMemCpy(builder(), object, 1, other, 1, bytes);
    } else {
        result = ir_is_zero(ir_call_named("memcmp", i32, VALUES(object, other, bytes)));
        LLVMBuildMemCpy(builder(), ir_select(result, object, other), 1, ir_select(result, operand(call, 3), object), 1,
                        bytes);
    }
    ir_call_named("omp_unset_lock", void_type, VALUES(lock));
    replace(call, result);
}

void mark_constructs(Kernel *file) {
    static const char *const wide[] = {"__atomic_load", "__atomic_store", "__atomic_exchange",
                                       "__atomic_compare_exchange"};
    EACH_IN_MODULE(call, file->module)
        if (ANY_OF(equal, callee_name(call), wide)) lock_wide_atomic(call);
    ValueList calls = calls_starting(file->module, "__kmpc_");
    Pending pending = {0};
    EACH(call, calls) {
        Value result = lower_call(*call, &pending);
        if (result) replace(*call, result);
    }
    ValueList leagues = calls_to(file->module, INTRINSIC_TEAMS);
    EACH(teams, leagues) flag_teams_reduction(*teams);
    run_llvm(file->module, "function(sccp,sroa)"); /* the first drops the blocks that nothing leads to now */
}
