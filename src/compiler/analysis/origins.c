#include "analysis/origins.h"

#include "analysis/address.h"
#include "analysis/fields.h"

#define FROM_OWN (FROM_PRIVATE | FROM_STACK)

typedef struct {
    const Kernel *nam;
    Map *private_regions;
    RegionSet holding_pointers; /* the slots whose element types do */
    bool may_pun;               /* a pointer may be read from a vector whose type holds none */
    bool is_solved;             /* all that an address can point into is known, but for FROM_STORED */
    Fields *fields;             /* if the fields of the cell's own objects are told apart */
} OriginRules;

/* `size` bytes (0: unknown), `shift` past the address. */
typedef struct {
    Value address;
    Offsets shift;
    uint64_t size;
    Type type;
    int copies; /* that the read has been followed back through */
} Read;

static RegionSet private_region(const OriginRules *rules, Value object) {
    MapValue *region = map_at(rules->private_regions, object);
    if (!region->number)
        region->number = FIRST_PRIVATE_REGION + rules->private_regions->count % (REGION_COUNT - FIRST_PRIVATE_REGION);
    return REGION(region->number);
}

static RegionSet origin_of_source(PointsTo *analysis, Value value) {
    static const RegionSet of_calls[INTRINSIC_COUNT] = {[INTRINSIC_SPACE] = FROM_SPACE,
                                                        [INTRINSIC_HEADER] = FROM_HEADER,
                                                        [INTRINSIC_SCRATCH] = FROM_RUNTIME,
                                                        [INTRINSIC_STACK_BUFFER] = FROM_STACK};
    if (LLVMIsACallInst(value)) return of_calls[intrinsic_of(value)];
    if (is_argument_buffer(value)) return FROM_ARGUMENTS;
    if (is_tile(value)) return FROM_TILE;
    if (LLVMIsAGlobalVariable(value) && LLVMIsGlobalConstant(value)) return FROM_CONSTANT;
    return private_region(analysis->rules, value);
}

