/* Each cell has its own copy of a _Thread_local, and so of any constant that points at one or into the argument buffer.
 * The entry fills them in, after which their initialisers mean nothing. */
#include "analysis/address.h"
#include "ir/build.h"
#include "ir/constants.h"
#include "transform/globals.h"

typedef LIST(uint64_t) OffsetList;

static bool points_at_cell_variable(Value constant) {
    Map seen = {0};
    ValueList named = {0};
    find_globals(LLVMGetInitializer(constant), true, &seen, &named);
    EACH(global, named)
        if (!LLVMIsGlobalConstant(*global) || is_argument_buffer(*global)) return true;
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

static void store_at(Value place, Value address, unsigned align, bool only_preset) {
    if (only_preset) {
        Value old = ir_load(type_of(address), place, align);
        address = ir_select(ir_compare(LLVMIntEQ, ir_to_bits(old), ir_i64(NAM_PRESET_POINTER)), address, old);
    }
    ir_store(address, place, align);
}

/* Stores one address at each of the offsets: by a loop over a table of them, unless they are few. */
static void store_address(Value variable, Value address, OffsetList offsets, bool only_presets, Value next) {
    enum { FEW = 3 };
    unsigned align = LLVMGetAlignment(variable), common = align;
    EACH(offset, offsets) common = align_at(common, (int64_t)*offset);
    if (offsets.count <= FEW) {
        EACH(offset, offsets)
            store_at(ir_offset_by(variable, (int64_t)*offset), address, align_at(align, (int64_t)*offset),
                     only_presets);
        return;
    }
    Value table = add_constant(LLVMGetGlobalParent(variable), (const unsigned char *)offsets.at,
                               offsets.count * sizeof *offsets.at, sizeof *offsets.at);
    Block after = split_before(next), before = current_block(), loop = block_before(after);
    ir_jump(loop);
    insert_at_end(loop);
    Value index = ir_phi(i32), following = ir_add(index, ir_i32(1));
    Value offset = ir_load(i64, LLVMBuildInBoundsGEP2(builder(), i64, table, &index, 1, ""), 0);
    store_at(ir_offset(variable, offset), address, common, only_presets);
    ir_branch(ir_compare(LLVMIntEQ, following, ir_i32((int64_t)offsets.count)), after, loop);
    add_incoming(index, ir_i32(0), before);
    add_incoming(index, following, loop);
    insert_before(next);
}

void store_addresses(Value variable, AddressUseList uses, bool only_presets, Value next) {
    Map offsets = {0};
    ValueList addresses = {0};
    EACH(use, uses) {
        MapValue *entry = map_at(&offsets, use->expression);
        if (!entry->pointer) {
            entry->pointer = NEW(OffsetList);
            PUSH(addresses, use->expression);
        }
        PUSH(*(OffsetList *)entry->pointer, use->offset);
    }
    EACH(address, addresses)
        store_address(variable, *address, *(OffsetList *)map_get(&offsets, *address).pointer, only_presets, next);
}

/* `next` is the instruction that this code goes before. */
static void initialize(Value variable, Value next) {
    enum { SMALL = 32 };
    Value initial = LLVMGetInitializer(variable);
    uint64_t size = size_of(type_of(initial));
    unsigned align = MAX(LLVMGetAlignment(variable), MAX(4, align_of(type_of(initial))));
    LLVMSetAlignment(variable, align);
    if (LLVMIsUndef(initial)) return;
    if (size <= SMALL) {
        ir_store(initial, variable, align);
    } else if (LLVMIsNull(initial)) {
        LLVMBuildMemSet(builder(), variable, ir_int(i8, 0), ir_i64((int64_t)size), align);
    } else {
        unsigned char *bytes = pool_alloc(size);
        AddressUseList addresses = {0};
        write_constant(initial, bytes, 0, &addresses);
        Value image = add_constant(LLVMGetGlobalParent(variable), bytes, size, align);
        LLVMBuildMemCpy(builder(), variable, align, image, align, ir_i64((int64_t)size));
        store_addresses(variable, addresses, false, next);
    }
    LLVMSetInitializer(variable, LLVMGetUndef(type_of(initial)));
}

void initialize_cell_variables(Kernel *nam) {
    ValueList variables = {0};
    EACH_GLOBAL(global, nam->module)
        if (!LLVMIsDeclaration(global) && (!LLVMIsGlobalConstant(global) || points_at_cell_variable(global)))
            PUSH(variables, global);
    Value next = first_in_function(entry_of(nam));
    while (LLVMIsAAllocaInst(next)) next = LLVMGetNextInstruction(next);
    insert_before(next);
    EACH(variable, variables) {
        LLVMSetGlobalConstant(*variable, false);
        initialize(*variable, next);
    }
}
