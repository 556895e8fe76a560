/* Points-to analysis; see points_to.h. It iterates over the module until no value's set of regions grows. */
#include "analysis/points_to.h"

#include "abi/launch.h"
#include "analysis/address.h"
#include "analysis/calls.h"
#include "analysis/fields.h"
#include "analysis/fragments.h"
#include "analysis/overwrites.h"

#define FROM_OWN (FROM_PRIVATE | FROM_STACK | FROM_HEAP)

struct PointsTo {
    const Kernel *nam;
    Map *private_regions;             /* of allocas and of the cell's variables */
    Fields *fields;                   /* NULL unless the fields of the cell's own objects are told apart */
    Map overwritten;                  /* with `fields`: the loads that cannot see what a vector held at the launch */
    RegionSet holding_pointers;       /* the slots whose element types hold pointers */
    RegionSet contents[REGION_COUNT]; /* what is stored in each region may point into these */
    Map values;                       /* a RegionSet for each value; a function stands for its result */
    bool *is_loaded;                  /* for each slot */
    Map copied;                       /* in this round, a RegionSet by key_of_copied_read */
    bool may_pun;                     /* a pointer may be read from a vector whose type holds none */
    bool is_solved;                   /* all that an address can point into is known, but for FROM_STORED */
    bool changed;
};

/* A read of `size` bytes (0: unknown), `shift` past the address. */
typedef struct {
    Value address;
    Offsets shift;
    uint64_t size;
    Type type;  /* NULL for a copy */
    int copies; /* that the read has been followed back through */
} Read;

static RegionSet known(const PointsTo *origins, const void *key) {
    const RegionSet *set = map_get(&origins->values, key).pointer;
    return set ? *set : 0;
}

static void include(PointsTo *origins, Value key, RegionSet regions) {
    if (!regions) return;
    MapValue *entry = map_at(&origins->values, key);
    if (!entry->pointer) entry->pointer = NEW(RegionSet);
    RegionSet *set = entry->pointer;
    origins->changed |= (regions & ~*set) != 0;
    *set |= regions;
}

RegionSet contents_of(const PointsTo *origins, RegionSet regions) {
    RegionSet contents = 0;
    for (; regions; regions &= regions - 1) contents |= origins->contents[lowest_region(regions)];
    return contents;
}

static void store_into(PointsTo *origins, RegionSet targets, RegionSet stored) {
    for (; targets && stored; targets &= targets - 1) {
        RegionSet *contents = &origins->contents[lowest_region(targets)];
        origins->changed |= (stored & ~*contents) != 0;
        *contents |= stored;
    }
}

static RegionSet private_region(const PointsTo *origins, Value object) {
    MapValue *region = map_at(origins->private_regions, object);
    if (!region->number)
        region->number = FIRST_PRIVATE_REGION + origins->private_regions->count % (REGION_COUNT - FIRST_PRIVATE_REGION);
    return REGION(region->number);
}

/* The region of a global variable or an alloca, or what a call of a function with no body returns. */
static RegionSet origin_of_source(PointsTo *origins, Value value) {
    static const RegionSet of_calls[INTRINSIC_COUNT] = {[INTRINSIC_SPACE] = FROM_SPACE,
                                                        [INTRINSIC_HEADER] = FROM_HEADER,
                                                        [INTRINSIC_SCRATCH] = FROM_RUNTIME,
                                                        [INTRINSIC_STACK_BUFFER] = FROM_STACK};
    if (LLVMIsACallInst(value)) return of_calls[intrinsic_of(value)];
    if (is_argument_buffer(value)) return FROM_ARGUMENTS;
    if (is_tile(value)) return FROM_TILE;
    if (LLVMIsAGlobalVariable(value) && LLVMIsGlobalConstant(value)) return FROM_CONSTANT;
    return private_region(origins, value);
}

static RegionSet union_of_operands(PointsTo *origins, Value user) {
    RegionSet regions = 0;
    for (unsigned i = 0; i < operand_count(user); i++) regions |= regions_of(origins, operand(user, i));
    return regions;
}

