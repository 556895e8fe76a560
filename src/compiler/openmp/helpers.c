/* Small pieces that several of the passes over regions need; see openmp.h. */
#include "analysis/calls.h"
#include "ir/llvm_passes.h"
#include "openmp/openmp.h"

#include <nam/space.h>

ValueList calls_starting(Module module, const char *prefix) {
    ValueList calls = {0};
    EACH_IN_MODULE(call, module)
        if (starts_with(callee_name(call), prefix)) PUSH(calls, call);
    return calls;
}

ValueList calls_in(Value function, Intrinsic which) {
    ValueList calls = {0};
    EACH_IN_FUNCTION(call, function)
        if (is_call_to(call, which)) PUSH(calls, call);
    return calls;
}

void insert_at_start_of(Block block) {
    Value first = LLVMGetFirstInstruction(block);
    (LLVMIsAPHINode(first) ? insert_after : insert_before)(first);
}

Value ir_bytes(uint64_t count, unsigned align) {
    Value variable = ir_variable(LLVMArrayType2(i8, count));
    LLVMSetAlignment(variable, align);
    return variable;
}

Value add_tile_variable(Module module, const char *name, uint64_t bytes, unsigned align) {
    static unsigned count;
    Value tile = LLVMAddGlobal(module, LLVMArrayType2(i8, bytes), format(TILE_VARIABLE "omp%u.%s", count++, name));
    LLVMSetAlignment(tile, align);
    return tile;
}

Value declared_variable(Module module, const char *name) {
    Value variable = LLVMGetNamedGlobal(module, name) ?: LLVMAddGlobal(module, LLVMArrayType2(i8, 0), name);
    LLVMSetAlignment(variable, sizeof(uint64_t));
    return variable;
}

Value ir_space_field(size_t offset) {
    return ir_load(i64, ir_offset_by(ir_call_to(INTRINSIC_SPACE, NO_VALUES), (int64_t)offset), 0);
}

Value ir_scratch_stride(void) {
    Value shared = declared_variable(current_module(), CONTEXT_VARIABLE);
    Value stride = ir_load(i64, ir_offset_by(shared, offsetof(nam_omp_context, scratch_stride)), 0);
    return ir_and(stride, ir_i64(-NAM_OMP_SCRATCH_ALIGN)); /* so that alignments can be proved */
}

Value ir_tile_scratch(void) {
    Value tile = ir_space_field(offsetof(nam_space, tile_x));
    return ir_offset(declared_variable(current_module(), SCRATCH_VARIABLE), ir_mul(tile, ir_scratch_stride()));
}

/* Only these functions are inlined: the source's own `always_inline` can wait, and the entry has no callers. */
void inline_unless_recursive(Module module, Map functions) {
    CallGraph calls = call_graph_of(module);
    Map chosen = {0};
    EACH(group, calls.bottom_up) {
        Value function = calls.functions.at[group->at[0]];
        if (!is_cycle(&calls.graph, *group) && set_has(&functions, function)) set_add(&chosen, function);
    }
    inline_functions(module, chosen);
    EACH_IN_MODULE(call, module)
        if (is_llvm_intrinsic(call, "lifetime")) replace(call, NULL);
}

bool is_small_divisor(Value divisor) {
    enum { SHORTEST_ROW = 32 };
    int64_t constant;
    return integer_constant(divisor, &constant) && constant < SHORTEST_ROW;
}

void simplify_region(Module module) {
    run_llvm(module, "function(sroa,early-cse,sccp,simplifycfg," INSTCOMBINE ",simplifycfg,adce),globaldce");
}
