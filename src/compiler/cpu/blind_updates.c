/* An atomic update is blind if its result is ignored. A locked instruction is many times slower than a plain one, and
 * far more so when threads contend for a cache line. If a nam does nothing else with its atomic arguments, no cell can
 * tell when an update takes effect, and two passes do without the lock.
 *
 * privatize_counters, a privatised reduction. If all add integers, the runtime may give each thread its own counters:
 *
 *     atomic_add(p, 1);   =>   if (row->has_private_counters) *p += 1; else atomic_add(p, 1);
 *
 * log_updates, after Beamer's propagation blocking. The runtime applies the updates later, in batches:
 *
 *     atomic_min(p, x);   =>   append (p, x) to row->log;        apply(...) { ... *p = min(*p, x) ... } */
#include "cpu/executor.h"

#include "analysis/address.h"
#include "ir/build.h"
#include "transform/atomics.h"

typedef struct {
    ValueList updates;
    bool only_counts; /* each adds to a whole integer of an argument that can be copied */
} BlindUpdates;

static bool is_blind(Value update, Value pointer) {
    if (!LLVMIsAAtomicRMWInst(update) || LLVMGetFirstUse(update) || LLVMGetVolatile(update)) return false;
    Type type = type_of(update);
    return address_of(update) == pointer && (type == i32 || type == i64 || type == f32 || type == f64);
}

static bool is_count(Value update, const PointerSlot *slot) {
    return (is_atomic_update(update, LLVMAtomicRMWBinOpAdd) || is_atomic_update(update, LLVMAtomicRMWBinOpSub)) &&
           size_of(type_of(update)) == slot->element_size;
}

/* Lists the updates through a pointer. Returns false if the pointer has any other use. */
static bool find_updates(Value pointer, const PointerSlot *slot, BlindUpdates *found) {
    EACH_USER(user, pointer) {
        if (is_blind(user, pointer)) {
            found->only_counts &= is_count(user, slot);
            if (!has_flag(user, OWN_UPDATE)) PUSH(found->updates, user);
        } else if (opcode_of(user) != LLVMGetElementPtr || !find_updates(user, slot, found)) {
            return false;
        }
    }
    return true;
}

/* The same for each atomic argument that is loaded through an address in the argument buffer. */
static bool find_updates_in_arguments(const Kernel *nam, Value address, BlindUpdates *found) {
    AddressSum at = sum_of_address(address);
    EACH_USER(user, address) {
        if (opcode_of(user) == LLVMGetElementPtr && find_updates_in_arguments(nam, user, found)) continue;
        if (!LLVMIsALoadInst(user) || at.terms.count) return false;
        EACH(slot, nam->signature->slots) {
            bool overlaps = at.offset < slot->offset + (int64_t)sizeof(uint64_t) &&
                            slot->offset < at.offset + (int64_t)stored_size(type_of(user));
            if (!slot->is_atomic || !overlaps) continue;
            if (!is_pointer(type_of(user)) || at.offset != slot->offset || !find_updates(user, slot, found))
                return false;
        }
    }
    return true;
}

static size_t count_shared_atomics(Module module) {
    size_t count = 0;
    EACH_IN_MODULE(access, module)
        count += is_access(access) && is_atomic_access(access) && !has_flag(access, OWN_UPDATE) &&
                 !is_tile(sum_of_address(address_of(access)).base);
    return count;
}

/* Bare pointers may overlap, so a cell could look at its own update through one that is not atomic. */
static bool has_plain_alias(const Kernel *nam) {
    bool is_used[2] = {false, false};
    for (size_t i = 0; i < nam->signature->slots.count; i++) {
        const PointerSlot *slot = &nam->signature->slots.at[i];
        if (slot->extent == NAM_EXTENT_VECTOR && (nam->slot_flags[i] & (NAM_SLOT_READ | NAM_SLOT_WRITTEN)))
            is_used[slot->is_atomic] = true;
    }
    return is_used[false] && is_used[true];
}

/* None, unless they are all of the nam's atomics outside tile memory. */
static BlindUpdates find_blind_updates(const Kernel *nam) {
    BlindUpdates found = {.only_counts = true}, none = {0};
    if (nam->flags & (NAM_IS_CHECKED | NAM_READS_STORED | NAM_WRITES_STORED) || has_plain_alias(nam)) return none;
    EACH(slot, nam->signature->slots)
        found.only_counts &= !slot->is_atomic || slot->extent == NAM_EXTENT_SLICE || slot->extent == NAM_EXTENT_ONE;
    EACH_GLOBAL(global, nam->module)
        if (is_argument_buffer(global) && !find_updates_in_arguments(nam, global, &found)) return none;
    return found.updates.count && found.updates.count == count_shared_atomics(nam->module) ? found : none;
}

