/* Privatised reduction. If a nam only adds integers to its atomic arguments, and those are small, a workgroup counts in
 * tile memory, and adds its totals to the real counters at its end:
 *
 *     atomic_add(&bins[i], 1);   =>   own[...] = 0; sync; atomic_add(&own[i], 1); sync;
 *                                     for (each b) if (own[b]) atomic_add(&bins[b], own[b]);
 *
 * Coarsening gives the workgroup enough additions to make that pay. */
#include "gpu/variant.h"

#include "analysis/address.h"
#include "analysis/graph.h"
#include "analysis/speculation.h"
#include "ir/build.h"
#include "ir/llvm_passes.h"

#include <nam/space.h>

enum { MOST_SLOTS = 2, TILES = 32, MOST_COST_PER_ADDITION = 250 };

static const PointerSlot *counted_slot(const Kernel *nam, Value access) {
    if (!LLVMIsAAtomicRMWInst(access) || LLVMGetFirstUse(access) || LLVMGetVolatile(access)) return NULL;
    LLVMAtomicRMWBinOp operation = LLVMGetAtomicRMWBinOp(access);
    const PointerSlot *slot = loaded_slot(nam, sum_of_address(address_of(access)).base);
    bool suits = slot && slot->is_atomic && (slot->extent == NAM_EXTENT_SLICE || slot->extent == NAM_EXTENT_ONE) &&
                 (type_of(access) == i32 || type_of(access) == i64) && slot->element_size == size_of(type_of(access));
    return suits && (operation == LLVMAtomicRMWBinOpAdd || operation == LLVMAtomicRMWBinOpSub) ? slot : NULL;
}

static bool is_atomic_slot(const Kernel *nam, size_t slot) { return nam->signature->slots.at[slot].is_atomic; }

/* The additions, or none if anything else touches the counters, or could tell that they are late. */
static ValueList find_additions(const Kernel *nam) {
    PointsTo *origins = find_origins(nam);
    RegionSet counters = slots_where(nam, is_atomic_slot) | FROM_ANY_VECTOR;
    ValueList additions = {0};
    Map slots = {0};
    EACH_IN_MODULE(instruction, nam->module) {
        Value read = read_address(instruction), written = written_address(instruction);
        RegionSet from = (read ? regions_of(origins, read) : 0) | (written ? regions_of(origins, written) : 0);
        if (counted_slot(nam, instruction)) {
            PUSH(additions, instruction);
            set_add(&slots, counted_slot(nam, instruction));
        } else if ((from & counters) || opcode_of(instruction) == LLVMFence ||
                   (is_access(instruction) && is_atomic_access(instruction))) {
            return NO_VALUES;
        }
    }
    return slots.count <= MOST_SLOTS ? additions : NO_VALUES;
}

void plan_privatization(Kernel *nam) {
    if (!(nam->flags & NAM_IGNORES_TILE) || !can_coarsen(nam)) return;
    size_t additions = find_additions(nam).count, cost = 0;
    if (!additions) return;
    EACH_IN_MODULE(instruction, nam->module) cost += cost_of(instruction);
    bool loops = has_loop(nam->module), is_trial_only = cost > MOST_COST_PER_ADDITION * additions;
    PUSH(nam->coarsenings, (Coarsening){loops ? 1 : TILES, 0, is_trial_only, .privatizes = true});
    if (!loops && reads_space(nam, offsetof(nam_space, x), 1))
        PUSH(nam->coarsenings, (Coarsening){TILES, 1, is_trial_only, .privatizes = true});
}

typedef struct {
    const Kernel *nam;
    const PointerSlot *slot;
    Value table;
    Type type;
} Counters;

static Value load_argument(const Kernel *nam, Type type, uint32_t offset) {
    return ir_load(type, ir_offset_by(LLVMGetNamedGlobal(nam->module, ARGUMENT_BUFFER), offset), 0);
}

