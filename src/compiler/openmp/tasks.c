/* Makes each explicit task a local variable, which its thread runs at once.
 *
 *     t = __kmpc_omp_task_alloc(size, entry); ...; __kmpc_omp_task(t)   =>   t = alloca size; ...; run_task(t, entry)
 *
 * Nothing is then left to wait for, and a task's reduction can update the original variable. The variables of the
 * `allocate` directive and clause become local too, unless their allocator may have an alignment of its own. */
#include "analysis/address.h"
#include "analysis/calls.h"
#include "diagnose/diagnose.h"
#include "ir/constants.h"
#include "ir/llvm_passes.h"
#include "openmp/openmp.h"

enum { TASK_ALIGN = 64 };
enum { ALLOC_FLAGS = 2, ALLOC_BYTES, ALLOC_SHARED_BYTES, ALLOC_ENTRY }; /* operands of __kmpc_omp_task_alloc */
enum { TASK = 2, FIRST_BOUND = 4, SCHEDULE = 8, GRAIN, STRICTNESS };    /* and of the calls that take a task */

static bool is_allocation(Value task) { return equal(callee_name(task), "__kmpc_omp_task_alloc"); }

/* In an untied task's own code, the task is a parameter. */
static void run_task(Value call) {
    Value task = operand(call, TASK);
    insert_before(call);
    if (is_allocation(task))
        ir_call_to(INTRINSIC_OMP_RUN_TASK, VALUES(task, operand(task, ALLOC_ENTRY)));
    else
        ir_call_to(INTRINSIC_OMP_CONTINUE_TASK, VALUES(task));
    replace(call, ir_i32(0));
}

/* For `if(0)`, clang calls the entry itself. */
static void run_undeferred_task(Value begin) {
    Value entry = operand(operand(begin, TASK), ALLOC_ENTRY), call = begin;
    while (callee_of(call) != entry) call = LLVMGetNextInstruction(call);
    replace(call, ir_i32(0));
    run_task(begin);
}

static void run_taskloop(Value call) {
    Value pattern = operand(call, TASK), bytes = operand(pattern, ALLOC_BYTES);
    unsigned last = LLVMGetNumArgOperands(call) - 1;
    insert_before(call);
    ir_call_to(INTRINSIC_OMP_RUN_TASKLOOP,
               VALUES(pattern, operand(pattern, ALLOC_ENTRY), ir_bytes(LLVMConstIntGetZExtValue(bytes), TASK_ALIGN),
                      bytes, ir_i64(sum_of_address(operand(call, FIRST_BOUND)).offset), operand(call, SCHEDULE),
                      operand(call, GRAIN), last > STRICTNESS ? operand(call, STRICTNESS) : ir_i32(0),
                      operand(call, last)));
    replace(call, NULL);
}

static void make_task(Value call) {
    insert_before(call);
    Value task = ir_bytes(constant_operand(call, ALLOC_BYTES), TASK_ALIGN);
    Value shared = ir_bytes(constant_operand(call, ALLOC_SHARED_BYTES), sizeof(void *));
    ir_call_to(INTRINSIC_OMP_MAKE_TASK, VALUES(task, shared, operand(call, ALLOC_FLAGS)));
    replace(call, task);
}

/* __kmpc_aligned_alloc has the alignment before the size, and both have the allocator last. */
static void allocate(Value call) {
    enum { LEAST_ALIGN = 16 };
    unsigned count = LLVMGetNumArgOperands(call);
    Value bytes = operand(call, count - 2), allocator = operand(call, count - 1), variable;
    unsigned align = MAX(count > 3 ? (unsigned)constant_operand(call, 1) : 0, LEAST_ALIGN);
    insert_before(call);
    if (!LLVMIsAConstant(allocator)) {
        variable = ir_call_to(INTRINSIC_OMP_ALLOCATE, VALUES(bytes, ir_i64(align), ir_to_bits(allocator)));
    } else if (LLVMIsAConstantInt(bytes)) {
        variable = ir_bytes(LLVMConstIntGetZExtValue(bytes), align);
    } else {
        variable = LLVMBuildArrayAlloca(builder(), i8, bytes, "");
        LLVMSetAlignment(variable, align);
    }
    rename_value(variable, "allocated");
    replace(call, variable);
}

static void release(Value call) {
    enum { VARIABLE = 1, ALLOCATOR };
    insert_before(call);
    if (!LLVMIsAConstant(operand(call, ALLOCATOR))) ir_call_named("free", void_type, VALUES(operand(call, VARIABLE)));
    replace(call, NULL);
}

static bool reaches_fulfilment(Value function) {
    ValueList reached = reached_constants(VALUES(function));
    EACH(each, reached)
        if (LLVMIsAFunction(*each) && equal(name_of(*each), "omp_fulfill_event")) return true;
    return false;
}

/* Whether the maker goes on to another construct before it has fulfilled the event of a task with dependences. */
static bool may_hold_up_others(Value task) {
    EACH_USER(start, task) {
        if (!equal(callee_name(start), "__kmpc_omp_task_with_deps")) continue;
        Value next = LLVMGetNextInstruction(start);
        while (next && !LLVMIsACallInst(next)) next = LLVMGetNextInstruction(next);
        return !next || !equal(callee_name(next), "omp_fulfill_event");
    }
    return false;
}

/* Nothing can be put off until an event is fulfilled. That does no harm if the task fulfils its own; or if its maker
 * does, which cannot have waited for it first, and no task depends on it until then. */
static void lower_event(Kernel *file, Value call) {
    static const DeferredError too_late = {
        E_OPENMP, "a device cannot wait for this task's event",
        "each task runs at once, so call `omp_fulfill_event` within the task, or right after it"};
    Value task = operand(call, TASK);
    if (!reaches_fulfilment(may_hold_up_others(task) ? operand(task, ALLOC_ENTRY) : function_of(call)))
        defer_error(file, call, too_late);
    replace(call, LLVMConstNull(type_of(call)));
}

static void lower_call(Value call) {
    static const char *const starts[] = {"__kmpc_omp_task", "__kmpc_omp_task_with_deps"};
    static const char *const allocations[] = {"__kmpc_alloc", "__kmpc_aligned_alloc"};
    const char *name = callee_name(call);
    if (ANY_OF(equal, name, starts))
        run_task(call);
    else if (equal(name, "__kmpc_omp_task_begin_if0"))
        run_undeferred_task(call);
    else if (starts_with(name, "__kmpc_taskloop"))
        run_taskloop(call);
    else if (equal(name, "__kmpc_task_reduction_get_th_data"))
        replace(call, operand(call, 2));
    else if (ANY_OF(equal, name, allocations))
        allocate(call);
    else if (equal(name, "__kmpc_free"))
        release(call);
}

void lower_tasks(Kernel *file) {
    /* A task's body gets the function that finds its private variables as a pointer. */
    Map bodies = {0};
    EACH_FUNCTION(function, file->module) {
        remove_attribute(function, LLVMAttributeFunctionIndex, "optnone");
        if (starts_with(name_of(function), ".omp_outlined.")) set_add(&bodies, function);
    }
    run_llvm(file->module, "function(sroa)");
    inline_unless_recursive(file->module, bodies);
    ValueList calls = calls_starting(file->module, "__kmpc_task_allow_completion_event");
    EACH(call, calls) lower_event(file, *call);
    calls = calls_starting(file->module, "__kmpc_");
    EACH(call, calls) lower_call(*call);
    calls = calls_starting(file->module, "__kmpc_omp_task_alloc");
    EACH(call, calls) make_task(*call);
}
