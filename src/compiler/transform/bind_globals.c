/* Makes a nam read its globals from the arguments that plan_globals added. Afterwards every variable that is not
 * constant belongs to the cell.
 *
 *     load @gain   =>   load (arguments + 8)              load @table[i]   =>   load (load (arguments + 16))[i]
 *
 * A global that the nam writes, or whose initialiser holds an address, stays a variable, which the entry fills in. So
 * does each small one under --checked, which knows the bounds only of variables. */
#include "ir/build.h"
#include "ir/source.h"
#include "transform/fault_sites.h"
#include "transform/globals.h"

#include <nam/error.h>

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
    Value next; /* the entry's first instruction, before which variables are filled in */
    Map sliced; /* the GlobalUse of each global whose address is read from the arguments */
} Binder;

static bool is_checked(const Binder *b) { return b->nam->flags & NAM_IS_CHECKED; }

static void fill_variable(const Binder *b, const GlobalUse *use, Value global, AddressUseList pointers) {
    unsigned align = align_of_global(global);
    LLVMSetLinkage(global, LLVMInternalLinkage);
    LLVMSetInitializer(global, LLVMGetUndef(LLVMGlobalGetValueType(global)));
    insert_before(b->next);
    Value from = ir_offset_by(b->arguments, use->sent.offset);
    if (use->sent.length) from = ir_load(pointer_type, from, 0);
    LLVMBuildMemCpy(builder(), global, align, from, MIN(align, 256), ir_i64((int64_t)use->sent.size));
    store_addresses(global, pointers, true, b->next);
}

/* Under --checked, a pointer has bounds only if the entry reads it from the argument buffer. So the entry does, and
 * keeps it in a variable for the other functions. */
static Value load_pointer(const Binder *b, const GlobalUse *use, Value user) {
    Value place = ir_offset_by(b->arguments, use->sent.offset);
    if (is_checked(b) && !is_function_address(use->variable) && function_of(user) != entry_of(b->nam)) {
        const char *name = format("nam.address_of.%s", use->variable->symbol);
        insert_before(b->next);
        if (!LLVMGetNamedGlobal(b->nam->module, name))
            ir_store(ir_load(pointer_type, place, 0), cell_variable(b->nam->module, name, pointer_type), 0);
        place = cell_variable(b->nam->module, name, pointer_type);
    }
    insert_before(user);
    return ir_load(pointer_type, place, 0);
}

/* See NAM_HOST_POINTER. */
static void test_speculative_pointers(const Binder *b, const GlobalUse *use, Value global) {
    EACH(slot, b->nam->signature->slots) {
        if (!(slot->global_flags & NAM_SLOT_SPECULATIVE) || slot->offset - use->sent.offset >= use->sent.size) continue;
        ValueList users = users_through_constants(global);
        EACH(user, users) {
            if (!LLVMIsAInstruction(*user)) continue;
            Value place = *user;
            while (LLVMIsAPHINode(place)) place = LLVMGetNextInstruction(place);
            insert_before(place);
            Value word = ir_load(i64, ir_offset_by(b->arguments, slot->offset), 1);
            split_unless(ir_compare(LLVMIntNE, word, ir_i64(NAM_HOST_POINTER)), place);
            build_failure(
                add_fault_site(b->nam, place, NAM_ERROR_ABORTED,
                               format("a call through a pointer led to `%s`, but the global pointer `%s` points "
                                      "at memory that the device lacks",
                                      function_name_of(place), slot->name)));
        }
    }
}

static void bind(Binder *b, const GlobalUse *use, Value global) {
    if (use->variable->slots.count) test_speculative_pointers(b, use, global);
    bool is_copied = use->may_be_written && b->nam->job->private_globals;
    AddressUseList pointers = initial_pointers(global, use->variable->slots);
    if (!use->variable->is_sent) {
        LLVMSetGlobalConstant(global, !use->may_be_written);
    } else if (is_function_address(use->variable)) {
        map_at(&b->sliced, global)->pointer = (void *)use;
    } else if (is_copied || pointers.count || (is_checked(b) && !use->sent.length)) {
        fill_variable(b, use, global, pointers);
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
        const GlobalUse *use = exposed_global(marker) ? map_get(&b->sliced, exposed_global(marker)).pointer : NULL;
        if (use) replace(marker, load_pointer(b, use, marker));
    }
    EACH_GLOBAL(global, module) {
        if (!set_has(&b->sliced, global)) continue;
        LLVMReplaceAllUsesWith(global, LLVMConstNull(pointer_type));
        LLVMDeleteGlobal(global);
    }
}

void bind_globals(Kernel *nam) {
    EACH_GLOBAL(global, nam->module) LLVMSetThreadLocal(global, false);
    if (!nam->signature->globals.count) return;
    Binder b = {nam, resize_argument_buffer(nam), first_after_allocas(entry_of(nam)), {0}};
    EACH(use, nam->signature->globals) {
        Value global = LLVMGetNamedGlobal(nam->module, use->variable->symbol);
        if (global) bind(&b, use, global);
    }
    if (b.sliced.count) read_through_slices(&b);
}
