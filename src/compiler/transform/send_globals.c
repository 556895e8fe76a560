/* Turns the globals that the host may write into arguments, which the runtime fills in at each launch (see nam_global).
 *
 * A small one is read where it lies in the argument buffer, and a large one through a slice. One that the nam writes,
 * or that holds the address of another, stays a variable of the cell, which the entry fills in from there. */
#include "analysis/points_to.h"
#include "ir/build.h"
#include "ir/constants.h"
#include "support/limits.h"
#include "transform/globals.h"

#include <string.h>

/* In bytes. A larger global costs more to copy at each launch than to compare. */
enum { LARGEST_AS_ARGUMENT = 512, MOST_AS_ARGUMENT = 1 << 30 };

static Type type_of_global(Value global) { return LLVMGlobalGetValueType(global); }
static unsigned align_of_global(Value global) {
    return MAX(LLVMGetAlignment(global), align_of(type_of_global(global)));
}

/* LLVM gives a union the type of one member. */
static bool may_hold_pointers(Type type) {
    if (LLVMGetTypeKind(type) == LLVMArrayTypeKind) return may_hold_pointers(LLVMGetElementType(type));
    if (LLVMGetTypeKind(type) != LLVMStructTypeKind) return is_pointer(type);
    if (!starts_with(LLVMGetStructName(type) ?: "", "struct.")) return true;
    for (unsigned i = 0; i < member_count(type); i++)
        if (may_hold_pointers(member_type(type, i))) return true;
    return false;
}

/* The pointers in a global's initialiser that are not NULL. Those to functions are numbers by now. */
AddressUseList initial_pointers(Value global, SlotList slots) {
    AddressUseList addresses = {0}, presets = {0};
    if (LLVMIsDeclaration(global) || !slots.count) return presets;
    unsigned char *bytes = pool_alloc(size_of(type_of_global(global)));
    write_constant(LLVMGetInitializer(global), bytes, 0, &addresses);
    const AddressUse *next = addresses.at, *end = addresses.count ? next + addresses.count : next;
    EACH(slot, slots) {
        int64_t number;
        memcpy(&number, bytes + slot->offset, sizeof number);
        while (next != end && next->offset < slot->offset) next++;
        if (next != end && next->offset == slot->offset)
            PUSH(presets, *next);
        else if (number && !(slot->global_flags & NAM_SLOT_IN_UNION))
            PUSH(presets, (AddressUse){slot->offset, ir_from_bits(ir_i64(number), pointer_type)});
    }
    return presets;
}

static uint32_t add_parameter(Signature *to, const char *name, uint64_t size, unsigned align) {
    uint32_t offset = (uint32_t)round_up(to->argument_bytes, align);
    PUSH(to->parameters, {.name = name, .kind = NAM_PARAM_GLOBAL, .offset = offset, .size = (uint32_t)size});
    to->argument_bytes = offset + (uint32_t)size;
    to->argument_align = MAX(to->argument_align, align);
    return offset;
}

static nam_global add_small(Signature *to, const GlobalVariable *variable, Value global) {
    uint64_t size = size_of(type_of_global(global));
    uint32_t offset = add_parameter(to, variable->name, size, align_of_global(global));
    AddressUseList presets = initial_pointers(global, variable->slots);
    size_t next = 0;
    EACH(slot, variable->slots) {
        PointerSlot placed = *slot;
        placed.offset += offset;
        if (next < presets.count && presets.at[next].offset == slot->offset)
            placed.global_flags |= NAM_SLOT_PRESET, next++;
        PUSH(to->slots, placed);
    }
    return (nam_global){.offset = offset, .size = size};
}

