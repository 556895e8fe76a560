/* The last steps to an executor: the loop over a row's gangs, and the nam_executor that names it. */
#include "cpu/passes.h"

#include "ir/build.h"
#include "ir/llvm_passes.h"
#include "lower/atomics.h"

#include <string.h>

static void define_failure(Module module) {
    Value function = LLVMGetNamedFunction(module, FAIL_CELL);
    if (!function) return;
    LLVMSetLinkage(function, LLVMInternalLinkage);
    insert_at_end(append_block(function));
    Value arguments[3];
    LLVMGetParams(function, arguments);
    Value callback = row_field(arguments[0], offsetof(nam_row, fail), pointer_type);
    LLVMBuildCall2(builder(), LLVMGlobalGetValueType(function), callback, arguments, COUNT_OF(arguments), "");
    LLVMBuildUnreachable(builder());
}

void finish_gangs(Executor *code) {
    Module module = code->nam.module;
    ValueList lanes = calls_to(module, LANE), plain = {0};
    EACH(call, lanes) replace(*call, ir_i64(0));
    EACH_IN_MODULE(access, module)
        if (is_access(access) && has_flag(access, TILE_UPDATE)) make_access_plain(access, &plain);
    define_failure(module);
    /* A value that a loop hands on is then saved after the loop, not in it. */
    bool keeps_objects = code->target->kind == NAM_EXECUTOR_DEBUG;
    if (!keeps_objects && (code->nam.flags & NAM_IS_COLLECTIVE)) run_llvm(module, "function(loop-simplify,lcssa)");
    EACH(gang, code->gangs) {
        uint64_t bytes = split_at_barriers(*gang, keeps_objects);
        code->facts.frame_bytes = MAX(code->facts.frame_bytes, bytes);
    }
}

/* Calls `gang` for as long as `fewest` cells are left from `first`. Returns where it stopped. */
static Value loop_over_gangs(const Executor *code, Value row, Value gang, Value first, uint64_t fewest) {
    Value count = row_field(row, offsetof(nam_row, count), i64);
    Value frame = row_field(row, offsetof(nam_row, frames), pointer_type);
    Value step = ir_i64((int64_t)code->facts.lanes), needed = ir_i64((int64_t)fewest);
    Value function = LLVMGetBasicBlockParent(current_block());
    Block before = current_block(), body = append_block(function), after = append_block(function);
    ir_branch(ir_compare(LLVMIntULE, ir_add(first, needed), count), body, after);
    insert_at_end(body);
    Value at = ir_phi(i64);
    if (code->facts.flags & NAM_EXECUTOR_WHOLE_TILES) {
        Value number = ir_lshr(at, (unsigned)__builtin_ctzll(code->facts.lanes));
        frame = ir_offset(frame, ir_mul(number, ir_i64((int64_t)code->facts.frame_bytes)));
    }
    ir_call(gang, VALUES(row, at, frame));
    Value next = ir_add(at, step), starts[] = {first, next};
    ir_branch(ir_compare(LLVMIntULE, ir_add(next, needed), count), body, after);
    insert_at_end(after);
    Value end = ir_phi(i64);
    LLVMAddIncoming(at, starts, (Block[]){before, body}, 2);
    LLVMAddIncoming(end, starts, (Block[]){before, body}, 2);
    return end;
}

static void describe_executor(const Executor *code, Value run) {
    const nam_executor *facts = &code->facts;
    const uint64_t numbers[] = {facts->flags, facts->lanes, facts->frame_bytes, facts->tile_bytes, facts->steps};
    Value fields[1 + COUNT_OF(numbers)] = {run};
    _Static_assert(sizeof fields == sizeof *facts, "each field of nam_executor is here, in order");
    for (size_t i = 0; i < COUNT_OF(numbers); i++) fields[1 + i] = ir_i64((int64_t)numbers[i]);
    Value contents = LLVMConstStructInContext(context, fields, COUNT_OF(fields), false);
    Value global = LLVMAddGlobal(code->nam.module, type_of(contents), EXECUTOR_SYMBOL);
    LLVMSetInitializer(global, contents);
    LLVMSetGlobalConstant(global, true);
    LLVMSetLinkage(global, LLVMWeakODRLinkage);
    LLVMSetVisibility(global, LLVMHiddenVisibility);
}

static void describe_row(Value run, const char *attribute, uint64_t number) {
    unsigned kind = LLVMGetEnumAttributeKindForName(attribute, strlen(attribute));
    LLVMAddAttributeAtIndex(run, 1, LLVMCreateEnumAttribute(context, kind, number));
}

void build_row_function(Executor *code) {
    const char *name = format("%s.%s", code->nam.signature->name, code->target->name);
    Value run = LLVMAddFunction(code->nam.module, name, LLVMFunctionType(void_type, &pointer_type, 1, false));
    LLVMSetLinkage(run, LLVMInternalLinkage);
    describe_row(run, "dereferenceable", sizeof(nam_row));
    describe_row(run, "align", _Alignof(nam_row));
    insert_at_end(append_block(run));
    /* Then what is hoisted out of the loop, for all the stretches between barriers, is mostly not needed. */
    bool has_few_gangs = (code->facts.flags & NAM_EXECUTOR_WHOLE_TILES) && code->facts.lanes > 1;
    Value first = ir_i64(0);
    for (size_t i = 0; i < code->gangs.count; i++) {
        Value gang = code->gangs.at[i];
        const char *own_name = format("%s.gang%zu", name, i);
        LLVMSetValueName2(gang, own_name, strlen(own_name));
        LLVMSetLinkage(gang, LLVMInternalLinkage);
        remove_attribute(gang, LLVMAttributeFunctionIndex, "noinline");
        if (code->target->kind != NAM_EXECUTOR_DEBUG && !has_few_gangs) add_attribute(gang, "alwaysinline");
        bool is_last = i + 1 == code->gangs.count;
        first = loop_over_gangs(code, LLVMGetParam(run, 0), gang, first, is_last ? 1 : code->facts.lanes);
    }
    LLVMBuildRetVoid(builder());
    describe_executor(code, run);
}
