/* The borrow checks within a nam. E0012: a per-cell pointer may reach one element only. E0013: a const argument is
 * never written. A helper that takes an array and its length may be given one element, so where the index is known only
 * at run time, leaving the element is a fault and not an error:
 *
 *     out[s->x] = 0;     =>    if (out + s->x lies outside *out) nam.error(0); out[s->x] = 0;
 *     a[n - 1] = 0;      =>    if (a + n - 1 lies outside *out) nam.fail(site); a[n - 1] = 0;    (in a helper)
 *     *(int *)in = 0;    =>    nam.error(1); *(int *)in = 0;
 */
#include "diagnose/diagnose.h"

#include "analysis/calls.h"
#include "analysis/graph.h"
#include "ir/build.h"
#include "ir/source.h"
#include "transform/fault_sites.h"

#include <nam/error.h>

/* An access through a per-cell pointer, `cell`, that may lie in another cell's element. */
typedef struct {
    Value instruction, address, cell;
    const PointerSlot *slot;
    bool is_error; /* unless the optimiser proves it inside; else it is a fault at run time */
} CellAccess;

typedef struct {
    Kernel *nam;
    PointsTo *origins;
    RegionSet rows;                   /* the slots of which each cell has a row */
    const DivergenceInfo *divergence; /* found when first needed */
    LIST(CellAccess) unproven;
} Checker;

/* The slot of a per-cell pointer, or of a parameter that is given one in every call; else NULL. */
static const PointerSlot *slot_of_cell(const Kernel *nam, Value pointer, int depth) {
    enum { MAX_DEPTH = 8 };
    if (is_call_to(pointer, INTRINSIC_CELL)) return &nam->signature->slots.at[constant_operand(pointer, 1)];
    if (!LLVMIsAArgument(pointer) || depth == MAX_DEPTH) return NULL;
    const PointerSlot *slot = NULL;
    ValueList given = arguments_for(pointer);
    EACH(argument, given) {
        const PointerSlot *next = slot_of_cell(nam, *argument, depth + 1);
        if (!next || (slot && slot->element_size != next->element_size)) return NULL;
        slot = next;
    }
    return slot;
}

static bool differs_between_cells(Checker *c, Value value) {
    if (!c->divergence) c->divergence = find_cell_divergence(c->nam, c->origins, SCOPE_TILE);
    return is_divergent(c->divergence, value);
}

static bool is_compared_with_constant(Value counter) {
    EACH_USER(user, counter)
        if (LLVMIsAICmpInst(user) && (LLVMIsAConstant(operand(user, 0)) || LLVMIsAConstant(operand(user, 1))))
            return true;
    return false;
}

/* Whether a value is a phi of a loop that counts from one constant to another. */
static bool is_in_counted_loop(Value value) {
    while (LLVMIsACastInst(value)) value = operand(value, 0);
    if (!LLVMIsAPHINode(value)) return false;
    EACH_PHI(counter, block_of(value))
        if (LLVMIsAConstantInt(operand(counter, 0)) && is_compared_with_constant(counter)) return true;
    return false;
}

/* Whether a step of address arithmetic may move by whole elements. That is an error if the step is a constant, comes
 * from a loop with constant bounds, or differs between cells. */
static bool leaves_cell(Checker *c, const AddressSum *step, CellAccess *access) {
    int64_t size = (int64_t)access->slot->element_size;
    if (!step->terms.count && step->base != access->cell) {
        access->is_error |= step->offset % size == 0 && is_in_counted_loop(step->base);
        return step->offset % size == 0;
    }
    if (!step->terms.count) {
        bool is_outside = step->offset < 0 || step->offset >= size;
        access->is_error |=
            is_outside && sum_of_address(access->address).base == access->cell && !LLVMIsAArgument(access->cell);
        return is_outside;
    }
    bool leaves = false;
    EACH(term, step->terms) {
        if (term->scale % size) continue;
        access->is_error |= is_in_counted_loop(term->index) || differs_between_cells(c, term->index);
        leaves = true;
    }
    return leaves;
}

static void check_cell(Checker *c, Value instruction, Value address) {
    if (!(regions_of(c->origins, address) & FROM_SLOTS)) return;
    Derivation from = derivation_of(address);
    if (from.roots.count != 1) return;
    Value cell = from.roots.at[0];
    CellAccess access = {instruction, address, cell, slot_of_cell(c->nam, cell, 0), false};
    if (!access.slot || !access.slot->element_size) return;
    bool leaves = false;
    EACH(step, from.steps) leaves |= leaves_cell(c, step, &access);
    /* The nam's own body, unlike a helper, has no reason to index the pointer. */
    access.is_error |= is_call_to(cell, INTRINSIC_CELL) && inline_depth(instruction) <= 1;
    if (leaves) PUSH(c->unproven, access);
}

static Value build_own_size(const Kernel *nam, const PointerSlot *slot) {
    Value size = ir_i64((int64_t)slot->element_size);
    if (!slot->is_rows) return size;
    int64_t offset = (int64_t)(slot->offset + offsetof(nam_variable_array, row_length));
    return ir_mul(ir_load(i64, ir_offset_by(LLVMGetNamedGlobal(nam->module, ARGUMENT_BUFFER), offset), 0), size);
}