static nam_global add_large(Signature *to, const GlobalVariable *variable, Value global) {
    Type element = type_of_global(global);
    uint64_t size = size_of(element);
    while (LLVMGetTypeKind(element) == LLVMArrayTypeKind) element = LLVMGetElementType(element);
    uint32_t offset = add_parameter(to, variable->name, 2 * sizeof(uint64_t), sizeof(uint64_t));
    PUSH(to->slots, {.name = variable->name,
                     .offset = offset,
                     .extent = NAM_EXTENT_SLICE,
                     .element_size = size_of(element),
                     .element_align = MIN(align_of_global(global), 256),
                     .is_const = true,
                     .is_whole_global = true});
    return (nam_global){
        .offset = offset, .size = size, .length = size / size_of(element), .is_constant = variable->is_constant};
}

static RegionSet written_regions(const Kernel *nam, PointsTo *origins) {
    RegionSet written = 0;
    EACH_IN_MODULE(instruction, nam->module)
        if (written_address(instruction)) written |= regions_of(origins, written_address(instruction));
    return written;
}

static nam_global add_sent(Signature *to, GlobalVariable *variable, Value global, const DeviceJob *job) {
    if (!variable->has_slots && may_hold_pointers(type_of_global(global)))
        job->extra.find_slots(job->extra.context, variable);
    variable->has_slots = true;
    uint64_t size = size_of(type_of_global(global));
    if (variable->slots.count)
        check_limit(to->argument_bytes + size, MOST_AS_ARGUMENT, "bytes of globals that hold pointers", "use a vector");
    return size <= LARGEST_AS_ARGUMENT || variable->slots.count ? add_small(to, variable, global)
                                                                : add_large(to, variable, global);
}

/* Needs calls inlined, so that it sees few writes that never happen. */
void plan_globals(Kernel *nam) {
    if (!nam->globals.count) return;
    PointsTo *origins = find_origins(nam);
    RegionSet written = written_regions(nam, origins);
    Signature *larger = NEW(Signature);
    *larger = *nam->signature;
    EACH_GLOBAL(global, nam->module) {
        GlobalVariable *variable = variable_of(nam, global);
        if (!variable || variable->problem) continue;
        GlobalUse use = {variable, .may_be_written = !variable->is_constant && written & regions_of(origins, global)};
        if (variable->is_sent) use.sent = add_sent(larger, variable, global, nam->job);
        PUSH(larger->globals, use);
    }
    nam->signature = larger;
}

Value resize_argument_buffer(const Kernel *nam) {
    Value old = LLVMGetNamedGlobal(nam->module, ARGUMENT_BUFFER);
    Value arguments = LLVMAddGlobal(nam->module, LLVMArrayType2(i8, nam->signature->argument_bytes), "");
    LLVMSetGlobalConstant(arguments, true);
    LLVMSetAlignment(arguments, nam->signature->argument_align);
    if (old) {
        LLVMReplaceAllUsesWith(old, arguments);
        LLVMDeleteGlobal(old);
    }
    rename_value(arguments, ARGUMENT_BUFFER);
    return arguments;
}

typedef struct {
    Kernel *nam;
    Value arguments;
    Value next; /* in the entry: what fills variables in goes before this */
    Map sliced; /* the GlobalUse of each large global that is read in place */
    bool uses_variables;
} Binder;

static void fill_variable(const Binder *b, const GlobalUse *use, Value global) {
    unsigned align = align_of_global(global);
    AddressUseList presets = initial_pointers(global, use->variable->slots);
    LLVMSetLinkage(global, LLVMInternalLinkage);
    LLVMSetInitializer(global, LLVMGetUndef(type_of_global(global)));
    insert_before(b->next);
    Value from = ir_offset_by(b->arguments, use->sent.offset);
    if (use->sent.length) from = ir_load(pointer_type, from, 0);
    LLVMBuildMemCpy(builder(), global, align, from, MIN(align, 256), ir_i64((int64_t)use->sent.size));
    store_addresses(global, presets, true, b->next);
}

static bool has_presets(Value global, const GlobalUse *use) {
    return initial_pointers(global, use->variable->slots).count;
}

