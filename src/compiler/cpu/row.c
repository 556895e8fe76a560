/* Builds the function that the runtime calls for a row of cells, and the nam_executor that points to it:
 *
 *     for (i = 0; i < row->count; i += lanes) {
 *         i = main_loop(row, i);   for each unmasked main loop that there is
 *         if (i < row->count) row->waiting |= gang(row, i, <its frame>);
 *     } */
#include "cpu/executor.h"

#include "ir/build.h"
#include "ir/llvm_passes.h"

/* `waiting` is a variable that gathers the reasons why gangs have stopped. */
static void call_gang(const Executor *code, Value row, Value waiting, Value gang, Value first) {
    Value frame = row_field(row, offsetof(nam_row, frames), pointer_type);
    /* This prevents loop strength reduction, which does not pay in so short a loop. */
    if (has_few_gangs(code)) first = opaque_copy(first);
    if (code->info.flags & NAM_EXECUTOR_WHOLE_TILES)
        frame = ir_offset(frame, ir_mul(first, ir_i64((int64_t)(code->info.frame_bytes / code->info.lanes))));
    Value result = ir_call(gang, VALUES(row, first, frame));
    if (type_of(result) == i64) ir_store(ir_or(ir_load(i64, waiting, 0), result), waiting, 0);
}

/* Runs one of the unmasked single gangs from `start` on, while it fits the row. Returns where it ends. */
static Value loop_over_full_gangs(const Executor *code, size_t index, Value waiting, Value start, Value count) {
    Value function = LLVMGetBasicBlockParent(current_block()), step = ir_i64(code->full_lanes.at[index]);
    Value row = LLVMGetParam(function, 0), end = ir_and(count, ir_i64(-(int64_t)code->full_lanes.at[index]));
    Block before = current_block(), body = append_block(function), after = append_block(function);
    ir_branch(ir_compare(LLVMIntNE, start, end), body, after);
    insert_at_end(body);
    Value at = ir_phi(i64);
    call_gang(code, row, waiting, code->gangs.at[index], at);
    Value next = ir_add(at, step);
    LLVMAddIncoming(at, (Value[]){start, next}, (Block[]){before, body}, 2);
    ir_branch(ir_compare(LLVMIntULT, next, end), body, after);
    insert_at_end(after);
    return end;
}

static void loop_over_gangs(const Executor *code, Value row, Value waiting) {
    Value function = LLVMGetBasicBlockParent(current_block()), count = row_field(row, offsetof(nam_row, count), i64);
    Value start = ir_i64(0);
    for (size_t i = 0; i < code->full_lanes.count; i++) start = loop_over_full_gangs(code, i, waiting, start, count);
    bool leaves_one_gang =
        code->full_lanes.count && code->full_lanes.at[code->full_lanes.count - 1] == code->info.lanes;
    Block before = current_block(), loop = append_block(function), general = append_block(function);
    Block after = append_block(function);
    ir_jump(loop);
    insert_at_end(loop);
    Value first = ir_phi(i64), at = first;
    for (size_t i = code->full_lanes.count; i + 1 < code->gangs.count; i++)
        at = ir_call(code->gangs.at[i], VALUES(row, at, row_field(row, offsetof(nam_row, frames), pointer_type)));
    /* A row is never empty. */
    ir_branch(code->gangs.count > 1 ? ir_compare(LLVMIntULT, at, count) : ir_int(i1, 1), general, after);
    insert_at_end(general);
    call_gang(code, row, waiting, code->gangs.at[code->gangs.count - 1], at);
    Value next = ir_add(at, ir_i64((int64_t)code->info.lanes));
    LLVMAddIncoming(first, (Value[]){start, next}, (Block[]){before, current_block()}, 2);
    ir_branch(leaves_one_gang ? ir_int(i1, 0) : ir_compare(LLVMIntULT, next, count), loop, after);
    insert_at_end(after);
}

static void describe_executor(const Executor *code, Value run) {
    const nam_executor *info = &code->info;
    const uint64_t numbers[] = {info->flags, info->lanes, info->frame_bytes, info->tile_bytes, info->steps};
    Value apply = LLVMGetNamedFunction(code->nam.module, APPLY_UPDATES);
    Value fields[2 + COUNT_OF(numbers)] = {run, apply ?: LLVMConstNull(pointer_type)};
    _Static_assert(sizeof fields == sizeof *info, "each field of nam_executor is here, in order");
    for (size_t i = 0; i < COUNT_OF(numbers); i++) fields[2 + i] = ir_i64((int64_t)numbers[i]);
    Value contents = LLVMConstStructInContext(context, fields, COUNT_OF(fields), false);
    Value global = LLVMAddGlobal(code->nam.module, type_of(contents), EXECUTOR_SYMBOL);
    LLVMSetInitializer(global, contents);
    LLVMSetGlobalConstant(global, true);
    LLVMSetLinkage(global, LLVMWeakODRLinkage);
    LLVMSetVisibility(global, LLVMHiddenVisibility);
}

/* Lets LLVM hoist loads of the row's fields out of loops. */
static void describe_row(Value function) {
    set_attribute(function, 1, "dereferenceable", sizeof(nam_row));
    set_attribute(function, 1, "align", _Alignof(nam_row));
}

void build_row_function(Kernel *nam) {
    Executor *code = executor_of(nam);
    const char *name = format("%s.%s", nam->signature->name, code->isa->name);
    Value run = LLVMAddFunction(nam->module, name, LLVMFunctionType(void_type, &pointer_type, 1, false));
    LLVMSetLinkage(run, LLVMInternalLinkage);
    describe_row(run);
    insert_at_end(append_block(run));
    for (size_t i = 0; i < code->gangs.count; i++) {
        Value gang = code->gangs.at[i];
        rename_value(gang, format("%s.gang%zu", name, i));
        LLVMSetLinkage(gang, LLVMInternalLinkage);
        describe_row(gang);
        remove_attribute(gang, LLVMAttributeFunctionIndex, "noinline");
        if (code->isa->kind != NAM_EXECUTOR_DEBUG) add_attribute(gang, "alwaysinline");
    }
    Value row = LLVMGetParam(run, 0), waiting = ir_variable(i64), field = ir_offset_by(row, offsetof(nam_row, waiting));
    ir_store(ir_load(i64, field, 0), waiting, 0);
    loop_over_gangs(code, row, waiting);
    if (code->info.flags & NAM_EXECUTOR_WHOLE_TILES) ir_store(ir_load(i64, waiting, 0), field, 0);
    LLVMBuildRetVoid(builder());
    describe_executor(code, run);
}

#define SIMPLIFY "function(mem2reg,instsimplify,early-cse,simplifycfg)"
#define HOIST "function(loop-mssa(licm),adce)"
#define INLINE "always-inline,globaldce"

/* With few gangs, they are inlined last: most of what LICM would hoist out of their loop is not needed in one call. */
void tidy_executor(Kernel *nam) {
    if (executor_of(nam)->info.flags & NAM_EXECUTOR_RECURSES) run_llvm(nam->module, "deadargelim");
    run_llvm(nam->module, has_few_gangs(executor_of(nam)) ? SIMPLIFY ",function(slsr,early-cse)," HOIST "," INLINE
                                                          : INLINE "," SIMPLIFY "," HOIST);
}
