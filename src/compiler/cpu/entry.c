/* Gives the wrapper's placeholders and the device's intrinsics their meaning on a CPU. The runtime has done most of the
 * work: a row starts at a known place, and has no cells out of bounds unless the nam is collective. */
#include "cpu/passes.h"

#include "abi/launch.h"
#include "ir/build.h"
#include "ir/llvm_passes.h"
#include "sanitize/sanitize.h"
#include "transform/stack.h"
#include "transform/transform.h"

#include <nam/space.h>
#include <string.h>

static Value row_number(size_t offset, int axis) {
    return ir_call_pure(ROW_NUMBER, i64, VALUES(ir_i32((int64_t)offset + 8 * (int64_t)axis)));
}

static Value row_pointer(size_t offset) {
    return ir_call_pure(ROW_POINTER, pointer_type, VALUES(ir_i32((int64_t)offset)));
}

static Value cell_index(void) { return ir_call_pure(CELL_INDEX, i64, NO_VALUES); }

/* The cell's own value of a field that the row gives for its first cell. */
static Value coordinate(size_t offset, int axis) {
    bool steps = axis == 0 && (offset == offsetof(nam_row, position) || offset == offsetof(nam_row, cell));
    return steps ? ir_add(row_number(offset, axis), cell_index()) : row_number(offset, axis);
}

static Value position(int axis) { return coordinate(offsetof(nam_row, position), axis); }
static Value domain_size(int axis) { return coordinate(offsetof(nam_row, size), axis); }

static Value build_space(void) {
    static const size_t fields[][2] = {{offsetof(nam_space, x), offsetof(nam_row, position)},
                                       {offsetof(nam_space, cell_x), offsetof(nam_row, cell)},
                                       {offsetof(nam_space, tile_x), offsetof(nam_row, tile)},
                                       {offsetof(nam_space, size_x), offsetof(nam_row, size)},
                                       {offsetof(nam_space, tile_size_x), offsetof(nam_row, tile_size)}};
    Value space = ir_variable(LLVMArrayType2(i64, sizeof(nam_space) / sizeof(uint64_t)));
    for (size_t i = 0; i < COUNT_OF(fields); i++)
        for (int axis = 0; axis < 3; axis++)
            ir_store(coordinate(fields[i][1], axis), ir_offset_by(space, (int64_t)fields[i][0] + 8 * (int64_t)axis), 0);
    return space;
}

/* A trailing cell's element is an object of its own, which only such a cell zeroes. */
static Value element_or_scratch(Value call, Value element, const PointerSlot *slot) {
    Value scratch = ir_variable(LLVMArrayType2(i8, slot->element_size)), in_bounds = ir_int(i1, 1);
    LLVMSetAlignment(scratch, (unsigned)MAX(slot->element_align, 1));
    for (int axis = 0; axis < 3; axis++)
        in_bounds = ir_and(ir_compare(LLVMIntULT, position(axis), domain_size(axis)), in_bounds);
    Value chosen = ir_select(in_bounds, element, scratch);
    Block rest = split_before(call), trailing = block_before(rest);
    ir_branch(in_bounds, rest, trailing);
    insert_at_end(trailing);
    LLVMBuildMemSet(builder(), scratch, ir_int(i8, 0), ir_i64((int64_t)slot->element_size), LLVMGetAlignment(scratch));
    ir_jump(rest);
    return chosen;
}

static Value own_element(const Kernel *nam, Value call) {
    const PointerSlot *slot = &nam->signature->slots.at[constant_operand(call, 1)];
    Value row = ir_add(position(1), ir_mul(position(2), domain_size(1)));
    Value index = ir_add(position(0), ir_mul(row, domain_size(0)));
    Value element = ir_offset(operand(call, 0), ir_mul(index, ir_i64((int64_t)slot->element_size)));
    return nam->flags & NAM_IS_COLLECTIVE ? element_or_scratch(call, element, slot) : element;
}

static Value on_axis(Value call) {
    static const struct {
        const char *name;
        size_t field;
    } intrinsics[] = {{"__nam_cell_id", offsetof(nam_row, cell)},
                      {"__nam_group_id", offsetof(nam_row, tile)},
                      {"__nam_group_count", offsetof(nam_row, tile_count)},
                      {"__nam_tile_size", offsetof(nam_row, tile_size)},
                      {"__nam_domain_size", offsetof(nam_row, size)}};
    for (size_t i = 0; i < COUNT_OF(intrinsics); i++) {
        if (!is_call_to(call, intrinsics[i].name)) continue;
        Value chosen = coordinate(intrinsics[i].field, 0);
        for (int axis = 1; axis < 3; axis++)
            chosen = ir_select(ir_compare(LLVMIntEQ, operand(call, 0), ir_i32(axis)),
                               coordinate(intrinsics[i].field, axis), chosen);
        return ir_resize(chosen, i32);
    }
    return NULL;
}

