/* E0012 and E0013: a per-cell pointer reaches one element only, and a const argument is never written.
 *
 * A helper may take an array and its length, and be given one element. So where only the run will show whether it goes
 * further, that is a fault and not an error. */
#include "diagnose/diagnose.h"

#include "analysis/address.h"
#include "analysis/calls.h"
#include "ir/build.h"
#include "ir/source.h"
#include "transform/fault_sites.h"

#include <nam/error.h>

/* An access that may lie in another cell's element. */
typedef struct {
    Value instruction, address, cell;
    const PointerSlot *slot;
    bool is_certain; /* if the optimiser cannot rule it out */
} Suspect;

typedef struct {
    Kernel *nam;
    PointsTo *origins;
    const DivergenceInfo *divergence; /* found when first needed */
    LIST(Suspect) suspects;
} Checker;

/* The way from a pointer back to where it comes from, through address arithmetic, phis and selects. */
typedef struct {
    Value root; /* NULL if there are several */
    bool has_root;
    LIST(AddressSum) steps;
    Map seen;
} Derivation;

static void derive(Derivation *d, Value pointer) {
    if (!set_add(&d->seen, pointer)) return;
    AddressSum step = sum_of_address(pointer);
    if (step.base != pointer) {
        PUSH(d->steps, step);
        derive(d, step.base);
    } else if (LLVMIsAPHINode(pointer) || LLVMIsASelectInst(pointer)) {
        for (unsigned i = LLVMIsASelectInst(pointer) ? 1 : 0; i < operand_count(pointer); i++)
            derive(d, operand(pointer, i));
    } else {
        d->root = d->has_root ? NULL : pointer;
        d->has_root = true;
    }
}

/* The slot whose element a pointer is the start of, in every call of its function; or NULL. */
static const PointerSlot *slot_of_cell(const Kernel *nam, Value pointer, int depth) {
    enum { DEEPEST = 8 };
    if (is_call_to(pointer, INTRINSIC_CELL)) return &nam->signature->slots.at[constant_operand(pointer, 1)];
    if (!LLVMIsAArgument(pointer) || depth == DEEPEST) return NULL;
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
    if (!c->divergence) c->divergence = find_tile_divergence(c->nam, c->origins);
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

/* Notes whether a step is by whole elements, and whether it is then sure to be taken. */
static bool leaves_cell(Checker *c, const AddressSum *step, Suspect *suspect) {
    int64_t size = (int64_t)suspect->slot->element_size;
    if (!step->terms.count && step->base != suspect->cell) {
        suspect->is_certain |= step->offset % size == 0 && is_in_counted_loop(step->base);
        return step->offset % size == 0;
    }
    if (!step->terms.count) {
        bool is_outside = step->offset < 0 || step->offset >= size;
        suspect->is_certain |=
            is_outside && sum_of_address(suspect->address).base == suspect->cell && !LLVMIsAArgument(suspect->cell);
        return is_outside;
    }
    bool leaves = false;
    EACH(term, step->terms) {
        if (term->scale % size) continue;
        suspect->is_certain |= is_in_counted_loop(term->index) || differs_between_cells(c, term->index);
        leaves = true;
    }
    return leaves;
}

static void check_cell(Checker *c, Value instruction, Value address) {
    if (!(regions_of(c->origins, address) & FROM_SLOTS)) return;
    Derivation from = {0};
    derive(&from, address);
    Suspect suspect = {instruction, address, from.root, from.root ? slot_of_cell(c->nam, from.root, 0) : NULL, false};
    if (!suspect.slot || !suspect.slot->element_size) return;
    bool leaves = false;
    EACH(step, from.steps) leaves |= leaves_cell(c, step, &suspect);
    suspect.is_certain |= is_call_to(from.root, INTRINSIC_CELL) && inline_depth(instruction) <= 1;
    if (leaves) PUSH(c->suspects, suspect);
}

/* The marker lies behind a test, which the optimiser settles for a loop over one channel. */
static void mark_other_cell(Kernel *nam, Suspect suspect) {
    const PointerSlot *slot = suspect.slot;
    const char *problem = format("`%s` points at this cell's element only, but reaches others", slot->name);
    Block onward = split_before(suspect.instruction), outside = block_before(onward);
    Value distance = ir_sub(ir_to_bits(suspect.address), ir_to_bits(suspect.cell));
    Value is_inside = ir_compare(LLVMIntULT, distance, ir_i64((int64_t)slot->element_size));
    if (!is_access(suspect.instruction)) is_inside = ir_or(is_inside, ir_is_zero(operand(suspect.instruction, 2)));
    ir_branch(is_inside, onward, outside);
    insert_at_end(outside);
    if (!suspect.is_certain) {
        build_failure(add_fault_site(nam, suspect.instruction, NAM_ERROR_OUT_OF_BOUNDS, problem));
        return;
    }
    defer_error(
        nam, ir_jump(onward),
        (DeferredError){E_OTHER_CELL, problem,
                        format("write `*%s` for the cell's own element; to index the vector, take a nam_slice or a "
                               "nam_slice_mut",
                               slot->name)});
}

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

void mark_borrow_errors(Kernel *nam) {
    Checker c = {nam, .origins = find_origins(nam)};
    RegionSet read_only = slots_where(nam, is_const);
    EACH_IN_MODULE(instruction, nam->module) {
        Value read = read_address(instruction), written = written_address(instruction);
        if (read && read != written) check_cell(&c, instruction, read);
        if (!written) continue;
        check_cell(&c, instruction, written);
        check_write(&c, instruction, read_only);
    }
    EACH(suspect, c.suspects) mark_other_cell(nam, *suspect);
}
