/* Makes a region fail where it follows a pointer that is not mapped. Such a pointer's section is NULL, and only a
 * region's general form ever gets one. A region may well have such a pointer, as long as it does not use it.
 *
 *     x = a[i];   =>   if (!<the section of a>) nam.fail(site); x = a[i];
 *
 * A pointer within mapped data may still hold the host's address. The launch looks wherever the region reads one, and
 * gives the general form the values that it has found.
 *
 *     x = s->p[i];   =>   if (s->p is among context.unattached) nam.fail(site); x = s->p[i]; */
#include "analysis/address.h"
#include "analysis/calls.h"
#include "analysis/points_to.h"
#include "ir/llvm_passes.h"
#include "openmp/openmp.h"
#include "transform/fault_sites.h"

#include <nam/error.h>

/* ---- Where a region reads pointers ---- */

static bool is_data_pointer(Value load) {
    if (!is_pointer(type_of(load))) return false;
    EACH_USER(user, load)
        if (!LLVMIsAICmpInst(user) && !(LLVMIsACallInst(user) && LLVMGetCalledValue(user) == load)) return true;
    return false;
}

/* Each value is visited once, so a function that gets several parts of one item counts only for the first. */
static void follow(Value pointer, int64_t offset, RegionParameter *found, Map *seen) {
    if (!set_add(seen, pointer)) return;
    EACH_USER(user, pointer) {
        Value callee = defined_callee(user);
        if (LLVMIsALoadInst(user) && is_data_pointer(user)) {
            bool is_new = true;
            EACH(known, found->members) is_new &= *known != offset;
            if (is_new) PUSH(found->members, offset);
        } else if (opcode_of(user) == LLVMGetElementPtr) {
            follow(user, offset + sum_of_operands(user).offset, found, seen);
        } else if (LLVMIsAPHINode(user)) {
            follow(user, offset, found, seen);
        }
        for (unsigned i = 0; callee && i < MIN(LLVMCountParams(callee), LLVMGetNumArgOperands(user)); i++)
            if (operand(user, i) == pointer) follow(LLVMGetParam(callee, i), offset, found, seen);
    }
}

void find_members(const Kernel *region, Region *described) {
    Kernel plain = clone_kernel(region, NULL);
    erase_calls_to(plain.module, INTRINSIC_CAPTURE);
    run_llvm(plain.module, "function(sroa)");
    for (unsigned i = 0; i < described->parameters.count; i++)
        if (described->parameters.at[i].is_pointer && !described->parameters.at[i].copy)
            follow(LLVMGetParam(region_of(&plain), FIRST_PARAMETER + i), 0, &described->parameters.at[i], &(Map){0});
    LLVMDisposeModule(plain.module);
}

/* ---- The tests ---- */

typedef struct {
    Value access;
    const PointerSlot *slot;
    Value member; /* the pointer that was read from the slot's data, or NULL if the access is to that data */
} Test;

typedef LIST(Test) TestList;

/* The one slot that an address can come from, if its pointer may be unmapped; else NULL. */
static const PointerSlot *doubtful_slot(const Kernel *nam, PointsTo *origins, Value address) {
    RegionSet from = address ? regions_of(origins, address) : 0;
    SlotList slots = nam->signature->slots;
    const PointerSlot *found = NULL;
    for (size_t i = 0; i < slots.count; i++) {
        if (from != slot_region(i)) continue;
        if (found) return NULL;
        found = &slots.at[i];
    }
    return found && found->extent == NAM_EXTENT_VECTOR && !found->global_flags ? found : NULL;
}

static Value load_argument(const Kernel *nam, int64_t offset) {
    return ir_load(pointer_type, ir_offset_by(LLVMGetNamedGlobal(nam->module, ARGUMENT_BUFFER), offset), 0);
}

static Value is_attached(const Kernel *nam, Value member) {
    int64_t values = 0;
    EACH(parameter, nam->signature->parameters)
        if (parameter->size == sizeof(nam_omp_context))
            values = parameter->offset + offsetof(nam_omp_context, unattached);
    Value differs = ir_int(i1, 1);
    for (int64_t i = 0; i < NAM_OMP_UNATTACHED; i++)
        differs =
            ir_and(ir_compare(LLVMIntNE, member, load_argument(nam, values + i * (int64_t)sizeof(uint64_t))), differs);
    return differs;
}

static void add_test(Kernel *nam, Test test) {
    insert_before(test.access);
    Value is_safe = test.member ? is_attached(nam, test.member) : ir_is_nonzero(load_argument(nam, test.slot->offset));
    if (is_memory_intrinsic(test.access)) is_safe = ir_or(is_safe, ir_is_zero(operand(test.access, 2)));
    split_unless(is_safe, test.access);
    const char *text = format("the region uses %s `%s`, whose target is not mapped",
                              test.member ? "a pointer within" : "the pointer", test.slot->name);
    build_failure(add_fault_site(nam, test.access, NAM_ERROR_NOT_MAPPED, text));
}

static void plan_test(const Kernel *nam, PointsTo *origins, Value access, Value address, TestList *tests) {
    Value member = address ? LLVMIsALoadInst(sum_of_address(address).base) : NULL;
    const PointerSlot *holder = member ? doubtful_slot(nam, origins, address_of(member)) : NULL;
    const PointerSlot *slot = doubtful_slot(nam, origins, address);
    if (slot || holder) PUSH(*tests, {access, slot ?: holder, slot ? NULL : member});
}

void check_mappings(Kernel *nam) {
    if (!nam->signature->is_region) return;
    PointsTo *origins = find_origins(nam);
    TestList tests = {0};
    EACH_IN_MODULE(access, nam->module) {
        Value read = read_address(access), written = written_address(access);
        plan_test(nam, origins, access, read, &tests);
        if (written != read) plan_test(nam, origins, access, written, &tests);
    }
    EACH(test, tests) add_test(nam, *test);
}
