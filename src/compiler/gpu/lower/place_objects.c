/* Decides where each object lives, after which every pointer is a 64-bit number.
 *
 * A closed class of pointers (see pointer_classes.h) gets an array of its own in tile or private memory. Any other
 * private object, and a large one, lives in the stack buffer, and constants in device memory: their addresses are real.
 * Only tile memory cannot move. Its objects in open classes share one array, and pointers to them carry a tag that an
 * access tests if it cannot know. */
#include "gpu/variant.h"

#include "abi/launch.h"
#include "analysis/calls.h"
#include "analysis/speculation.h"
#include "gpu/lower/barrier_scopes.h"
#include "gpu/lower/constant_data.h"
#include "gpu/lower/pointer_classes.h"
#include "gpu/lower/stack.h"
#include "gpu/lower/word_arrays.h"
#include "ir/build.h"
#include "transform/utilities.h"

/* In bytes. Drivers reserve private memory for every cell that the device could hold. */
enum { LARGEST_PRIVATE_ARRAY = 4096, ALL_PRIVATE_ARRAYS = 16384 };

/* The high half of a pointer into an array: the tagged one, then the others. No device has such addresses. */
enum { TILE_TAG = 0x40000000 };

typedef struct {
    Variant *code;
    PointsTo *origins;
    Map offsets;     /* of each object, in its array or in the stack */
    Map high_halves; /* of each object in an array */
    ValueList on_stack;
    ArrayPlan tagged;
    LIST(ArrayPlan) plans;
    ValueList unresolved; /* the accesses of open classes */
    uint64_t private_bytes;
} Placement;

static unsigned object_align(Value object) { return MAX(4, LLVMGetAlignment(object)); }

static void append_object(Placement *p, Value object, uint64_t *size) {
    *size = round_up(*size, object_align(object));
    map_at(&p->offsets, object)->number = *size;
    *size += round_up(MAX(1, object_size(object)), 4);
}

static void add_to_array(Placement *p, ArrayPlan *plan, Value object, size_t high_half) {
    append_object(p, object, &plan->bytes);
    plan->strides |= map_get(&p->offsets, object).number;
    map_at(&p->high_halves, object)->number = high_half;
}

static bool gets_own_array(Placement *p, const PointerClass *class) {
    uint64_t bytes = 0;
    size_t tiles = 0;
    EACH(object, class->objects) bytes += object_size(*object), tiles += is_tile(*object);
    if (class->is_open || !class->objects.count || tiles)
        return !class->is_open && tiles && tiles == class->objects.count;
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
    ArrayPlan plan = {is_tile(class->objects.at[0]),
                      class->function,
                      0,
                      class->accesses,
                      &p->offsets,
                      class->strides,
                      .is_per_subgroup =
                          class->objects.count == 1 && starts_with(name_of(class->objects.at[0]), SUBGROUP_TOTALS)};
    EACH(object, class->objects) {
        add_to_array(p, &plan, *object, TILE_TAG + 1 + p->plans.count);
        bool outlives_call = !LLVMIsAAllocaInst(*object) && class->function != entry_of(&p->code->nam);
        if (plan.is_tile || outlives_call) plan.owner = NULL;
    }
    PUSH(p->plans, plan);
}

/* The emitter has no phi of a compare-and-swap's pair, so there the old value is merged in its place. */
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

static void resolve_accesses(Placement *p) {
    const Kernel *nam = &p->code->nam;
    RegionSet unwritten = unwritten_regions(nam);
    RegionSet unshared = unwritten | per_cell_regions(nam) | FROM_PRIVATE | FROM_STACK | FROM_RUNTIME;
    ValueList to_test = {0};
    EACH(access, p->unresolved) {
        RegionSet from = regions_of(p->origins, address_of(*access));
        bool is_plain = !is_atomic_access(*access);
        LLVMSetMetadata(*access, metadata_kind(UNSHARED), NULL);
        if (from && !(from & ~unwritten) && is_plain && LLVMIsALoadInst(*access)) set_flag(*access, NEVER_WRITTEN);
        if (from && !(from & ~unshared) && is_plain) set_flag(*access, UNSHARED);
        if (p->tagged.bytes && from == FROM_TILE)
            PUSH(p->tagged.accesses, *access);
        else if (p->tagged.bytes && (from & FROM_TILE))
            PUSH(to_test, *access);
    }
    EACH(access, to_test) {
        insert_before(*access);
        Value high_half = ir_resize(ir_lshr(ir_to_bits(address_of(*access)), 32), i32);
        PUSH(p->tagged.accesses, fork_access(*access, ir_compare(LLVMIntEQ, high_half, ir_i32(TILE_TAG))));
    }
}