/* With checks, a pointer has bounds only if the entry reads it from the argument buffer. Other functions get it from
 * there. */
static Value load_pointer(const Binder *b, const GlobalUse *use, Value user) {
    Value place = ir_offset_by(b->arguments, use->sent.offset);
    if (b->uses_variables && function_of(user) != entry_of(b->nam)) {
        const char *name = format("nam.address_of.%s", use->variable->symbol);
        insert_before(b->next);
        if (!LLVMGetNamedGlobal(b->nam->module, name))
            ir_store(ir_load(pointer_type, place, 0), cell_variable(b->nam->module, name, pointer_type), 0);
        place = cell_variable(b->nam->module, name, pointer_type);
    }
    insert_before(user);
    return ir_load(pointer_type, place, 0);
}

static void bind(Binder *b, const GlobalUse *use, Value global) {
    bool is_copied = use->may_be_written && b->nam->job->private_globals;
    if (!use->variable->is_sent) {
        LLVMSetGlobalConstant(global, !use->may_be_written);
    } else if (is_copied || has_presets(global, use) || (b->uses_variables && !use->sent.length)) {
        fill_variable(b, use, global);
    } else if (use->sent.length) {
        map_at(&b->sliced, global)->pointer = (void *)use;
    } else {
        LLVMReplaceAllUsesWith(global, ir_offset_by(b->arguments, use->sent.offset));
        LLVMDeleteGlobal(global);
    }
}

static bool names_any(Value constant, const Map *globals) {
    ValueList named = {0};
    find_globals(constant, false, &(Map){0}, &named);
    EACH(global, named)
        if (set_has(globals, *global)) return true;
    return false;
}

/* No initialiser can hold an address that is read at run time, so the entry stores those. */
static void store_sliced_addresses(const Binder *b, Value holder) {
    Value initial = LLVMGetInitializer(holder);
    if (!initial || !names_any(initial, &b->sliced)) return;
    AddressUseList all = {0}, sliced = {0};
    write_constant(initial, pool_alloc(size_of(type_of(initial))), 0, &all);
    EACH(use, all)
        if (names_any(use->expression, &b->sliced)) PUSH(sliced, *use);
    LLVMSetGlobalConstant(holder, false);
    insert_before(b->next);
    store_addresses(holder, sliced, false, b->next);
}

static void read_through_slices(const Binder *b) {
    Module module = b->nam->module;
    EACH_GLOBAL(holder, module) store_sliced_addresses(b, holder);
    expose_globals(module, &b->sliced);
    EACH_IN_MODULE(marker, module) {
        const GlobalUse *use = opcode_of(marker) == LLVMFreeze ? map_get(&b->sliced, operand(marker, 0)).pointer : NULL;
        if (use) replace(marker, load_pointer(b, use, marker));
    }
    EACH_GLOBAL(global, module) {
        if (!set_has(&b->sliced, global)) continue;
        LLVMReplaceAllUsesWith(global, LLVMConstNull(pointer_type));
        LLVMDeleteGlobal(global);
    }
}

/* Afterwards every variable that is not constant belongs to the cell. --checked knows the bounds only of variables, so
 * there each small global stays one. */
void bind_globals(Kernel *nam) {
    bool uses_variables = nam->flags & NAM_IS_CHECKED;
    EACH_GLOBAL(global, nam->module) LLVMSetThreadLocal(global, false);
    if (!nam->signature->globals.count) return;
    Binder b = {nam, resize_argument_buffer(nam), first_in_function(entry_of(nam)), {0}, uses_variables};
    while (LLVMIsAAllocaInst(b.next)) b.next = LLVMGetNextInstruction(b.next);
    EACH(use, nam->signature->globals) {
        Value global = LLVMGetNamedGlobal(nam->module, use->variable->symbol);
        if (global) bind(&b, use, global);
    }
    if (b.sliced.count) read_through_slices(&b);
}