/* The slots that a read of the argument buffer may touch: if it is indexed, all that its strides can reach. */
static RegionSet slots_read(const Kernel *nam, Read read) {
    AddressSum from = sum_of_address(read.address);
    from.offset += read.shift.low;
    uint64_t size = read.size + (uint64_t)(read.shift.high - read.shift.low);
    bool is_known = is_argument_buffer(from.base) && read.size;
    uint64_t stride = 0;
    EACH(term, from.terms) stride |= (uint64_t)term->scale;
    stride &= -stride;
    RegionSet slots = 0;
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
static bool is_punned(OriginRules *rules, RegionSet from) {
    if (!(from & FROM_SLOTS) || (from & FROM_OWN)) return false;
    rules->may_pun = true;
    return rules->is_solved;
}

static RegionSet origin_of(PointsTo *analysis, Read read);

/* `within` is where the read starts in what was written. */
static RegionSet origin_of_write(PointsTo *analysis, const FieldWrite *write, Read read, Offsets within) {
    Value instruction = write->instruction;
    if (LLVMIsAStoreInst(instruction)) return regions_of(analysis, operand(instruction, 0));
    if (is_access(instruction) || read.copies == MOST_COPIES) return contents_of(analysis, write->to.object);
    return origin_of(analysis, (Read){operand(instruction, 1), within, read.size, NULL, read.copies + 1});
}

static RegionSet contents_of_field(PointsTo *analysis, Read read, RegionSet objects) {
    Fields *fields = ((OriginRules *)analysis->rules)->fields;
    if (!fields || !objects || !read.size) return contents_of(analysis, objects);
    RegionSet found = 0;
    EACH(write, fields->writes) {
        Offsets within = overlap(field_at(fields, write->to.object, read.address, read.shift, read.size), write->to);
        if (!is_empty(within)) found |= origin_of_write(analysis, write, read, within);
    }
    return found;
}

static RegionSet origin_of(PointsTo *analysis, Read read) {
    OriginRules *rules = analysis->rules;
    Type type = read.type;
    RegionSet from = regions_of(analysis, read.address);
    RegionSet found = contents_of(analysis, from & ~FROM_OWN) | contents_of_field(analysis, read, from & FROM_OWN);
    bool as_pointer = type && is_pointer(lane_type(type));
    if ((from & FROM_ARGUMENTS) && !(type && is_float(type))) {
        RegionSet slots = slots_read(rules->nam, read);
        found |= slots ? slots : FROM_HIDDEN;
    }
    if (from & FROM_HEADER) found |= FROM_RUNTIME;
    if (from & (FROM_SLOTS | FROM_ANY_VECTOR)) {
        bool fits_pointer = !read.size || read.size >= sizeof(void *);
        bool declared = fits_pointer && (from & (rules->holding_pointers | FROM_STORED)) && !(type && is_float(type));
        found |= declared || (as_pointer && is_punned(rules, from)) ? FROM_STORED : FROM_HIDDEN;
    }
    return found;
}

static RegionSet origin_of_read(PointsTo *analysis, Value address, uint64_t size, Type type) {
    return origin_of(analysis, (Read){address, .size = size, .type = type});
}

RegionSet slots_where(const Kernel *nam, bool (*test)(const Kernel *nam, size_t slot)) {
    RegionSet passing = 0, failing = 0;
    for (size_t i = 0; i < nam->signature->slots.count; i++) *(test(nam, i) ? &passing : &failing) |= slot_region(i);
    return passing & ~failing;
}

/* Whether a bare pointer counts as atomic is not known yet. */
static bool may_be_atomic(const PointerSlot *slot) { return slot->is_atomic || slot->extent == NAM_EXTENT_VECTOR; }

static RegionSet cells_of_size(const Signature *of, uint64_t size) {
    RegionSet found = 0;
    for (size_t i = 0; i < of->slots.count; i++)
        if (of->slots.at[i].extent == NAM_EXTENT_CELLS && of->slots.at[i].element_size == size) found |= slot_region(i);
    return found;
}

/* The exceptions to E1007: cells of one size, and atomics. */
RegionSet with_overlaps(const Kernel *nam, RegionSet regions) {
    RegionSet found = regions, atomics = 0;
    for (size_t i = 0; i < nam->signature->slots.count && (regions & FROM_SLOTS); i++) {
        const PointerSlot *slot = &nam->signature->slots.at[i];
        if (may_be_atomic(slot)) atomics |= slot_region(i);
        if (slot->extent == NAM_EXTENT_CELLS && (regions & slot_region(i)))
            found |= cells_of_size(nam->signature, slot->element_size);
    }
    return regions & atomics ? found | atomics : found;
}

static PointsTo *solve_origins(const Kernel *nam, Map *private_regions, Fields *fields) {
    OriginRules *rules = NEW(OriginRules);
    *rules = (OriginRules){.nam = nam, .private_regions = private_regions, .fields = fields};
    for (size_t i = 0; i < nam->signature->slots.count; i++)
        if (nam->signature->slots.at[i].holds_pointers) rules->holding_pointers |= slot_region(i);
    PointsTo *analysis = NEW(PointsTo);
    *analysis = (PointsTo){.source = origin_of_source, .read = origin_of_read, .rules = rules};
    solve_points_to(analysis, nam->module);
    rules->is_solved = true;
    if (rules->may_pun) solve_points_to(analysis, nam->module);
    return analysis;
}

PointsTo *find_origins(const Kernel *nam) { return solve_origins(nam, NEW(Map), NULL); }

PointsTo *narrow_origins(PointsTo *origins) {
    const OriginRules *rules = origins->rules;
    Fields *fields = NEW(Fields);
    *fields = find_fields(origins, rules->nam->module, FROM_OWN);
    return solve_origins(rules->nam, rules->private_regions, fields);
}

Value read_address(Value instruction) {
    if (is_access(instruction)) return LLVMIsAStoreInst(instruction) ? NULL : address_of(instruction);
    return is_memory_copy(instruction) ? operand(instruction, 1) : NULL;
}

Value written_address(Value instruction) {
    if (is_access(instruction)) return LLVMIsALoadInst(instruction) ? NULL : address_of(instruction);
    return is_memory_intrinsic(instruction) ? operand(instruction, 0) : NULL;
}
