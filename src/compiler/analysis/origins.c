#include "analysis/origins.h"

#include "analysis/address.h"

typedef struct {
    const kernel *nam;
    map *private_regions;
    region_set holding_pointers; /* the slots whose element types do */
    bool may_pun;                /* a pointer may be read from a vector whose type holds none */
    bool is_solved;              /* all that an address can point into is known, but for FROM_STORED */
} origin_rules;

static region_set private_region(const origin_rules *rules, Value object) {
    map_value *region = map_at(rules->private_regions, object);
    if (!region->number)
        region->number = FIRST_PRIVATE_REGION + rules->private_regions->count % (REGION_COUNT - FIRST_PRIVATE_REGION);
    return REGION(region->number);
}

static region_set origin_of_source(points_to *analysis, Value value) {
    if (LLVMIsACallInst(value)) {
        const char *name = callee_name(value);
        if (equal(name, "__nam_space")) return FROM_SPACE;
        if (equal(name, "__nam_header")) return FROM_HEADER;
        if (equal(name, "__nam_scratch")) return FROM_RUNTIME;
        return equal(name, "__nam_stack_buffer") ? FROM_STACK : 0;
    }
    if (is_arena(value)) return FROM_ARENA;
    if (is_tile(value)) return FROM_TILE;
    if (LLVMIsAGlobalVariable(value) && LLVMIsGlobalConstant(value)) return FROM_CONSTANT;
    return private_region(analysis->rules, value);
}

/* The slots that a read of the arena may touch: if it is indexed, all that its strides can reach. */
static region_set slots_read(const kernel *nam, Value address, uint64_t size) {
    address_sum from = sum_of_address(address);
    bool is_known = is_arena(from.base) && size;
    uint64_t stride = 0;
    EACH(term, from.terms) stride |= (uint64_t)term->scale;
    stride &= -stride;
    region_set slots = 0;
    for (size_t i = 0; i < nam->signature->slots.count; i++) {
        uint64_t distance = nam->signature->slots.at[i].offset + sizeof(void *) - 1 - (uint64_t)from.offset;
        if (stride) distance %= stride;
        if (!is_known || distance < size + sizeof(void *) - 1) slots |= slot_region(i);
    }
    return slots;
}

/* Whether a pointer that is read from here was stored in a vector, though the vector's type does not say so. If the
 * address may be in the cell's own memory too, that is the likelier reason: a library keeps the pointer to its input
 * in one struct with those to its own state, and the analysis cannot tell them apart. */
static bool is_punned(origin_rules *rules, region_set from) {
    if (!(from & FROM_SLOTS) || (from & (FROM_PRIVATE | FROM_STACK))) return false;
    rules->may_pun = true;
    return rules->is_solved;
}

static region_set origin_of_read(points_to *analysis, Value address, uint64_t size, Type type) {
    origin_rules *rules = analysis->rules;
    region_set from = regions_of(analysis, address), found = contents_of(analysis, from);
    bool as_pointer = type && is_pointer(lane_type(type));
    if ((from & FROM_ARENA) && !(type && is_float(type))) {
        region_set slots = slots_read(rules->nam, address, size);
        found |= slots ? slots : FROM_HIDDEN;
    }
    if (from & FROM_HEADER) found |= FROM_RUNTIME;
    if (from & (FROM_SLOTS | FROM_ANY_VECTOR)) {
        bool fits_pointer = !size || size >= sizeof(void *);
        bool declared = fits_pointer && (from & (rules->holding_pointers | FROM_STORED)) && !(type && is_float(type));
        found |= declared || (as_pointer && is_punned(rules, from)) ? FROM_STORED : FROM_HIDDEN;
    }
    return found;
}

region_set slots_where(const kernel *nam, bool (*test)(const kernel *nam, size_t slot)) {
    region_set passing = 0, failing = 0;
    for (size_t i = 0; i < nam->signature->slots.count; i++) *(test(nam, i) ? &passing : &failing) |= slot_region(i);
    return passing & ~failing;
}

/* The exceptions to E1007. Whether a bare pointer counts as atomic is not known yet. */
static bool may_overlap(const pointer_slot *a, const pointer_slot *b) {
    if (a->extent == NAM_EXTENT_CELLS && b->extent == NAM_EXTENT_CELLS) return a->element_size == b->element_size;
    return (a->is_atomic || a->extent == NAM_EXTENT_VECTOR) && (b->is_atomic || b->extent == NAM_EXTENT_VECTOR);
}

region_set with_overlaps(const kernel *nam, region_set regions) {
    region_set found = regions;
    const pointer_slot *slots = nam->signature->slots.at;
    for (size_t i = 0; i < nam->signature->slots.count; i++)
        for (size_t j = 0; j < nam->signature->slots.count && (regions & slot_region(i)); j++)
            if (may_overlap(&slots[i], &slots[j])) found |= slot_region(j);
    return found;
}

points_to *find_origins(const kernel *nam) {
    origin_rules *rules = NEW(origin_rules);
    *rules = (origin_rules){.nam = nam, .private_regions = NEW(map)};
    for (size_t i = 0; i < nam->signature->slots.count; i++)
        if (nam->signature->slots.at[i].holds_pointers) rules->holding_pointers |= slot_region(i);
    points_to *analysis = NEW(points_to);
    *analysis = (points_to){.source = origin_of_source, .read = origin_of_read, .rules = rules};
    solve_points_to(analysis, nam->module);
    rules->is_solved = true;
    if (rules->may_pun) solve_points_to(analysis, nam->module);
    return analysis;
}

Value read_address(Value instruction) {
    if (is_access(instruction)) return LLVMIsAStoreInst(instruction) ? NULL : address_of(instruction);
    return is_memory_copy(instruction) ? operand(instruction, 1) : NULL;
}

Value written_address(Value instruction) {
    if (is_access(instruction)) return LLVMIsALoadInst(instruction) ? NULL : address_of(instruction);
    return is_memory_intrinsic(instruction) ? operand(instruction, 0) : NULL;
}