RegionSet regions_of(PointsTo *origins, Value value) {
    if (!LLVMIsAConstant(value)) return known(origins, value);
    if (LLVMIsAGlobalVariable(value)) return origin_of_source(origins, value);
    if (LLVMIsAFunction(value) || LLVMIsABlockAddress(value)) return 0;
    return union_of_operands(origins, value);
}

/* The slots that a read of the argument buffer may touch: if it is indexed, all that its strides can reach. */
static RegionSet slots_read(PointsTo *origins, Read read) {
    const Kernel *nam = origins->nam;
    AddressSum from = sum_of_address(read.address);
    from.offset += read.shift.low;
    uint64_t size = read.size + (uint64_t)(read.shift.high - read.shift.low);
    bool is_known = is_argument_buffer(from.base) && read.size;
    uint64_t stride = 0;
    EACH(term, from.terms) stride |= (uint64_t)term->scale;
    stride &= -stride;
    Field field =
        origins->fields ? field_at(origins->fields, FROM_ARGUMENTS, read.address, read.shift, read.size) : (Field){0};
    RegionSet slots = 0;
    for (size_t i = 0; i < nam->signature->slots.count; i++) {
        int64_t at = nam->signature->slots.at[i].offset;
        if (field.object && is_empty(overlap(field, (Field){FROM_ARGUMENTS, {at, at, 0}, sizeof(void *)}))) continue;
        uint64_t distance = (uint64_t)at + sizeof(void *) - 1 - (uint64_t)from.offset;
        if (stride) distance %= stride;
        if (is_known && distance >= size + sizeof(void *) - 1) continue;
        slots |= slot_region(i);
        origins->is_loaded[i] = true;
    }
    return slots;
}

/* Whether a pointer that is read from here was stored in a vector, though the vector's type does not say so. If the
 * address may be in the cell's own memory too, that is the likelier reason: a library keeps the pointer to its input
 * in one struct with those to its own state, and the analysis cannot tell them apart. */
static bool is_punned(PointsTo *origins, RegionSet from) {
    if (!(from & FROM_SLOTS) || (from & FROM_OWN)) return false;
    origins->may_pun = true;
    return origins->is_solved;
}

static bool reads_heap_address(Read read) {
    AddressSum from = sum_of_address(read.address);
    return is_call_to(from.base, INTRINSIC_HEADER) && from.offset == offsetof(nam_header, heap_granules);
}

static RegionSet origin_of(PointsTo *origins, Read read);

/* `within` is where the read starts in what was written. */
static RegionSet origin_of_write(PointsTo *origins, const FieldWrite *write, Read read, Offsets within) {
    Value instruction = write->instruction;
    if (LLVMIsAStoreInst(instruction)) return regions_of(origins, operand(instruction, 0));
    if (is_access(instruction) || read.copies == MOST_COPIES) return contents_of(origins, write->to.object);
    const void *key = key_of_copied_read(instruction, 0, within, read.size, read.copies);
    RegionSet *found = map_get(&origins->copied, key).pointer;
    if (found) return *found;
    *(found = NEW(RegionSet)) =
        origin_of(origins, (Read){operand(instruction, 1), within, read.size, NULL, read.copies + 1});
    map_at(&origins->copied, key)->pointer = found;
    return *found;
}

static RegionSet contents_of_field(PointsTo *origins, Read read, RegionSet objects) {
    Fields *fields = origins->fields;
    if (!fields || !objects || !read.size) return contents_of(origins, objects);
    RegionSet found = 0;
    EACH(write, fields->writes) {
        Offsets within = overlap(field_at(fields, write->to.object, read.address, read.shift, read.size), write->to);
        if (!is_empty(within)) found |= origin_of_write(origins, write, read, within);
    }
    return found;
}