/* A function's frame starts where the deepest of its callers' ends. */
static void lay_out_stack(Placement *p) {
    uint64_t total = 0;
    EACH(object, p->on_stack)
        if (!LLVMIsAAllocaInst(*object)) append_object(p, *object, &total);
    CallGraph calls = call_graph_of(p->code->nam.module);
    ValueList *frames = NEW_ARRAY(ValueList, calls.graph.count);
    EACH(object, p->on_stack)
        if (LLVMIsAAllocaInst(*object)) PUSH(frames[map_get(&calls.nodes, function_of(*object)).number], *object);
    uint64_t *ends = NEW_ARRAY(uint64_t, calls.graph.count), variables = total;
    for (size_t i = calls.bottom_up.count; i--;) {
        int node = calls.bottom_up.at[i].at[0];
        ends[node] = variables;
        EACH(caller, calls.graph.predecessors[node]) ends[node] = MAX(ends[node], ends[*caller]);
        EACH(object, frames[node]) append_object(p, *object, &ends[node]);
        total = MAX(total, ends[node]);
    }
    p->code->stack_bytes = round_up(total, NAM_STACK_ALIGN);
}

static Value header_pointer(int64_t field) {
    Value pointer = ir_load(pointer_type, ir_offset_by(ir_call_to(INTRINSIC_HEADER, NO_VALUES), field), 0);
    set_flag(pointer, NEVER_WRITTEN);
    return pointer;
}

static Value address_of_object(const Placement *p, Value object, const Map *constant_offsets) {
    if (is_argument_buffer(object)) return ir_call_to(INTRINSIC_ARGUMENTS, NO_VALUES);
    if (LLVMIsAGlobalVariable(object) && LLVMIsGlobalConstant(object))
        return ir_offset_by(header_pointer(offsetof(nam_header, constants)),
                            (int64_t)map_get(constant_offsets, object).number);
    int64_t offset = (int64_t)map_get(&p->offsets, object).number,
            high = (int64_t)map_get(&p->high_halves, object).number;
    return high ? LLVMConstIntToPtr(ir_i64(high << 32 | offset), pointer_type)
                : ir_offset_by(build_stack_base(), offset);
}

static void replace_objects(Placement *p) {
    Map constant_offsets = lay_out_constants(p->code);
    EACH_IN_MODULE(instruction, p->code->nam.module) {
        Value object = opcode_of(instruction) == LLVMFreeze ? LLVMIsAGlobalVariable(operand(instruction, 0))
                                                            : LLVMIsAAllocaInst(instruction);
        if (!object && !LLVMIsACallInst(instruction)) continue;
        insert_before(instruction);
        if (object)
            replace(instruction, address_of_object(p, object, &constant_offsets));
        else if (is_call_to(instruction, INTRINSIC_SCRATCH))
            replace(instruction, header_pointer(offsetof(nam_header, scratch)));
        else if (is_call_to(instruction, INTRINSIC_FIXED_STACK_BYTES))
            replace(instruction, ir_i64((int64_t)p->code->stack_bytes));
    }
}

void place_objects(Kernel *nam) {
    Variant *code = variant_of(nam);
    expose_constants(code->nam.module, true);
    Placement p = {code, find_origins(&code->nam), .tagged = {.is_tile = true}};
    ClassList classes = find_pointer_classes(&code->nam);
    EACH(class, classes) place_class(&p, *class);
    resolve_accesses(&p);
    narrow_barriers(&code->nam, p.origins);
    if (p.tagged.bytes) PUSH(p.plans, p.tagged);
    EACH(plan, p.plans) build_word_array(code, plan);
    lay_out_stack(&p);
    replace_objects(&p);
}
