/* Decides which memory each object lives in, after which every pointer is a 64-bit number.
 *
 *     int a[4]; a[i] = 1;     =>   array0[i] = 1;
 *     int a[4]; *out = a;     =>   *out = <this cell's part of the stack buffer> + <the offset of a>;
 *
 * A class of pointers that does not escape gets an array of its own, in tile or private memory. Any other private
 * object, and a large one, lives in the stack buffer, and constants in device memory: their addresses are real. Only
 * tile memory cannot move. Its objects whose pointers escape share one array, and those pointers carry a tag. An access
 * that may or may not be to tile memory tests the tag. */
#include "gpu/lower/placement.h"

#include "abi/launch.h"
#include "analysis/points_to.h"
#include "ir/build.h"
#include "ir/constants.h"

/* In bytes. Drivers reserve private memory for every cell that the device could hold. */
enum { LARGEST_PRIVATE_ARRAY = 4096, ALL_PRIVATE_ARRAYS = 16384 };

/* The high half of a pointer into the shared array. Other arrays follow it. No device has such addresses. */
enum { TILE_TAG = 0x40000000 };

typedef struct {
    Variant *code;
    Map offsets;     /* of each object: in its array, in the stack or in the constant data */
    Map high_halves; /* of the address of each object in an array */
    ValueList on_stack;
    LIST(ArrayPlan) plans;
    ArrayPlan tagged;     /* the shared array */
    ValueList unresolved; /* the accesses of the classes that have no array of their own */
    uint64_t private_bytes;
} Placement;

static void add_to_array(Placement *p, ArrayPlan *plan, Value object, size_t high_half) {
    append_object(&p->offsets, object, &plan->bytes);
    plan->strides |= map_get(&p->offsets, object).number;
    map_at(&p->high_halves, object)->number = high_half;
}

static bool gets_own_array(Placement *p, const PointerClass *class) {
    uint64_t bytes = 0;
    size_t tiles = 0;
    EACH(object, class->objects) bytes += object_size(*object), tiles += is_tile(*object);
    if (class->escapes || !class->objects.count) return false;
    if (tiles) return tiles == class->objects.count;
    if (bytes > LARGEST_PRIVATE_ARRAY || p->private_bytes + bytes > ALL_PRIVATE_ARRAYS) return false;
    p->private_bytes += bytes;
    return true;
}

static void place_class(Placement *p, const PointerClass *class) {
    if (!gets_own_array(p, class)) {
        EACH(object, class->objects) {
            if (is_tile(*object))
                add_to_array(p, &p->tagged, *object, TILE_TAG);
            else
                PUSH(p->on_stack, *object);
        }
        EACH(access, class->accesses) PUSH(p->unresolved, *access);
        return;
    }
    Value first = class->objects.at[0];
    bool is_per_subgroup = class->objects.count == 1 && starts_with(name_of(first), SUBGROUP_TOTALS);
    WordArray array = {is_tile(first), class->function, .is_per_subgroup = is_per_subgroup};
    ArrayPlan plan = {array, 0, class->accesses, &p->offsets, class->strides};
    EACH(object, class->objects) {
        add_to_array(p, &plan, *object, TILE_TAG + 1 + p->plans.count);
        bool outlives_call = !LLVMIsAAllocaInst(*object) && class->function != entry_of(&p->code->nam);
        if (array.is_tile || outlives_call) plan.array.owner = NULL;
    }
    PUSH(p->plans, plan);
}

/* The emitter cannot write a phi of a compare-and-swap's pair of results, so that phi takes only the old value. */
static Value fork_access(Value access, Value test) {
    Value copy = fork_instruction(access, test);
    if (!LLVMIsAAtomicCmpXchgInst(access)) return copy;
    Value pairs = LLVMGetUser(LLVMGetFirstUse(copy));
    insert_before(pairs);
    Value old = ir_phi(accessed_type(access));
    for (unsigned i = 0; i < 2; i++) {
        insert_after(operand(pairs, i));
        add_incoming(old, LLVMBuildExtractValue(builder(), operand(pairs, i), 0, ""), LLVMGetIncomingBlock(pairs, i));
    }
    while (LLVMGetFirstUse(pairs)) replace(LLVMGetUser(LLVMGetFirstUse(pairs)), old);
    replace(pairs, NULL);
    return copy;
}

/* Gives the shared array the accesses that may reach it. */
static void plan_tagged_array(Placement *p) {
    PointsTo *origins = find_origins(&p->code->nam);
    ValueList to_test = {0};
    EACH(access, p->unresolved) {
        RegionSet from = regions_of(origins, address_of(*access));
        if (from == FROM_TILE) PUSH(p->tagged.accesses, *access);
        if (from != FROM_TILE && (from & FROM_TILE)) PUSH(to_test, *access);
    }
    EACH(access, to_test) {
        insert_before(*access);
        Value high_half = ir_resize(ir_lshr(ir_to_bits(address_of(*access)), 32), i32);
        PUSH(p->tagged.accesses, fork_access(*access, ir_compare(LLVMIntEQ, high_half, ir_i32(TILE_TAG))));
    }
    PUSH(p->plans, p->tagged);
}

static Value address_of_object(const Placement *p, Value object) {
    int64_t offset = (int64_t)map_get(&p->offsets, object).number;
    int64_t high = (int64_t)map_get(&p->high_halves, object).number;
    if (is_argument_buffer(object)) return ir_call_to(INTRINSIC_ARGUMENTS, NO_VALUES);
    if (LLVMIsAGlobalVariable(object) && LLVMIsGlobalConstant(object))
        return ir_offset_by(load_header_field(pointer_type, offsetof(nam_header, constants)), offset);
    return high ? LLVMConstIntToPtr(ir_i64(high << 32 | offset), pointer_type)
                : build_stack_address(p->code, object, offset);
}

static void replace_objects(const Placement *p) {
    EACH_IN_MODULE(instruction, p->code->nam.module) {
        Value object = exposed_global(instruction) ?: LLVMIsAAllocaInst(instruction);
        if (!object && !LLVMIsACallInst(instruction)) continue;
        insert_before(instruction);
        if (object)
            replace(instruction, address_of_object(p, object));
        else if (is_call_to(instruction, INTRINSIC_SCRATCH))
            replace(instruction, load_header_field(pointer_type, offsetof(nam_header, scratch)));
        else if (is_call_to(instruction, INTRINSIC_FIXED_STACK_BYTES))
            replace(instruction, ir_i64((int64_t)p->code->stack_bytes));
    }
}

void place_objects(Kernel *nam) {
    expose_constants(nam->module, true);
    Placement p = {variant_of(nam), .tagged.array.is_tile = true};
    ClassList classes = find_pointer_classes(nam);
    EACH(class, classes) place_class(&p, *class);
    if (p.tagged.bytes) plan_tagged_array(&p);
    EACH(plan, p.plans) build_word_array(p.code, plan);
    lay_out_stack(p.code, p.on_stack, &p.offsets);
    lay_out_constants(p.code, &p.offsets);
    replace_objects(&p);
}
