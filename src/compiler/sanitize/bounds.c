/* Bounds propagation, as in SoftBound. A pointer's bounds are built on demand, right after the pointer itself:
 *
 *     %q = getelementptr i32, ptr %p, i64 %i    =>    %q.offset = %p.offset + 4 * %i; %q.extent = %p.extent
 *
 * Bounds follow arithmetic, phis and selects, enter a function as extra parameters, and leave it in variables of the
 * cell. A pointer that was read from a vector must point into some vector. Any other has unknown bounds. */
#include "sanitize/sanitize.h"

#include "analysis/address.h"
#include "analysis/calls.h"
#include "ir/source.h"
#include "transform/fault_sites.h"

#include <llvm-c/DebugInfo.h>
#include <nam/error.h>

/* AArch64 passes any struct of two words as an array of integers. */
bool carries_pointer(Type type, unsigned member) {
    if (!member_count(type)) return member == 0 && is_pointer(type);
    if (is_vector(type) || member_count(type) > MOST_MEMBERS || member >= member_count(type)) return false;
    Type part = member_type(type, member);
    return is_pointer(part) || (part == i64 && LLVMGetTypeKind(type) == LLVMArrayTypeKind);
}

static Bounds whole(Value extent) { return (Bounds){ir_i64(0), extent}; }
static Bounds unknown_bounds(void) { return whole(ir_i64((int64_t)NAM_IS_UNKNOWN)); }

/* Frozen, since a program may copy a pointer that it never set, and the checks branch on it. */
Value pointer_in(Value value, unsigned member) {
    if (member_count(type_of(value))) value = LLVMBuildExtractValue(builder(), value, member, "");
    if (LLVMIsUndef(value)) return LLVMConstNull(pointer_type);
    if (!LLVMIsAConstant(value)) value = ir_freeze(value);
    return is_pointer(type_of(value)) ? value : ir_from_bits(value, pointer_type);
}

/* The extent of a pointer whose object is unknown. In a collective nam, a cell outside the space has its element in
 * scratch memory, so an argument need not point into a vector. */
static Value extent_if_untracked(const Sanitizer *s, Value pointer) {
    RegionSet from = regions_of(s->origins, pointer);
    RegionSet in_vectors = s->nam->flags & NAM_IS_COLLECTIVE ? FROM_ANY_VECTOR : FROM_VECTORS;
    return ir_i64((int64_t)((from & FROM_ANY_VECTOR) && !(from & ~in_vectors) ? NAM_IS_STORED : NAM_IS_UNKNOWN));
}

static Bounds unknown_unless_null(const Sanitizer *s, Value value, unsigned member) {
    insert_after(value);
    return whole(ir_select(ir_is_zero(pointer_in(value, member)), ir_i64(0), extent_if_untracked(s, value)));
}

static Bounds *entry_for(Sanitizer *s, Value value, unsigned member) {
    MapValue *entry = map_at(&s->known, value);
    if (!entry->pointer) entry->pointer = NEW_ARRAY(Bounds, MOST_MEMBERS);
    return (Bounds *)entry->pointer + member;
}

static Bounds bounds_of_constant(Sanitizer *s, Value value, unsigned member) {
    if (member_count(type_of(value))) value = LLVMGetAggregateElement(value, member);
    if (LLVMIsUndef(value)) return whole(ir_i64(0));
    AddressSum place = sum_of_address(value);
    Value extent = LLVMIsNull(place.base) ? ir_i64(0) : map_get(&s->extents, place.base).pointer;
    return extent && !place.terms.count ? (Bounds){ir_i64(place.offset), extent} : unknown_bounds();
}

static Bounds bounds_of_step(Sanitizer *s, Value step) {
    Bounds base = bounds_of(s, operand(step, 0));
    if (base.extent == unknown_bounds().extent) return base;
    AddressSum sum = sum_of_operands(step);
    insert_after(step);
    if (sum.offset) base.offset = ir_add(base.offset, ir_i64(sum.offset));
    EACH(term, sum.terms)
        base.offset = ir_add(base.offset, ir_mul(ir_resize_signed(term->index, i64), ir_i64(term->scale)));
    return base;
}

static Bounds bounds_of_select(Sanitizer *s, Value choice, unsigned member) {
    Bounds yes = bounds_in(s, operand(choice, 1), member), no = bounds_in(s, operand(choice, 2), member);
    insert_after(choice);
    Value test = operand(choice, 0);
    return (Bounds){ir_select(test, yes.offset, no.offset), ir_select(test, yes.extent, no.extent)};
}

