/* The copy gets an entry of its own, whose position comes from ports and whose per-cell pointers need no index, and
 * then takes the usual way to SPIR-V. At each stage it is given up if it needs more than a cell function is given. */
#include "gpu/fusion/cell_function.h"

#include "analysis/graph.h"
#include "analysis/speculation.h"
#include "gpu/fusion/contraction.h"
#include "gpu/fusion/elements.h"
#include "gpu/spirv/module.h"
#include "gpu/spirv/tools.h"
#include "ir/build.h"
#include "ir/llvm_passes.h"
#include "pipeline.h"
#include "transform/transform.h"

#include <nam/space.h>

/* In instructions, before optimising and after lowering. A larger nam gains too little to be compiled twice. */
enum { MOST_IN_SOURCE = 3000, MOST_WHEN_LOWERED = 1500 };

/* With more NAM_FAST operations, the driver's freedom to fuse them is worth more than a cell function. */
enum { MOST_LOOSE = 24 };

/* Stands for the fields of the space that depend on the tile. */
#define OF_TILE "nam.of_tile"

static bool has_loop(Module module) {
    EACH_FUNCTION(function, module)
        if (!LLVMIsDeclaration(function) && has_cycle(function)) return true;
    return false;
}

static bool has_small_elements(const Signature *of) {
    size_t per_cell = 0;
    EACH(slot, of->slots) {
        if (slot->extent != NAM_EXTENT_CELLS) continue;
        if (!slot->element_size || slot->element_size > NAM_CELL_MAX_BYTES) return false;
        per_cell++;
    }
    return per_cell && of->slots.count <= NAM_CELL_MAX_SLOTS;
}

void keep_cell_source(Kernel *nam) {
    if (nam->flags || !has_small_elements(nam->signature) || module_size(nam->module) > MOST_IN_SOURCE) return;
    if (nam->signature->is_fast && (has_loop(nam->module) || !settle_contraction(nam->module, MOST_LOOSE))) return;
    nam->cell_source = LLVMCloneModule(nam->module);
}

static Value read_port(unsigned port) { return ir_call_pure(READ_PORT, i32, VALUES(ir_i32(port))); }

static Value build_space(void) {
    Value space = ir_variable(LLVMArrayType2(i64, sizeof(nam_space) / sizeof(uint64_t)));
    for (unsigned offset = 0; offset < sizeof(nam_space); offset += sizeof(uint64_t))
        ir_store(ir_call_pure(OF_TILE, i64, VALUES(ir_i32(offset))), ir_offset_by(space, offset), 0);
    for (unsigned axis = 0; axis < 3; axis++) {
        Value position = read_port(NAM_PORT_X + axis);
        Value size = ir_call_pure("__nam_domain_size", i32, VALUES(ir_i32(axis)));
        Value fields = ir_offset_by(space, axis * (int64_t)sizeof(uint64_t));
        ir_store(ir_resize(position, i64), ir_offset_by(fields, offsetof(nam_space, x)), 0);
        ir_store(ir_resize(size, i64), ir_offset_by(fields, offsetof(nam_space, size_x)), 0);
        ir_call_named("llvm.assume", void_type, VALUES(ir_compare(LLVMIntULT, position, size)));
    }
    return space;
}

static bool is_own_element(const Kernel *nam, Value call) {
    return is_call_to(call, "__nam_cell") &&
           nam->signature->slots.at[constant_operand(call, 1)].extent == NAM_EXTENT_CELLS;
}

static void build_cell_entry(const Kernel *nam) {
    insert_at_start(entry_of(nam));
    Value space = build_space();
    EACH_IN_MODULE(call, nam->module) {
        if (is_call_to(call, "__nam_space"))
            replace(call, space);
        else if (is_own_element(nam, call) || is_call_to(call, "__nam_uniform"))
            replace(call, operand(call, 0));
    }
}

static bool is_available(const char *name) {
    static const char *const prefixes[] = {"llvm.",   "__nam_native_", "__nam_traits",  "__nam_domain_size",
                                           READ_PORT, WRITE_PORT,      ARGUMENT_BUFFER, ELEMENT};
    return ANY_OF(starts_with, name, prefixes);
}