/* The processor has division and square root, which link_library has seen to; device/libc/cpu_math.c has the rest. */
static Value native_arithmetic(Value call, const char *name) {
    Type type = type_of(call);
    if (starts_with(name, "fma")) return ir_intrinsic("fma", type, arguments_of(call));
    if (starts_with(name, "rsqrt"))
        return ir_binary(LLVMFDiv, LLVMConstReal(type, 1), ir_intrinsic("sqrt", type, arguments_of(call)));
    return ir_call_named(format("__nam_cpu_%s", name), type, arguments_of(call));
}

/* With no NAM_TRAIT_LARGE a group's number counts from the start of the space, as the row's tile does. */
static Value meaning_of(const Kernel *nam, Value call) {
    static const char native[] = "__nam_native_";
    enum { TRAITS = NAM_TRAIT_FUSED_FMA32 | NAM_TRAIT_FUSED_FMA64 | NAM_TRAIT_EXACT_DIV32 | NAM_TRAIT_EXACT_DIV64 };
    const char *name = callee_name(call);
    if (equal(name, "__nam_cell")) return own_element(nam, call);
    if (equal(name, "__nam_uniform")) return operand(call, 0);
    /* A subgroup is one cell. */
    if (equal(name, SUBGROUP_SIZE)) return ir_i32(1);
    if (equal(name, SUBGROUP_SYNC)) return ir_i32(0); /* anything, since it has no users */
    if (equal(name, SHUFFLE)) return operand(call, 0);
    if (equal(name, BALLOT)) return ir_select(ir_is_zero(operand(call, 1)), operand(call, 0), ir_i32(0));
    if (equal(name, "__nam_traits")) return ir_i32(TRAITS);
    if (equal(name, "__nam_header"))
        return ir_offset(row_pointer(offsetof(nam_row, arguments)), ir_i64(-(int64_t)sizeof(nam_header)));
    if (is_intrinsic(call, "fmuladd")) return ir_intrinsic("fma", type_of(call), arguments_of(call));
    return starts_with(name, native) ? native_arithmetic(call, name + strlen(native)) : on_axis(call);
}

static void resolve_intrinsics(Kernel *nam) {
    for (bool changed = true; changed;) {
        link_library(nam->module, nam->library);
        ValueList calls = {0};
        EACH_IN_MODULE(call, nam->module)
            if (callee_of(call) && LLVMIsDeclaration(callee_of(call))) PUSH(calls, call);
        changed = false;
        EACH(call, calls) {
            insert_before(*call);
            Value meaning = meaning_of(nam, *call);
            if (!meaning) continue;
            if (is_intrinsic(meaning, "fma") && is_intrinsic(*call, "fmuladd"))
                LLVMSetFastMathFlags(meaning, LLVMGetFastMathFlags(*call));
            replace(*call, meaning);
            changed = true;
        }
    }
}

/* May run again, for what the optimiser has added. */
void build_cpu_entry(Kernel *nam) {
    ValueList spaces = calls_to(nam->module, "__nam_space");
    insert_at_start(entry_of(nam));
    Value space = spaces.count ? build_space() : NULL;
    EACH(call, spaces) replace(*call, space);
    call_math_library(nam->module);
    resolve_intrinsics(nam);
}

static bool is_host_only(Value call) {
    if (!LLVMIsACallInst(call)) return false;
    if (!callee_of(call)) return true;
    const char *name = callee_name(call);
    if (!LLVMIsDeclaration(callee_of(call)) || starts_with(name, "llvm.")) return false;
    return !is_collective(call) && !equal(name, FAIL) && !equal(name, ROW_NUMBER) && !equal(name, ROW_POINTER) &&
           !equal(name, CELL_INDEX) && !equal(name, WATCH) && !equal(name, WAIT);
}

/* The nam was accepted, so the calls that a device cannot make are dead, even where this copy does not show it. */
void drop_host_only_code(Kernel *nam) {
    bool traps = false;
    EACH_IN_MODULE(call, nam->module) {
        if (!is_host_only(call)) continue;
        insert_before(call);
        if (!is_call_to(call, ANCHOR)) traps = ir_call_named("llvm.trap", void_type, NO_VALUES);
        replace(call, type_of(call) == void_type ? NULL : LLVMGetPoison(type_of(call)));
    }
    if (traps) run_llvm(nam->module, "function(simplifycfg),globaldce");
    EACH_GLOBAL(global, nam->module) {
        if (!LLVMIsDeclaration(global) || is_argument_buffer(global) || is_tile(global)) continue;
        LLVMReplaceAllUsesWith(global, LLVMConstNull(pointer_type));
        LLVMDeleteGlobal(global);
    }
}

void start_cpu_stack(Kernel *nam) {
    if (!(nam->flags & NAM_GROWS_STACK)) return;
    insert_at_start(entry_of(nam));
    Value base = row_pointer(offsetof(nam_row, stacks)), bytes = row_number(offsetof(nam_row, stack_bytes), 0);
    if (nam->flags & NAM_IS_COLLECTIVE) base = ir_offset(base, ir_mul(cell_index(), bytes));
    set_stack_top(nam, base);
    set_stack_limit(nam, ir_add(ir_to_bits(base), bytes));
}