static Bounds bounds_of_phi(Sanitizer *s, Value phi) {
    PUSH(s->incomplete_phis, phi);
    insert_before(phi);
    return (Bounds){ir_phi(i64), ir_phi(i64)};
}

static Bounds bounds_of_load(Sanitizer *s, Value load, unsigned member) {
    if (!may_be_shadowed(s, address_of(load))) return unknown_unless_null(s, load, member);
    Bounds found = load_from_shadow(s, load, member);
    Value is_unknown = ir_compare(LLVMIntEQ, found.extent, unknown_bounds().extent);
    Value extent = ir_select(is_unknown, extent_if_untracked(s, load), found.extent);
    return (Bounds){ir_select(ir_is_zero(extent), ir_i64(0), found.offset), extent};
}

/* The runtime puts each slot's nam_slot_bounds at the end of the argument buffer. */
static Bounds bounds_of_slot(const Sanitizer *s, Value marker) {
    const Signature *of = s->nam->signature;
    size_t slot = constant_operand(marker, 1);
    const PointerSlot *given_as = &of->slots.at[slot];
    if (is_one_element(given_as)) return whole(ir_i64((int64_t)(s->slot_extents[slot] | given_as->element_size)));
    insert_after(marker);
    int64_t offset = (int64_t)(of->argument_bytes - (of->slots.count - slot) * sizeof(nam_slot_bounds));
    Value given = ir_offset_by(LLVMGetNamedGlobal(s->nam->module, ARGUMENT_BUFFER), offset);
    Value size = ir_load(i64, ir_offset_by(given, offsetof(nam_slot_bounds, size)), 0);
    Value extent = ir_or(ir_and(size, ir_i64(NAM_SIZE_MASK)), ir_i64((int64_t)s->slot_extents[slot]));
    bool has_offset = given_as->extent == NAM_EXTENT_VECTOR || given_as->is_rows;
    return (Bounds){has_offset ? ir_load(i64, given, 0) : ir_i64(0), extent};
}

/* The addresses of the variables in which a function returns the bounds of its result. */
static Bounds result_variables(const Sanitizer *s, unsigned member) {
    return (Bounds){cell_variable(s->nam->module, format("nam.result_offset.%u", member), i64),
                    cell_variable(s->nam->module, format("nam.result_extent.%u", member), i64)};
}

static Bounds bounds_of_call(Sanitizer *s, Value call, unsigned member) {
    if (is_call_to(call, INTRINSIC_SLOT_POINTER) || is_call_to(call, INTRINSIC_CELL)) return bounds_of_slot(s, call);
    if (is_call_to(call, INTRINSIC_SPACE)) return whole(ir_i64((int64_t)s->space_extent));
    if (is_call_to(call, LIBCALL_ALLOCATE)) return whole(map_get(&s->extents, call).pointer);
    if (!defined_callee(call)) return unknown_bounds();
    Bounds result = result_variables(s, member);
    insert_after(call);
    return (Bounds){ir_load(i64, result.offset, 0), ir_load(i64, result.extent, 0)};
}

static Bounds build_bounds(Sanitizer *s, Value value, unsigned member) {
    if (LLVMIsAConstant(value)) return bounds_of_constant(s, value, member);
    switch (opcode_of(value)) {
    case LLVMAlloca: return whole(map_get(&s->extents, value).pointer);
    case LLVMGetElementPtr: return bounds_of_step(s, value);
    case LLVMSelect: return bounds_of_select(s, value, member);
    case LLVMPHI: return bounds_of_phi(s, value);
    case LLVMLoad: return bounds_of_load(s, value, member);
    case LLVMCall: return bounds_of_call(s, value, member);
    case LLVMFreeze: return bounds_in(s, operand(value, 0), member);
    case LLVMExtractValue: return bounds_in(s, operand(value, 0), LLVMGetIndices(value)[0]);
    case LLVMInsertValue:
        return LLVMGetIndices(value)[0] == member ? bounds_of(s, operand(value, 1))
                                                  : bounds_in(s, operand(value, 0), member);
    case LLVMIntToPtr: return unknown_unless_null(s, value, member);
    default: return unknown_bounds();
    }
}

Bounds bounds_in(Sanitizer *s, Value value, unsigned member) {
    if (!carries_pointer(type_of(value), member)) return unknown_bounds();
    Bounds *found = entry_for(s, value, member);
    if (found->extent) return *found;
    *found = unknown_bounds(); /* In unreachable code a value may depend on itself. */
    return *found = build_bounds(s, value, member);
}

