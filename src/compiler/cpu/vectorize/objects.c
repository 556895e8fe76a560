/* Gives each lane its own copy of each local object. If the object's address does not escape other than to a gang's own
 * functions, the copies are interleaved, so that an index which the lanes share makes one vector access. Otherwise they
 * lie one after another.
 *
 *     float a[8]; ... a[k]    =>    float a[8][lanes]; ... a[k][lane]        or    float a[lanes][8]; ... a[lane][k] */
#include "analysis/address.h"
#include "analysis/calls.h"
#include "cpu/vectorize/shapes.h"
#include "ir/build.h"
#include "ir/llvm_passes.h"

enum { VECTOR_ALIGN = 64, WIDEST_UNIT = 8, LARGEST_WIDENED = 256 };

/* An instruction's operand that points into an object. */
typedef struct {
    Value user;
    unsigned index;
} Use;

/* Objects that must have the same layout, since a gang's functions get them as the same parameter. */
typedef struct {
    Map functions;
    ValueList roots; /* the objects, and those parameters */
    LIST(Use) uses;  /* by accesses, and by calls of those functions */
    bool escapes;
} Family;

static void add_root(Family *family, Value root);

static void follow(Family *family, Value pointer) {
    Map seen = {0};
    EACH_USER(user, pointer) {
        for (unsigned i = 0; !set_has(&seen, user) && i < operand_count(user); i++) {
            if (operand(user, i) != pointer) continue;
            bool is_passed = callee_of(user) && set_has(&family->functions, callee_of(user));
            bool is_plain = is_plain_access(user) && !LLVMGetVolatile(user) && i == address_index(user) &&
                            accessed_type(user) != i1;
            if (is_passed || is_plain)
                PUSH(family->uses, (Use){user, i});
            else if (opcode_of(user) == LLVMGetElementPtr)
                follow(family, user);
            else
                family->escapes = true;
            if (is_passed) add_root(family, LLVMGetParam(callee_of(user), i));
        }
        set_add(&seen, user);
    }
}

static void add_root(Family *family, Value root) {
    EACH(known, family->roots)
        if (*known == root) return;
    Value function = LLVMIsAArgument(root)     ? LLVMGetParamParent(root)
                     : LLVMIsAAllocaInst(root) ? function_of(root)
                                               : NULL;
    if (!function || !set_has(&family->functions, function) ||
        (LLVMIsAArgument(root) && equal(name_of(function), ENTRY)))
        return (void)(family->escapes = true);
    PUSH(family->roots, root);
    follow(family, root);
    ValueList arguments = LLVMIsAArgument(root) ? arguments_for(root) : NO_VALUES;
    EACH(argument, arguments) add_root(family, sum_of_address(*argument).base);
}

/* The size of the narrowest access, if all offsets and accesses are made of whole units of that size; else 0. */
static unsigned common_unit(const Family *family) {
    unsigned narrowest = WIDEST_UNIT, unit = WIDEST_UNIT;
    EACH(use, family->uses) {
        AddressSum sum = sum_of_address(operand(use->user, use->index));
        uint64_t size = is_access(use->user) ? stored_size(accessed_type(use->user)) : WIDEST_UNIT;
        narrowest = (unsigned)MIN(narrowest, size);
        unit = align_at(align_at(unit, (int64_t)size), sum.offset);
        EACH(term, sum.terms) unit = align_at(unit, (int64_t)((uint64_t)term->scale * known_multiple(term->index)));
    }
    return unit == narrowest && !family->escapes ? unit : 0;
}

/* A parameter points into the lane's own copy already. */
Value interleaved_address(Value object, unsigned unit, Value offset) {
    Value own = LLVMIsAArgument(object)
                    ? object
                    : ir_offset(object, ir_mul(ir_call_to(INTRINSIC_LANE, NO_VALUES), ir_i64(unit)));
    return ir_offset(own, ir_mul(offset, ir_call_to(INTRINSIC_LANE_COUNT, NO_VALUES)));
}

/* Each `unit` bytes of an object lie in a `slot` of the same size, or of a word. A unit of 0 leaves it in one piece. */
typedef struct {
    unsigned unit, slot;
} Layout;