static Value element_of(const Counters *c, Value base, Value index) {
    return LLVMBuildGEP2(builder(), c->type, base, &index, 1, "");
}

static void clear(const Counters *c, Value index, Value next) {
    insert_before(next);
    ir_store(LLVMConstNull(c->type), element_of(c, c->table, index), 0);
}

static void flush(const Counters *c, Value index, Value next) {
    insert_before(next);
    Value total = ir_load(c->type, element_of(c, c->table, index), 0);
    split_unless(ir_is_zero(total), next);
    Value counter = element_of(c, load_argument(c->nam, pointer_type, c->slot->offset), index);
    LLVMBuildAtomicRMW(builder(), LLVMAtomicRMWBinOpAdd, counter, total, LLVMAtomicOrderingMonotonic, false);
    ir_jump(block_of(next));
}

/* Inserts a loop before `next` in which the workgroup's cells share the counters out. */
static void for_each_counter(const Counters *c, Value next, void (*visit)(const Counters *, Value index, Value next)) {
    insert_before(next);
    Value cell = build_cell_index(), cells = build_tile_cells();
    bool is_slice = c->slot->extent == NAM_EXTENT_SLICE;
    Value count = is_slice ? ir_resize(load_argument(c->nam, i64, c->slot->offset + sizeof(void *)), i32) : ir_i32(1);
    Block after = split_before(next), before = current_block(), header = block_before(after),
          body = block_before(after);
    ir_jump(header);
    insert_at_end(header);
    Value index = ir_phi(i32);
    ir_branch(ir_compare(LLVMIntULT, index, count), body, after);
    insert_at_end(body);
    Value later = ir_add(index, cells), back = ir_jump(header);
    visit(c, index, later);
    add_incoming(index, cell, before);
    add_incoming(index, later, block_of(back));
    keep_rolled(block_of(back));
}

static Counters add_table(const Kernel *nam, const PointerSlot *slot, Type type) {
    uint64_t length = slot->extent == NAM_EXTENT_SLICE ? NAM_SMALL_ATOMIC_BYTES / slot->element_size : 1;
    Value table = LLVMAddGlobal(nam->module, LLVMArrayType2(type, length), TILE_PREFIX "counters");
    LLVMSetAlignment(table, (unsigned)slot->element_size);
    return (Counters){nam, slot, table, type};
}

static void redirect_addition(Value addition, Value table) {
    AddressSum sum = sum_of_address(address_of(addition));
    insert_before(addition);
    Value address = ir_offset(table, ir_i64(sum.offset));
    EACH(term, sum.terms) address = ir_offset(address, ir_mul(ir_resize_signed(term->index, i64), ir_i64(term->scale)));
    replace(addition, LLVMBuildAtomicRMW(builder(), LLVMGetAtomicRMWBinOp(addition), address, operand(addition, 1),
                                         LLVMAtomicOrderingMonotonic, false));
}

static Value add_barrier(Value next) {
    insert_before(next);
    return ir_call_to(INTRINSIC_SYNC, NO_VALUES);
}

void privatize_atomics(Kernel *nam) {
    if (!nam->coarsening.privatizes) return;
    run_llvm(nam->module, "function(mergereturn)");
    ValueList additions = find_additions(nam);
    Value start = add_barrier(first_after_allocas(entry_of(nam))), end = NULL;
    EACH_IN_FUNCTION(exit, entry_of(nam))
        if (LLVMIsAReturnInst(exit)) end = exit;
    add_barrier(end);
    Map tables = {0};
    EACH(addition, additions) {
        const PointerSlot *slot = counted_slot(nam, *addition);
        if (!set_has(&tables, slot)) {
            Counters counters = add_table(nam, slot, type_of(*addition));
            map_at(&tables, slot)->pointer = counters.table;
            for_each_counter(&counters, start, clear);
            for_each_counter(&counters, end, flush);
        }
        redirect_addition(*addition, map_get(&tables, slot).pointer);
    }
    nam->flags |= NAM_IS_COLLECTIVE;
}
