/* Each cell has its own copy of a _Thread_local, and so of any constant that points at one. The entry fills them in,
 * after which their initialisers mean nothing. */
#include "passes/passes.h"

#include "analysis/address.h"
#include "ir/build.h"
#include "ir/constants.h"

static bool points_at_cell_variable(Value constant) {
    map seen = {0};
    value_list named = {0};
    find_globals(LLVMGetInitializer(constant), true, &seen, &named);
    EACH(global, named)
        if (!LLVMIsGlobalConstant(*global)) return true;
    return false;
}

static Value add_constant(Module module, const unsigned char *bytes, uint64_t size, unsigned align) {
    Value data = LLVMConstStringInContext2(context, (const char *)bytes, size, true);
    Value constant = LLVMAddGlobal(module, type_of(data), "");
    LLVMSetInitializer(constant, data);
    LLVMSetGlobalConstant(constant, true);
    LLVMSetLinkage(constant, LLVMPrivateLinkage);
    LLVMSetAlignment(constant, align);
    return constant;
}

static void initialize(Value variable) {
    enum { SMALL = 32 };
    Value initial = LLVMGetInitializer(variable);
    uint64_t size = size_of(type_of(initial));
    unsigned align = MAX(LLVMGetAlignment(variable), MAX(4, align_of(type_of(initial))));
    LLVMSetAlignment(variable, align);
    if (size <= SMALL) {
        ir_store(initial, variable, align);
    } else if (LLVMIsNull(initial)) {
        LLVMBuildMemSet(builder(), variable, ir_int(i8, 0), ir_i64((int64_t)size), align);
    } else {
        unsigned char *bytes = pool_alloc(size);
        address_use_list addresses = {0};
        write_constant(initial, bytes, 0, &addresses);
        Value image = add_constant(LLVMGetGlobalParent(variable), bytes, size, align);
        LLVMBuildMemCpy(builder(), variable, align, image, align, ir_i64((int64_t)size));
        EACH(use, addresses)
            ir_store(use->expression, ir_offset_by(variable, (int64_t)use->offset),
                     align_at(align, (int64_t)use->offset));
    }
    LLVMSetInitializer(variable, LLVMGetUndef(type_of(initial)));
}

void initialize_cell_variables(kernel *nam) {
    value_list variables = {0};
    EACH_GLOBAL(global, nam->module)
        if (!LLVMIsDeclaration(global) && (!LLVMIsGlobalConstant(global) || points_at_cell_variable(global)))
            PUSH(variables, global);
    insert_at_start(entry_of(nam));
    EACH(variable, variables) {
        LLVMSetGlobalConstant(*variable, false);
        initialize(*variable);
    }
}