Value site_of(Sanitizer *s, Value instruction) {
    Value given = map_get(&s->site_parameters, function_of(instruction)).pointer;
    if (given && !location_of(instruction).file) return given;
    const void *place = LLVMInstructionGetDebugLoc(instruction);
    MapValue *site = map_at(&s->sites, place ? place : s);
    if (!site->pointer) site->pointer = add_fault_site(s->nam, instruction, NAM_ERROR_OUT_OF_BOUNDS, "");
    return site->pointer;
}

/* Until propagate_bounds, the extra arguments are poison. */
static void add_bounds_arguments(Value call, Value function) {
    ValueList arguments = arguments_of(call);
    while (arguments.count < LLVMCountParams(function))
        PUSH(arguments, LLVMGetPoison(type_of(LLVMGetParam(function, (unsigned)arguments.count))));
    insert_before(call);
    replace(call, ir_call(function, arguments));
}

/* Adds the bounds of each pointer among the parameters, in order, and then a fault site if it is in the device library.
 */
void add_bounds_parameters(Sanitizer *s, Value function) {
    unsigned count = LLVMCountParams(function), next = count, convention = LLVMGetFunctionCallConv(function);
    TypeList types = {0};
    for (unsigned i = 0; i < count; i++) PUSH(types, type_of(LLVMGetParam(function, i)));
    for (unsigned i = 0; i < count; i++) {
        remove_attribute(function, i + 1, "dereferenceable");
        EACH_POINTER_MEMBER(member, types.at[i])
            for (int word = 0; word < 2; word++) PUSH(types, i64);
    }
    if (types.count == count) return;
    if (is_library(function)) PUSH(types, i32);
    function = retype_function(function, LLVMFunctionType(return_type(function), types.at, (unsigned)types.count, 0));
    LLVMSetFunctionCallConv(function, convention);

    for (unsigned i = 0; i < count; i++) {
        EACH_POINTER_MEMBER(member, types.at[i]) {
            *entry_for(s, LLVMGetParam(function, i), member) =
                (Bounds){LLVMGetParam(function, next), LLVMGetParam(function, next + 1)};
            next += 2;
        }
    }
    if (is_library(function)) map_at(&s->site_parameters, function)->pointer = LLVMGetLastParam(function);
    ValueList calls = direct_calls(function);
    EACH(call, calls) add_bounds_arguments(*call, function);
}

static void pass_to_callee(Sanitizer *s, Value call) {
    unsigned next = LLVMGetNumArgOperands(call);
    if (set_has(&s->site_parameters, callee_of(call))) LLVMSetOperand(call, --next, site_of(s, call));
    for (unsigned i = next; i--;) {
        for (unsigned member = MOST_MEMBERS; member--;) {
            if (!carries_pointer(type_of(operand(call, i)), member)) continue;
            Bounds passed = bounds_in(s, operand(call, i), member);
            LLVMSetOperand(call, --next, passed.extent);
            LLVMSetOperand(call, --next, passed.offset);
        }
    }
}

static void pass_to_caller(Sanitizer *s, Value exit) {
    EACH_POINTER_MEMBER(member, type_of(operand(exit, 0))) {
        Bounds returned = bounds_in(s, operand(exit, 0), member), result = result_variables(s, member);
        insert_before(exit);
        ir_store(returned.offset, result.offset, 0);
        ir_store(returned.extent, result.extent, 0);
    }
}

void propagate_bounds(Sanitizer *s, Value instruction) {
    Value written = written_address(instruction);
    if (defined_callee(instruction))
        pass_to_callee(s, instruction);
    else if (LLVMIsAReturnInst(instruction) && operand_count(instruction))
        pass_to_caller(s, instruction);
    else if (written && may_be_shadowed(s, written))
        update_shadow(s, instruction);
}

static void complete_phi(Sanitizer *s, Value phi, unsigned member) {
    Bounds merged = bounds_in(s, phi, member);
    if (LLVMCountIncoming(merged.extent)) return;
    for (unsigned i = 0; i < LLVMCountIncoming(phi); i++) {
        Bounds incoming = bounds_in(s, LLVMGetIncomingValue(phi, i), member);
        add_incoming(merged.offset, incoming.offset, LLVMGetIncomingBlock(phi, i));
        add_incoming(merged.extent, incoming.extent, LLVMGetIncomingBlock(phi, i));
    }
}

void complete_phis(Sanitizer *s) {
    while (s->incomplete_phis.count) {
        Value phi = POP(s->incomplete_phis);
        EACH_POINTER_MEMBER(member, type_of(phi)) complete_phi(s, phi, member);
    }
}