/* What the value that a read gives may point into. */
static RegionSet origin_of(PointsTo *origins, Read read) {
    Type type = read.type;
    RegionSet from = regions_of(origins, read.address);
    RegionSet found = contents_of(origins, from & ~FROM_OWN) | contents_of_field(origins, read, from & FROM_OWN);
    bool as_pointer = type && is_pointer(lane_type(type));
    if ((from & FROM_ARGUMENTS) && !(type && is_float(type))) {
        RegionSet slots = slots_read(origins, read);
        found |= slots ? slots : FROM_HIDDEN;
    }
    if (from & FROM_HEADER) found |= reads_heap_address(read) ? FROM_HEAP : FROM_RUNTIME;
    /* Once a block's address lies in a vector, it may be written through a stored pointer. */
    if ((from & FROM_HEAP) && (contents_of(origins, FROM_SLOTS | FROM_ANY_VECTOR) & FROM_HEAP) && !origins->fields)
        found |= contents_of(origins, FROM_ANY_VECTOR);
    if (from & (FROM_SLOTS | FROM_ANY_VECTOR)) {
        bool fits_pointer = !read.size || read.size >= sizeof(void *);
        bool declared = fits_pointer && (from & (origins->holding_pointers | FROM_STORED)) && !(type && is_float(type));
        found |= declared || (as_pointer && is_punned(origins, from)) ? FROM_STORED : FROM_HIDDEN;
    }
    return found;
}

static Value value_written(Value access) {
    return operand(access, LLVMIsAStoreInst(access) ? 0 : operand_count(access) - 1);
}

static RegionSet visit_access(PointsTo *origins, Value access) {
    Value address = address_of(access);
    if (!LLVMIsALoadInst(access))
        store_into(origins, regions_of(origins, address), regions_of(origins, value_written(access)));
    if (LLVMIsAStoreInst(access)) return 0;
    if (set_has(&origins->overwritten, access))
        return contents_of(origins, with_overlaps(origins->nam, regions_of(origins, address)));
    return origin_of(origins,
                     (Read){address, .size = stored_size(accessed_type(access)), .type = accessed_type(access)});
}

static RegionSet visit_call(PointsTo *origins, Value call) {
    Value callee = defined_callee(call);
    if (callee) {
        for (unsigned i = 0; i < MIN(LLVMCountParams(callee), LLVMGetNumArgOperands(call)); i++)
            include(origins, LLVMGetParam(callee, i), regions_of(origins, operand(call, i)));
        return known(origins, callee);
    }
    if (is_memory_copy(call)) {
        int64_t size;
        if (!integer_constant(operand(call, 2), &size)) size = 0;
        RegionSet copied = origin_of(origins, (Read){operand(call, 1), .size = (uint64_t)size});
        store_into(origins, regions_of(origins, operand(call, 0)), copied);
        return 0;
    }
    if (is_part_operation(call)) return 0;
    return type_of(call) == void_type ? 0 : origin_of_source(origins, call) | union_of_operands(origins, call);
}

static RegionSet visit(PointsTo *origins, Value instruction) {
    if (is_access(instruction)) return visit_access(origins, instruction);
    switch (opcode_of(instruction)) {
    case LLVMAlloca: return origin_of_source(origins, instruction);
    case LLVMCall: return visit_call(origins, instruction);
    case LLVMRet: include(origins, function_of(instruction), union_of_operands(origins, instruction)); return 0;
    case LLVMGetElementPtr:
        if (LLVMIsAConstantPointerNull(operand(instruction, 0))) break;
        return regions_of(origins, operand(instruction, 0));
    case LLVMBr:
    case LLVMSwitch:
    case LLVMICmp:
    case LLVMFCmp:
    case LLVMFAdd:
    case LLVMFSub:
    case LLVMFMul:
    case LLVMFDiv: return 0;
    default: break;
    }
    return union_of_operands(origins, instruction);
}

static void solve(PointsTo *origins) {
    do {
        origins->changed = false;
        origins->copied = (Map){0};
        EACH_IN_MODULE(instruction, origins->nam->module) include(origins, instruction, visit(origins, instruction));
    } while (origins->changed);
}