/* No processor scatters less than a word. */
static Layout layout_of(const Family *family, const InstructionSet *isa) {
    unsigned unit = common_unit(family);
    bool is_indexed = false, is_small = true;
    EACH(use, family->uses)
        is_indexed |= LLVMIsAStoreInst(use->user) && sum_of_address(address_of(use->user)).terms.count;
    EACH(root, family->roots) is_small &= !LLVMIsAAllocaInst(*root) || object_size(*root) <= LARGEST_WIDENED;
    return (Layout){unit, unit && is_indexed && is_small && isa->has_mask_registers ? MAX(unit, 4) : unit};
}

static void interleave_use(Use use, Layout layout) {
    Value access = use.user;
    AddressSum sum = sum_of_address(operand(access, use.index));
    int64_t growth = layout.slot / layout.unit;
    insert_before(access);
    Value offset = ir_i64(sum.offset * growth);
    EACH(term, sum.terms)
        offset = ir_add(ir_mul(ir_resize_signed(term->index, i64), ir_i64(term->scale * growth)), offset);
    if (!is_access(access) || (growth == 1 && stored_size(accessed_type(access)) == layout.unit)) {
        LLVMSetOperand(access, use.index, interleaved_address(sum.base, layout.slot, offset));
        if (is_access(access)) LLVMSetAlignment(access, layout.slot);
        return;
    }
    Type type = accessed_type(access), whole = integer_type(bits_of(type));
    Type part = integer_type(8 * layout.unit), slot = integer_type(8 * layout.slot);
    bool loads = LLVMIsALoadInst(access);
    Value bits = loads ? LLVMConstNull(whole) : ir_to_bits(operand(access, 0));
    for (unsigned at = 0; at < stored_size(type); at += layout.unit) {
        Value own = interleaved_address(sum.base, layout.slot, ir_add(offset, ir_i64(at * growth)));
        if (loads)
            bits = ir_or(ir_shl(ir_resize(ir_resize(ir_load(slot, own, 0), part), whole), 8 * at), bits);
        else
            ir_store(ir_resize(ir_resize(ir_lshr(bits, 8 * at), part), slot), own, 0);
    }
    replace(access, loads ? ir_from_bits(bits, type) : NULL);
}

/* The vectoriser makes the new alloca large enough for all the copies. */
static void replicate_object(Value object, Layout layout) {
    unsigned align = LLVMGetAlignment(object), unit = layout.unit;
    EXPECT(align);
    uint64_t size = round_up(object_size(object), MAX(align, unit)) * (unit ? layout.slot / unit : 1);
    insert_before(object);
    Value copies = ir_variable(LLVMArrayType2(i8, size));
    LLVMSetAlignment(copies, MAX(align, VECTOR_ALIGN));
    if (unit) set_flag(copies, INTERLEAVED);
    replace(object,
            unit ? copies : ir_offset(copies, ir_mul(ir_call_to(INTRINSIC_LANE, NO_VALUES), ir_i64((int64_t)size))));
}

void replicate_objects(Kernel *nam) {
    ValueList functions = gang_functions(nam), objects = {0};
    Map members = {0}, layouts = {0};
    EACH(function, functions) {
        set_add(&members, *function);
        EACH_IN_FUNCTION(object, *function)
            if (LLVMIsAAllocaInst(object)) PUSH(objects, object);
    }
    EACH(object, objects) {
        if (set_has(&layouts, *object)) continue;
        Family family = {.functions = members};
        add_root(&family, *object);
        Layout *layout = NEW(Layout);
        *layout = layout_of(&family, executor_of(nam)->isa);
        EACH(root, family.roots) map_at(&layouts, *root)->pointer = layout;
        for (size_t i = 0; layout->unit && i < family.uses.count; i++) interleave_use(family.uses.at[i], *layout);
    }
    EACH(object, objects) replicate_object(*object, *(Layout *)map_get(&layouts, *object).pointer);
    run_llvm(nam->module, "function(instsimplify,early-cse,adce)");
}
