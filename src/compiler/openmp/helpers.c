/* Small pieces that several of the passes over regions need; see openmp.h. */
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

bool is_small_divisor(Value divisor) {
    enum { SHORTEST_ROW = 32 };
    int64_t constant;
    return integer_constant(divisor, &constant) && constant < SHORTEST_ROW;
}

/* A load that the source would not have made might look like a race to --checked. */
const char *flow_simplifier(const Kernel *form) {
    return form->job->checked ? "simplifycfg<no-speculate-blocks>" : "simplifycfg";
}

/* The libraries that are linked later have the target's own layout. */
void simplify_region(const Kernel *form) {
    const char *flow = flow_simplifier(form), *layout = format("%s", LLVMGetDataLayoutStr(form->module));
    prefer_32_bits(form->module);
    run_llvm(form->module, format("function(sroa,early-cse,sccp,%s," INSTCOMBINE ",%s,adce),globaldce", flow, flow));
    LLVMSetDataLayout(form->module, layout);
}