static PointsTo *solve_origins(const Kernel *nam, Map *private_regions, Fields *fields, Map overwritten) {
    PointsTo *origins = NEW(PointsTo);
    *origins = (PointsTo){nam, private_regions, .fields = fields, .overwritten = overwritten};
    origins->is_loaded = NEW_ARRAY(bool, nam->signature->slots.count);
    for (size_t i = 0; i < nam->signature->slots.count; i++)
        if (nam->signature->slots.at[i].holds_pointers) origins->holding_pointers |= slot_region(i);
    EACH_GLOBAL(global, nam->module)
        if (LLVMGetInitializer(global))
            store_into(origins, regions_of(origins, global), regions_of(origins, LLVMGetInitializer(global)));
    solve(origins);
    origins->is_solved = true;
    if (origins->may_pun) solve(origins);
    return origins;
}

PointsTo *find_origins(const Kernel *nam) { return solve_origins(nam, NEW(Map), NULL, (Map){0}); }

PointsTo *narrow_origins(PointsTo *origins) {
    Fields *fields = NEW(Fields);
    *fields = find_fields(origins, origins->nam->module, FROM_OWN | FROM_ARGUMENTS);
    return solve_origins(origins->nam, origins->private_regions, fields, find_overwritten_loads(origins->nam, origins));
}

RegionSet region_if_loaded(const PointsTo *origins, size_t slot) {
    return origins->is_loaded[slot] ? slot_region(slot) : 0;
}

RegionSet slots_where(const Kernel *nam, bool (*test)(const Kernel *nam, size_t slot)) {
    RegionSet passing = 0, failing = 0;
    for (size_t i = 0; i < nam->signature->slots.count; i++) *(test(nam, i) ? &passing : &failing) |= slot_region(i);
    return passing & ~failing;
}

/* Whether the borrow checks may let two arguments overlap though one is written: per-cell ones of one element size, and
 * any two that are atomic or bare pointers. */
static bool may_overlap(const PointerSlot *a, const PointerSlot *b) {
    if ((a->is_atomic || a->extent == NAM_EXTENT_VECTOR) && (b->is_atomic || b->extent == NAM_EXTENT_VECTOR))
        return true;
    bool are_per_cell = (a->extent == NAM_EXTENT_CELLS && b->extent == NAM_EXTENT_CELLS) || (a->is_rows && b->is_rows);
    return are_per_cell && a->element_size == b->element_size;
}

/* The relation is transitive, so a slot need not be tried if one that it may overlap has been. */
RegionSet with_overlaps(const Kernel *nam, RegionSet regions) {
    SlotList slots = nam->signature->slots;
    RegionSet found = regions;
    const PointerSlot *last = NULL;
    for (size_t i = 0; i < slots.count && (regions & FROM_SLOTS); i++) {
        if (!(regions & slot_region(i)) || (last && may_overlap(last, &slots.at[i]))) continue;
        last = &slots.at[i];
        for (size_t other = 0; other < slots.count; other++)
            if (may_overlap(last, &slots.at[other])) found |= slot_region(other);
    }
    return found;
}

RegionSet addresses_left_by(PointsTo *origins, Value instruction) {
    RegionSet lasting = FROM_VECTORS & ~FROM_HEAP;
    RegionSet to = written_address(instruction) ? regions_of(origins, written_address(instruction)) : 0;
    if (!(to & FROM_HEAP) || !(contents_of(origins, lasting) & FROM_HEAP)) to &= lasting;
    bool holds_pointers = to & (origins->holding_pointers | FROM_STORED | FROM_HEAP);
    if (is_memory_copy(instruction) && holds_pointers)
        return contents_of(origins, regions_of(origins, operand(instruction, 1)));
    if (!(to & FROM_VECTORS) || !is_access(instruction)) return 0;
    Value stored = value_written(instruction);
    return holds_pointers || is_pointer(type_of(stored)) || opcode_of(stored) == LLVMPtrToInt
               ? regions_of(origins, stored)
               : 0;
}

Value read_address(Value instruction) {
    if (is_access(instruction)) return LLVMIsAStoreInst(instruction) ? NULL : address_of(instruction);
    return is_memory_copy(instruction) ? operand(instruction, 1) : NULL;
}

Value written_address(Value instruction) {
    if (is_access(instruction)) return LLVMIsALoadInst(instruction) ? NULL : address_of(instruction);
    return is_memory_intrinsic(instruction) ? operand(instruction, 0) : NULL;
}