static bool is_missing(Value global) {
    return LLVMIsDeclaration(global) && LLVMGetFirstUse(global) && !is_available(name_of(global));
}

static bool is_self_contained(Module module) {
    EACH_FUNCTION(function, module)
        if (is_missing(function)) return false;
    EACH_GLOBAL(global, module)
        if (is_missing(global)) return false;
    return true;
}

static bool needs_memory(const Variant *code) {
    EACH(array, code->arrays)
        if (!array->owner) return true;
    return code->stack_bytes || code->constants.count;
}

static bool uses_position(Module module) { return calls_to(module, READ_PORT).count; }

/* Before lowering, which adds the seldom taken paths of exact arithmetic. */
static void describe_work(Module module, nam_cell_function *head) {
    EACH_IN_MODULE(instruction, module) head->cost += cost_of(instruction);
    head->flags = (has_loop(module) ? NAM_CELL_LOOPS : 0) | (uses_position(module) ? NAM_CELL_USES_POSITION : 0);
}

/* Returns the number of ports, or 0. */
static unsigned optimize_for_one_cell(Kernel *nam, CellFunction *made) {
    build_cell_entry(nam);
    guard_alignment(nam);
    optimize(nam);
    ValueList assumptions = calls_to(nam->module, "llvm.assume");
    EACH(call, assumptions) replace(*call, NULL);
    run_llvm(nam->module, "function(adce),globaldce");
    if (!is_self_contained(nam->module)) return 0;
    initialize_cell_variables(nam);
    describe_work(nam->module, &made->head);
    return pass_elements_by_value(nam, made->elements.at);
}

static Value port_address(const Variant *code, Value port) {
    return ir_call_pure(ELEMENT, pointer_type, VALUES(ir_i32((int64_t)code->arrays.count - 1), port));
}

static void connect_ports(Variant *code, unsigned ports) {
    PUSH(code->arrays, (WordArray){.unit = 4, .length = ports, .needs_no_pin = !has_loop(code->nam.module)});
    EACH_IN_MODULE(call, code->nam.module) {
        if (!LLVMIsACallInst(call)) continue;
        insert_before(call);
        if (is_call_to(call, READ_PORT)) {
            replace(call, ir_load(i32, port_address(code, operand(call, 0)), 0));
        } else if (is_call_to(call, WRITE_PORT)) {
            ir_store(operand(call, 1), port_address(code, operand(call, 0)), 0);
            replace(call, NULL);
        } else if (is_call_to(call, ARGUMENTS_ADDRESS)) {
            Value distance = ir_load(i32, port_address(code, ir_i32(NAM_PORT_ARGUMENTS)), 0);
            replace(call, ir_offset(ir_clone(call), ir_resize(distance, i64)));
        }
    }
}

static bool emit_cell_function(Variant *code, unsigned ports, CellFunction *made) {
    Module module = code->nam.module;
    if (code->nam.flags || needs_memory(code) || !is_self_contained(module)) return false;
    made->head.size = (uint32_t)module_size(module);
    connect_ports(code, ports);
    SpirvBuilder out = {0};
    made->head.features = add_entry_point(&out, code);
    made->spirv = finish_module(&out);
    made->ids = find_ids(made->spirv);
    return true;
}

static const CellFunction *compile_copy(Kernel *copy) {
    CellFunction *made = NEW(CellFunction);
    made->elements.count = copy->signature->slots.count;
    made->elements.at = NEW_ARRAY(nam_cell_element, made->elements.count);
    unsigned ports = optimize_for_one_cell(copy, made);
    if (!ports) return NULL;
    lower_for_gpu(copy);
    Variant code = lower_variant(copy, optional_features(copy), 1);
    bool is_made = emit_cell_function(&code, ports, made);
    LLVMDisposeModule(code.nam.module);
    return is_made ? made : NULL;
}

const CellFunction *build_cell_function(const Kernel *nam) {
    if (!nam->cell_source) return NULL;
    Kernel copy = *nam;
    copy.module = nam->cell_source;
    copy.is_cell_function = true;
    bool is_plain = !nam->flags && module_size(nam->module) <= MOST_WHEN_LOWERED;
    const CellFunction *made = is_plain ? compile_copy(&copy) : NULL;
    LLVMDisposeModule(copy.module);
    return made;
}