void privatize_counters(Kernel *nam) {
    BlindUpdates found = find_blind_updates(nam);
    if (!found.only_counts) return;
    executor_of(nam)->info.flags |= NAM_EXECUTOR_ONLY_COUNTS;
    EACH(count, found.updates) {
        insert_before(*count);
        Value has_private_counters = row_number(offsetof(nam_row, has_private_counters));
        set_flag(fork_instruction(*count, ir_is_nonzero(has_private_counters)), OWN_UPDATE);
        replace(LLVMGetUser(LLVMGetFirstUse(*count)), NULL); /* the phi of the two results */
    }
}

/* `models` has an update of each kind so far. */
static size_t kind_of(Value update, ValueList *models) {
    EACH(model, *models)
        if (type_of(*model) == type_of(update) && is_atomic_update(*model, LLVMGetAtomicRMWBinOp(update)))
            return (size_t)(model - models->at);
    PUSH(*models, update);
    return models->count - 1;
}

static void apply_like(Value model, Value address, Value bits, Value is_locked) {
    Type type = type_of(model);
    Value value = ir_from_bits(ir_resize(bits, integer_type(bits_of(type))), type);
    Value update =
        LLVMBuildAtomicRMW(builder(), LLVMGetAtomicRMWBinOp(model), address, value, LLVMAtomicOrderingMonotonic, false);
    make_access_plain(fork_instruction(update, is_locked), &(ValueList){0});
}

static Value element_of(Value words, Value index) { return ir_load(i64, ir_offset(words, ir_shl(index, 3)), 0); }

/* A branch around the updates of idle lanes would be hard to predict, so those are made to a variable. */
static void define_apply(Module module, ValueList models) {
    Type parameters[] = {pointer_type, pointer_type, i64, i64};
    Value apply = LLVMAddFunction(module, APPLY_UPDATES, LLVMFunctionType(void_type, parameters, 4, false));
    insert_at_end(append_block(apply));
    Value sink = ir_variable(i64), is_locked = ir_is_zero(LLVMGetParam(apply, 3));
    ir_store(ir_i64(0), sink, 0);
    Value index = ir_counted_loop(LLVMGetParam(apply, 2), LLVMBuildRetVoid(builder()));
    Value target = element_of(LLVMGetParam(apply, 0), index), bits = element_of(LLVMGetParam(apply, 1), index);
    Value kind = models.count > 1 ? ir_and(target, ir_i64(NAM_UPDATE_KINDS - 1)) : ir_i64(0);
    Value address = ir_select(ir_is_zero(target), sink, ir_from_bits(ir_sub(target, kind), pointer_type));
    set_flag(address, "unpredictable");
    Value next = LLVMGetNextInstruction(address);
    for (size_t i = 0; i < models.count; i++) {
        insert_before(next);
        insert_before(ir_jump(split_unless(ir_compare(LLVMIntNE, kind, ir_i64((int64_t)i)), next)));
        apply_like(models.at[i], address, bits, is_locked);
    }
}

void log_updates(Kernel *nam) {
    ValueList updates = find_blind_updates(nam).updates, models = {0};
    EACH(update, updates) kind_of(*update, &models);
    if (!models.count || models.count > NAM_UPDATE_KINDS) return;
    define_apply(nam->module, models);
    EACH(update, updates) {
        insert_before(*update);
        Value target = ir_add(ir_to_bits(address_of(*update)), ir_i64((int64_t)kind_of(*update, &models)));
        Value bits = ir_resize(ir_to_bits(operand(*update, 1)), i64);
        ir_call_to(INTRINSIC_LOG_UPDATE, VALUES(row_pointer(offsetof(nam_row, log)), target, bits));
    }
    EACH(update, updates) replace(*update, NULL);
}

void append_to_log(Value log, Value targets, Value values, Value before) {
    insert_before(before);
    Value count_field = ir_offset_by(log, offsetof(nam_update_log, count));
    Value count = ir_load(i64, count_field, 0), end = ir_offset(log, ir_mul(count, ir_i64(sizeof(uint64_t))));
    ir_store(targets, ir_offset_by(end, offsetof(nam_update_log, targets)), 1);
    ir_store(values, ir_offset_by(end, offsetof(nam_update_log, values)), 1);
    count = ir_add(count, ir_i64(lane_count(type_of(targets))));
    ir_store(count, count_field, 0);
    Value has_room = ir_compare(LLVMIntULT, count, ir_i64(NAM_LOG_LENGTH));
    Block after = split_unless(has_room, before);
    weigh_branch(LLVMGetBasicBlockTerminator(block_of(has_room)), 100, 1);
    Value flush = ir_load(pointer_type, ir_offset_by(log, offsetof(nam_update_log, flush)), 0);
    LLVMBuildCall2(builder(), LLVMFunctionType(void_type, &pointer_type, 1, false), flush, &log, 1, "");
    ir_jump(after);
}
