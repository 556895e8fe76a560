/* Privatised reduction. A locked addition is many times slower than a plain one, and far more so when threads contend
 * for a cache line. If a nam is NAM_EXECUTOR_ONLY_COUNTS, the runtime may give each thread its own counters:
 *
 *     atomic_add(p, 1);   =>   if (row->has_private_counters) *p += 1; else atomic_add(p, 1); */
#include "cpu/executor.h"

#include "analysis/address.h"
#include "ir/build.h"

static bool is_count(Value update, Value pointer, const PointerSlot *slot) {
    if (!LLVMIsAAtomicRMWInst(update) || LLVMGetFirstUse(update) || LLVMGetVolatile(update)) return false;
    LLVMAtomicRMWBinOp operation = LLVMGetAtomicRMWBinOp(update);
    return (operation == LLVMAtomicRMWBinOpAdd || operation == LLVMAtomicRMWBinOpSub) &&
           address_of(update) == pointer && size_of(type_of(update)) == slot->element_size &&
           (type_of(update) == i32 || type_of(update) == i64);
}

/* Lists the additions through a pointer. Returns false if the pointer has any other use. */
static bool find_counts(Value pointer, const PointerSlot *slot, ValueList *counts) {
    EACH_USER(user, pointer) {
        if (is_count(user, pointer, slot))
            PUSH(*counts, user);
        else if (opcode_of(user) != LLVMGetElementPtr || !find_counts(user, slot, counts))
            return false;
    }
    return true;
}

/* The same for each atomic argument that is loaded through an address in the argument buffer. */
static bool find_counts_in_arguments(const Kernel *nam, Value address, ValueList *counts) {
    AddressSum at = sum_of_address(address);
    EACH_USER(user, address) {
        if (opcode_of(user) == LLVMGetElementPtr && find_counts_in_arguments(nam, user, counts)) continue;
        if (!LLVMIsALoadInst(user) || at.terms.count) return false;
        EACH(slot, nam->signature->slots) {
            bool overlaps = at.offset < slot->offset + (int64_t)sizeof(uint64_t) &&
                            slot->offset < at.offset + (int64_t)stored_size(type_of(user));
            if (!slot->is_atomic || !overlaps) continue;
            if (!is_pointer(type_of(user)) || at.offset != slot->offset || !find_counts(user, slot, counts))
                return false;
        }
    }
    return true;
}

static size_t count_shared_atomics(Module module) {
    size_t count = 0;
    EACH_IN_MODULE(access, module)
        count += is_access(access) && is_atomic_access(access) && !is_tile(sum_of_address(address_of(access)).base);
    return count;
}

void privatize_counters(Kernel *nam) {
    if (nam->flags & (NAM_IS_CHECKED | NAM_READS_STORED | NAM_WRITES_STORED)) return;
    EACH(slot, nam->signature->slots)
        if (slot->is_atomic && slot->extent != NAM_EXTENT_SLICE && slot->extent != NAM_EXTENT_ONE) return;
    ValueList counts = {0};
    EACH_GLOBAL(global, nam->module)
        if (is_argument_buffer(global) && !find_counts_in_arguments(nam, global, &counts)) return;
    if (!counts.count || counts.count != count_shared_atomics(nam->module)) return;
    executor_of(nam)->info.flags |= NAM_EXECUTOR_ONLY_COUNTS;
    EACH(count, counts) {
        insert_before(*count);
        Value has_private_counters = row_number(offsetof(nam_row, has_private_counters));
        set_flag(fork_instruction(*count, ir_is_nonzero(has_private_counters)), OWN_UPDATE);
    }
}
