/* E0012 and E0013: a per-cell pointer reaches one element only, and a const argument is never written. */
#include "checks/checks.h"

#include "analysis/address.h"
#include "ir/build.h"
#include "ir/source.h"

typedef struct {
    Value instruction, address, cell;
    const PointerSlot *slot;
} Suspect;

typedef struct {
    Kernel *nam;
    PointsTo *origins;
    Uniformity *uniform; /* found when first needed */
    LIST(Suspect) suspects;
} Checker;

static bool differs_between_cells(Checker *c, Value value) {
    if (!c->uniform) *(c->uniform = NEW(Uniformity)) = find_uniformity(c->nam, c->origins);
    return set_has(&c->uniform->divergent, value);
}

/* A helper may take an array and be given one element, so there only an index that varies by cell is proof. */
static bool leaves_cell(Checker *c, Value instruction, const AddressSum *place, uint64_t size) {
    if (!place->terms.count) return place->offset < 0 || (uint64_t)place->offset >= size;
    EACH(term, place->terms) {
        bool steps_whole_elements = term->scale % (int64_t)size == 0;
        if (steps_whole_elements && (inline_depth(instruction) <= 1 || differs_between_cells(c, term->index)))
            return true;
    }
    return false;
}

static void check_cell(Checker *c, Value instruction, Value address) {
    AddressSum place = sum_of_address(address);
    if (!is_call_to(place.base, "__nam_cell")) return;
    const PointerSlot *slot = &c->nam->signature->slots.at[constant_operand(place.base, 1)];
    if (slot->element_size && leaves_cell(c, instruction, &place, slot->element_size))
        PUSH(c->suspects, (Suspect){instruction, address, place.base, slot});
}

/* The marker lies behind a test, which the optimiser settles for a loop over one channel. */
static void mark_other_cell(Kernel *nam, Suspect suspect) {
    const PointerSlot *slot = suspect.slot;
    Block onward = split_before(suspect.instruction), outside = block_before(onward);
    Value distance = ir_sub(ir_to_bits(suspect.address), ir_to_bits(suspect.cell));
    ir_branch(ir_compare(LLVMIntULT, distance, ir_i64((int64_t)slot->element_size)), onward, outside);
    insert_at_end(outside);
    mark_refusal(nam, ir_jump(onward),
                 (Refusal){E_OTHER_CELL,
                           format("`%s` points at this cell's element only, but reaches others", slot->name),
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
    const char *name = c->nam->signature->slots.at[index].name;
    mark_refusal(c->nam, instruction,
                 (Refusal){E_READ_ONLY, format("`%s` is read only, but is written through", name),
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