/* An error is behind the test too, so that the optimiser can remove it, as from a loop that runs only once. */
static void insert_test(Kernel *nam, CellAccess access) {
    const PointerSlot *slot = access.slot;
    const char *problem =
        format("`%s` points at this cell's %s only, but reaches others", slot->name, slot->is_rows ? "row" : "element");
    insert_before(access.instruction);
    Value distance = ir_sub(ir_to_bits(access.address), ir_to_bits(access.cell));
    Value is_inside = ir_compare(LLVMIntULT, distance, build_own_size(nam, slot));
    if (!is_access(access.instruction)) is_inside = ir_or(is_inside, ir_is_zero(operand(access.instruction, 2)));
    Block inside = split_unless(is_inside, access.instruction);
    const char *help = format(
        "write `*%s` for the cell's own element; to index the vector, take a nam_slice or a nam_slice_mut", slot->name);
    if (access.is_error && !has_flag(access.instruction, SPECULATIVE_FLAG))
        defer_error(nam, ir_jump(inside), (DeferredError){E_OTHER_CELL, problem, help});
    else
        build_failure(add_fault_site(nam, access.instruction, NAM_ERROR_OUT_OF_BOUNDS, problem));
}

/* The entry wrapper finds a cell's row by one step from its slot. Returns that step, or NULL. */
static Value row_of(const Kernel *nam, Value root) {
    const PointerSlot *slot = loaded_slot(nam, root);
    EACH_USER(step, root)
        if (slot && slot->is_rows && opcode_of(step) == LLVMGetElementPtr) return step;
    return NULL;
}

static bool is_product(Value index) {
    return opcode_of(index) == LLVMMul && !LLVMIsAConstant(operand(index, 0)) && !LLVMIsAConstant(operand(index, 1));
}

/* `T (*row)[w]` is also how C passes a whole matrix, so an access that looks like `row[i][j]` is tested at run time. */
static void check_row(Checker *c, Value instruction, Value address) {
    if (!(regions_of(c->origins, address) & c->rows)) return;
    Derivation from = derivation_of(address);
    Value row = from.roots.count == 1 ? row_of(c->nam, from.roots.at[0]) : NULL;
    if (!row) return;
    bool is_suspect = false;
    EACH(step, from.steps)
        EACH(term, step->terms) is_suspect |= term->index != operand(row, 1) && is_product(term->index);
    if (is_suspect)
        PUSH(c->unproven, (CellAccess){instruction, address, row, loaded_slot(c->nam, operand(row, 0)), false});
}

static bool is_rows(const Kernel *nam, size_t slot) { return nam->signature->slots.at[slot].is_rows; }

static bool is_const(const Kernel *nam, size_t slot) { return nam->signature->slots.at[slot].is_const; }

static void check_write(Checker *c, Value instruction, RegionSet read_only) {
    RegionSet to = regions_of(c->origins, written_address(instruction));
    if (!to || (to & ~read_only)) return;
    size_t index = 0;
    while (!(to & slot_region(index))) index++;
    if (c->nam->signature->slots.at[index].is_whole_global) return; /* mark_global_writes has dealt with it */
    const char *name = c->nam->signature->slots.at[index].name;
    defer_error(c->nam, instruction,
                (DeferredError){E_READ_ONLY, format("`%s` is read only, but is written through", name),
                                "drop the const from a per-cell pointer, or take a nam_slice_mut"});
}

/* As loaded_slot, but also for a member of a small struct, which AArch64 passes as one or two integers. */
static const PointerSlot *slot_behind(const Kernel *nam, Value pointer) {
    if (opcode_of(pointer) != LLVMIntToPtr) return loaded_slot(nam, pointer);
    Value word = operand(pointer, 0);
    bool is_element = LLVMIsAExtractValueInst(word) && LLVMGetNumIndices(word) == 1;
    Value load = is_element ? operand(word, 0) : word;
    if (!LLVMIsALoadInst(load) || (is_element && is_struct(type_of(load)))) return NULL;
    AddressSum from = sum_of_address(address_of(load));
    if (!is_argument_buffer(from.base) || from.terms.count) return NULL;
    return slot_at_offset(nam, from.offset + (is_element ? *LLVMGetIndices(word) * (int64_t)sizeof(void *) : 0));
}

/* The slots that are accessed in a block that post-dominates the entry. The runtime refuses NULL for those. */
static const bool *find_always_followed(const Kernel *nam) {
    bool *found = NEW_ARRAY(bool, nam->signature->slots.count);
    FlowGraph flow = flow_graph_of(entry_of(nam));
    NodeList exits = {0};
    for (int node = 0; node < flow.graph.count; node++)
        if (!flow.graph.successors[node].count) PUSH(exits, node);
    DominatorTree tree = find_post_dominators(&flow.graph, exits);
    for (int node = 0; node != NO_NODE && node != flow.graph.count; node = tree.parent[node]) {
        EACH_INSTRUCTION(access, flow.blocks.at[node]) {
            const PointerSlot *slot =
                is_access(access) ? slot_behind(nam, sum_of_address(address_of(access)).base) : NULL;
            if (slot) found[slot - nam->signature->slots.at] = true;
        }
    }
    return found;
}

void mark_borrow_errors(Kernel *nam) {
    nam->is_always_followed = find_always_followed(nam);
    Checker c = {nam, .origins = find_origins(nam), .rows = slots_where(nam, is_rows)};
    RegionSet read_only = slots_where(nam, is_const);
    EACH_IN_MODULE(instruction, nam->module) {
        Value read = read_address(instruction), written = written_address(instruction);
        if (read && read != written) check_cell(&c, instruction, read), check_row(&c, instruction, read);
        if (!written) continue;
        check_cell(&c, instruction, written), check_row(&c, instruction, written);
        check_write(&c, instruction, read_only);
    }
    EACH(access, c.unproven) insert_test(nam, *access);
}
