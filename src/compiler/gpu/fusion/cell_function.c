/* The cell function as a target (see abi/cell_function.h). Its inputs and outputs are ports: words that the runtime's
 * fused program fills before the call and reads after it. The passes here abandon a copy that needs anything more.
 *
 *     s->x   =>   read_port(NAM_PORT_X)   =>   ports[NAM_PORT_X] */
#include "gpu/variant.h"

#include "analysis/graph.h"
#include "ir/build.h"
#include "ir/llvm_passes.h"
#include "transform/contraction.h"

#include <nam/space.h>

/* In instructions, before optimising and after lowering. A larger nam gains too little to be compiled twice. */
enum { MOST_IN_SOURCE = 3000, MOST_WHEN_LOWERED = 1500 };

/* With more NAM_FAST operations, the driver's freedom to contract them is worth more than a cell function. */
enum { MOST_CONTRACTIBLE = 24 };

static bool has_small_elements(const Signature *of) {
    size_t per_cell = 0;
    EACH(slot, of->slots) {
        if (slot->extent != NAM_EXTENT_CELLS) continue;
        if (!slot->element_size || slot->element_size > NAM_CELL_MAX_BYTES) return false;
        per_cell++;
    }
    return per_cell && of->slots.count <= NAM_CELL_MAX_SLOTS;
}

/* Decides whether the nam may get a cell function. If so, it fixes which operations are contracted, so that fused and
 * separate dispatches give the same bits. The GPU's copy and the cell function's each run this pass. */
void plan_fusion(Kernel *nam) {
    if (!allows_form(nam, FORM_FUSED) || !has_small_elements(nam->signature)) return;
    if (module_size(nam->module) > MOST_IN_SOURCE) return;
    nam->is_fusible =
        !nam->signature->is_fast || (!has_loop(nam->module) && fix_contraction(nam->module, MOST_CONTRACTIBLE));
}

bool gains_from_cell_function(const Kernel *nam) {
    return nam->is_fusible && allows_form(nam, FORM_FUSED) && module_size(nam->module) <= MOST_WHEN_LOWERED;
}

static void locate(Kernel *nam, Value space) {
    (void)nam;
    for (unsigned offset = 0; offset < sizeof(nam_space); offset += sizeof(uint64_t))
        ir_store(ir_call_to(INTRINSIC_TILE_FIELD, VALUES(ir_i32(offset))), ir_offset_by(space, offset), 0);
    for (unsigned axis = 0; axis < 3; axis++) {
        Value position = ir_call_to(INTRINSIC_READ_PORT, VALUES(ir_i32(NAM_PORT_X + axis)));
        Value size = ir_call_to(INTRINSIC_DOMAIN_SIZE, VALUES(ir_i32(axis)));
        Value fields = ir_offset_by(space, axis * (int64_t)sizeof(uint64_t));
        ir_store(ir_resize(position, i64), ir_offset_by(fields, offsetof(nam_space, x)), 0);
        ir_store(ir_resize(size, i64), ir_offset_by(fields, offsetof(nam_space, size_x)), 0);
        ir_call_named("llvm.assume", void_type, VALUES(ir_compare(LLVMIntULT, position, size)));
    }
}

static Value own_element(Kernel *nam, Value space, Value call, const PointerSlot *slot) {
    (void)nam, (void)space, (void)slot;
    return operand(call, 0);
}

const Target cell_function_target = {BACK_END_GPU, locate, own_element};

/* An assumption would keep alive a position that the nam does not use. */
void drop_assumptions(Kernel *nam) {
    EACH_IN_MODULE(call, nam->module)
        if (is_llvm_intrinsic(call, "assume")) replace(call, NULL);
    run_llvm(nam->module, "function(adce),globaldce");
}

static bool is_available(Value declaration) {
    Intrinsic which = intrinsic_named(name_of(declaration));
    switch (which) {
    case NO_INTRINSIC: return starts_with(name_of(declaration), "llvm.") || is_argument_buffer(declaration);
    case INTRINSIC_TRAITS:
    case INTRINSIC_DOMAIN_SIZE:
    case INTRINSIC_ARGUMENTS:
    case INTRINSIC_ELEMENT:
    case INTRINSIC_READ_PORT:
    case INTRINSIC_WRITE_PORT: return true;
    default: return has_effects(which, EFFECTS_ARITHMETIC);
    }
}

static bool is_missing(Value global) {
    return LLVMIsDeclaration(global) && LLVMGetFirstUse(global) && !is_available(global);
}

/* Abandons a copy that needs its tile, a header, or memory that outlives a call. */
void check_cell_function(Kernel *nam) {
    const Variant *code = variant_of(nam);
    nam->is_abandoned = !allows_form(nam, FORM_FUSED) || code->stack_bytes || code->constants.count;
    EACH(array, code->arrays) nam->is_abandoned |= !array->owner;
    EACH_FUNCTION(function, nam->module) nam->is_abandoned |= is_missing(function);
    EACH_GLOBAL(global, nam->module) nam->is_abandoned |= is_missing(global);
}

static Value port_address(const Variant *code, Value port) {
    return ir_call_to(INTRINSIC_ELEMENT, VALUES(ir_i32((int64_t)code->arrays.count - 1), port));
}

/* The ports become an array of words, and one of them gives the offset of the arguments. */
void connect_ports(Kernel *nam) {
    Variant *code = variant_of(nam);
    code->cell.size = (uint32_t)module_size(nam->module);
    PUSH(code->arrays, (WordArray){.unit = 4, .length = code->ports, .is_loop_invariant = !has_loop(nam->module)});
    EACH_IN_MODULE(call, nam->module) {
        if (!LLVMIsACallInst(call)) continue;
        insert_before(call);
        if (is_call_to(call, INTRINSIC_READ_PORT)) {
            replace(call, ir_load(i32, port_address(code, operand(call, 0)), 0));
        } else if (is_call_to(call, INTRINSIC_WRITE_PORT)) {
            ir_store(operand(call, 1), port_address(code, operand(call, 0)), 0);
            replace(call, NULL);
        } else if (is_call_to(call, INTRINSIC_ARGUMENTS)) {
            Value offset = ir_load(i32, port_address(code, ir_i32(NAM_PORT_ARGUMENTS)), 0);
            replace(call, ir_offset(ir_clone(call), ir_resize(offset, i64)));
        }
    }
}
