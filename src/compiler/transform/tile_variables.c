/* Moves each variable that is marked NAM_TILE, which clang leaves as an annotation, to tile memory. As in CUDA, a local
 * one has one instance in each tile, however often its function is called. A misplaced mark is left for report_errors.
 *
 *     NAM_TILE float row[64];   =>   @nam.tile.variable.0.row = external global [64 x float] */
#include "analysis/address.h"
#include "ir/build.h"
#include "ir/constants.h"
#include "ir/source.h"
#include "kernel/kernel.h"

#include <string.h>

static Value add_tile(Module module, Value variable, Type type) {
    static unsigned count;
    Value tile = LLVMAddGlobal(module, type, format(TILE_VARIABLE "%u.%s", count++, name_of(variable)));
    LLVMSetAlignment(tile, MAX(LLVMGetAlignment(variable), align_of(type)));
    return tile;
}

static bool is_parameter(Value variable) {
    EACH_USER(user, variable)
        if (LLVMIsAStoreInst(user) && LLVMIsAArgument(operand(user, 0))) return true;
    return LLVMIsAArgument(variable);
}

static bool writes_to(Value instruction, Value variable) {
    Value address = LLVMIsAStoreInst(instruction)      ? address_of(instruction)
                    : is_memory_intrinsic(instruction) ? operand(instruction, 0)
                                                       : NULL;
    if (!address) return false;
    AddressSum sum = sum_of_address(address);
    return sum.base == variable && !sum.terms.count;
}

/* An initialiser is a write to a fixed part of the variable, before the semicolon of its declaration. */
static bool is_initialised(Value annotation, Value variable) {
    Value write = annotation;
    while (write && !writes_to(write, variable)) write = LLVMGetNextInstruction(write);
    Location at = location_of(annotation);
    if (!write || location_of(write).line != at.line) return false;
    const char *line = source_line(at), *end = at.column <= strlen(line) ? strchr(line + at.column, ';') : NULL;
    return !end || (size_t)(end - line) >= location_of(write).column;
}

static void move_local(Value annotation) {
    Value variable = operand(annotation, 0);
    const char *mark = constant_string(operand(annotation, 1));
    if (!mark || !starts_with(mark, "nam_") || is_parameter(variable)) return;
    bool is_fixed = LLVMIsAAllocaInst(variable) && operand(variable, 0) == ir_like(operand(variable, 0), 1);
    insert_before(annotation);
    if (!equal(mark, "nam_tile") || !is_fixed || is_initialised(annotation, variable))
        ir_call_to(INTRINSIC_MISPLACED_TILE, NO_VALUES);
    else
        replace(variable, add_tile(module_of(annotation), variable, LLVMGetAllocatedType(variable)));
}

static void move_static(Module module, Value variable, const char *mark) {
    Type type = LLVMGlobalGetValueType(variable);
    bool is_valid = equal(mark, "nam_tile") && LLVMIsNull(LLVMGetInitializer(variable));
    LLVMReplaceAllUsesWith(variable, is_valid ? add_tile(module, variable, type)
                                              : LLVMAddGlobal(module, type, MISPLACED_TILE_STATIC));
}

void declare_tile_variables(Kernel *nam) {
    ValueList annotations = {0};
    EACH_IN_MODULE(call, nam->module)
        if (is_llvm_intrinsic(call, "var.annotation")) PUSH(annotations, call);
    EACH(annotation, annotations) move_local(*annotation);

    Value list = LLVMGetNamedGlobal(nam->module, "llvm.global.annotations");
    for (unsigned i = 0; list && i < member_count(LLVMGlobalGetValueType(list)); i++) {
        Value entry = operand(LLVMGetInitializer(list), i), variable = LLVMIsAGlobalVariable(operand(entry, 0));
        const char *mark = constant_string(operand(entry, 1));
        if (variable && mark && starts_with(mark, "nam_") && !LLVMIsDeclaration(variable))
            move_static(nam->module, variable, mark);
    }
}
