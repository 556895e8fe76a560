/* Bounds are built on demand, right after the value that they belong to. */
#include "sanitize/bounds.h"

#include "abi/checked.h"
#include "analysis/address.h"
#include "analysis/calls.h"
#include "ir/build.h"
#include "ir/source.h"
#include "sanitize/sanitize.h"
#include "transform/fault_sites.h"

#include <llvm-c/DebugInfo.h>
#include <nam/error.h>

/* The hosts' ABIs pass a struct in at most two registers. A scalar is its own member 0. */
enum { MOST_MEMBERS = 2 };

#define EACH_CARRIER(member, type)                             \
    for (unsigned member = 0; member < MOST_MEMBERS; member++) \
        if (carries_pointer(type, member))

/* AArch64 passes any struct of two words as an array of integers. */
static bool carries_pointer(Type type, unsigned member) {
    if (!member_count(type)) return member == 0 && is_pointer(type);
    if (is_vector(type) || member_count(type) > MOST_MEMBERS || member >= member_count(type)) return false;
    Type part = member_type(type, member);
    return is_pointer(part) || (part == i64 && LLVMGetTypeKind(type) == LLVMArrayTypeKind);
}

static Bounds whole(Value extent) { return (Bounds){ir_i64(0), extent}; }
static Bounds unknown_bounds(void) { return whole(ir_i64((int64_t)NAM_IS_UNKNOWN)); }

/* Frozen, since a program may copy a pointer that it never set, and the checks branch on it. */
static Value pointer_in(Value value, unsigned member) {
    if (member_count(type_of(value))) value = LLVMBuildExtractValue(builder(), value, member, "");
    if (LLVMIsUndef(value)) return LLVMConstNull(pointer_type);
    if (!LLVMIsAConstant(value)) value = ir_freeze(value);
    return is_pointer(type_of(value)) ? value : ir_from_bits(value, pointer_type);
}

/* The extent of a pointer whose object is lost. A trailing cell's element is the one argument that is in no vector. */
static Value extent_of_stranger(const Tracker *t, Value pointer) {
    RegionSet from = regions_of(t->origins, pointer);
    RegionSet in_vectors = t->nam->flags & NAM_IS_COLLECTIVE ? FROM_ANY_VECTOR : FROM_VECTORS;
    return ir_i64((int64_t)((from & FROM_ANY_VECTOR) && !(from & ~in_vectors) ? NAM_IS_STORED : NAM_IS_UNKNOWN));
}

static Bounds unknown_unless_null(const Tracker *t, Value value, unsigned member) {
    insert_after(value);
    return whole(ir_select(ir_is_zero(pointer_in(value, member)), ir_i64(0), extent_of_stranger(t, value)));
}

static Bounds *entry_for(Tracker *t, Value value, unsigned member) {
    MapValue *entry = map_at(&t->known, value);
    if (!entry->pointer) entry->pointer = NEW_ARRAY(Bounds, MOST_MEMBERS);
    return (Bounds *)entry->pointer + member;
}

static Bounds bounds_in(Tracker *t, Value value, unsigned member);

Bounds bounds_of(Tracker *t, Value pointer) { return bounds_in(t, pointer, 0); }

static Bounds bounds_of_constant(Tracker *t, Value value, unsigned member) {
    if (member_count(type_of(value))) value = LLVMGetAggregateElement(value, member);
    if (LLVMIsUndef(value)) return whole(ir_i64(0));
    AddressSum place = sum_of_address(value);
    Value extent = LLVMIsNull(place.base) ? ir_i64(0) : map_get(&t->objects.extents, place.base).pointer;
    return extent && !place.terms.count ? (Bounds){ir_i64(place.offset), extent} : unknown_bounds();
}

static Bounds bounds_of_step(Tracker *t, Value step) {
    Bounds base = bounds_of(t, operand(step, 0));
    if (base.extent == unknown_bounds().extent) return base;
    AddressSum sum = sum_of_operands(step);
    insert_after(step);
    if (sum.offset) base.offset = ir_add(base.offset, ir_i64(sum.offset));
    EACH(term, sum.terms)
        base.offset = ir_add(base.offset, ir_mul(ir_resize_signed(term->index, i64), ir_i64(term->scale)));
    return base;
}

static Bounds bounds_of_select(Tracker *t, Value choice, unsigned member) {
    Bounds yes = bounds_in(t, operand(choice, 1), member), no = bounds_in(t, operand(choice, 2), member);
    insert_after(choice);
    Value test = operand(choice, 0);
    return (Bounds){ir_select(test, yes.offset, no.offset), ir_select(test, yes.extent, no.extent)};
}

static Bounds bounds_of_phi(Tracker *t, Value phi) {
    PUSH(t->open_phis, phi);
    insert_before(phi);
    return (Bounds){ir_phi(i64), ir_phi(i64)};
}

static bool may_be_shadowed(const Tracker *t, Value address) { return regions_of(t->origins, address) & t->shadowed; }

/* Appends the arguments by which the library's functions find a shadow record. */
static void add_place(ValueList *arguments, Value address, Bounds of_address, uint64_t bytes_on) {
    PUSH(*arguments, ir_offset(address, ir_sub(ir_i64(0), of_address.offset)));
    PUSH(*arguments, ir_add(of_address.offset, ir_i64((int64_t)bytes_on)));
    PUSH(*arguments, of_address.extent);
}

static uint64_t offset_in(Type type, unsigned member) { return member_count(type) ? member_offset(type, member) : 0; }

static Bounds bounds_of_load(Tracker *t, Value load, unsigned member) {
    if (!may_be_shadowed(t, address_of(load))) return unknown_unless_null(t, load, member);
    Bounds from = bounds_of(t, address_of(load));
    insert_after(load);
    ValueList arguments = {0};
    add_place(&arguments, address_of(load), from, offset_in(type_of(load), member));
    Value offset = ir_call_to(LIBCALL_RECALL_OFFSET, arguments);
    PUSH(arguments, pointer_in(load, member));
    Value extent = ir_call_to(LIBCALL_RECALL_EXTENT, arguments);
    extent = ir_select(ir_compare(LLVMIntEQ, extent, unknown_bounds().extent), extent_of_stranger(t, load), extent);
    return (Bounds){ir_select(ir_is_zero(extent), ir_i64(0), offset), extent};
}

static Bounds bounds_of_slot(const Tracker *t, Value marker) {
    size_t slot = constant_operand(marker, 1);
    const PointerSlot *given_as = &t->nam->signature->slots.at[slot];
    if (is_one_element(given_as)) return whole(ir_i64((int64_t)(t->objects.of_slots[slot] | given_as->element_size)));
    insert_after(marker);
    Value given = ir_offset_by(LLVMGetNamedGlobal(t->nam->module, ARGUMENT_BUFFER), slot_bounds_offset(t->nam, slot));
    Value size = ir_load(i64, ir_offset_by(given, offsetof(nam_slot_bounds, size)), 0);
    Value extent = ir_or(ir_and(size, ir_i64(NAM_SIZE_MASK)), ir_i64((int64_t)t->objects.of_slots[slot]));
    bool starts_inside = given_as->extent == NAM_EXTENT_VECTOR;
    return (Bounds){starts_inside ? ir_load(i64, given, 0) : ir_i64(0), extent};
}

/* The addresses of the variables in which a function returns them. */
static Bounds result_variables(const Tracker *t, unsigned member) {
    return (Bounds){cell_variable(t->nam->module, format("nam.result_offset.%u", member), i64),
                    cell_variable(t->nam->module, format("nam.result_extent.%u", member), i64)};
}

static Bounds bounds_of_call(Tracker *t, Value call, unsigned member) {
    if (is_call_to(call, INTRINSIC_SLOT_POINTER) || is_call_to(call, INTRINSIC_CELL)) return bounds_of_slot(t, call);
    if (is_call_to(call, INTRINSIC_SPACE)) return whole(ir_i64((int64_t)t->objects.of_space));
    if (!defined_callee(call)) return unknown_bounds();
    Bounds result = result_variables(t, member);
    insert_after(call);
    return (Bounds){ir_load(i64, result.offset, 0), ir_load(i64, result.extent, 0)};
}

static Bounds build_bounds(Tracker *t, Value value, unsigned member) {
    if (LLVMIsAConstant(value)) return bounds_of_constant(t, value, member);
    switch (opcode_of(value)) {
    case LLVMAlloca: return whole(map_get(&t->objects.extents, value).pointer);
    case LLVMGetElementPtr: return bounds_of_step(t, value);
    case LLVMSelect: return bounds_of_select(t, value, member);
    case LLVMPHI: return bounds_of_phi(t, value);
    case LLVMLoad: return bounds_of_load(t, value, member);
    case LLVMCall: return bounds_of_call(t, value, member);
    case LLVMFreeze: return bounds_in(t, operand(value, 0), member);
    case LLVMExtractValue: return bounds_in(t, operand(value, 0), LLVMGetIndices(value)[0]);
    case LLVMInsertValue:
        return LLVMGetIndices(value)[0] == member ? bounds_of(t, operand(value, 1))
                                                  : bounds_in(t, operand(value, 0), member);
    case LLVMIntToPtr: return unknown_unless_null(t, value, member);
    default: return unknown_bounds();
    }
}

static Bounds bounds_in(Tracker *t, Value value, unsigned member) {
    if (!carries_pointer(type_of(value), member)) return unknown_bounds();
    Bounds *found = entry_for(t, value, member);
    if (found->extent) return *found;
    *found = unknown_bounds(); /* In unreachable code a value may depend on itself. */
    return *found = build_bounds(t, value, member);
}

Value site_of(Tracker *t, Value instruction) {
    Value given = map_get(&t->site_parameters, function_of(instruction)).pointer;
    if (given && !location_of(instruction).file) return given;
    const void *place = LLVMInstructionGetDebugLoc(instruction);
    MapValue *site = map_at(&t->sites, place ? place : t);
    if (!site->pointer) site->pointer = add_fault_site(t->nam, instruction, NAM_ERROR_OUT_OF_BOUNDS, "");
    return site->pointer;
}

/* Until pass_bounds_on, the extra arguments are poison. */
static void widen_call(Value call, Value function) {
    ValueList arguments = arguments_of(call);
    while (arguments.count < LLVMCountParams(function))
        PUSH(arguments, LLVMGetPoison(type_of(LLVMGetParam(function, (unsigned)arguments.count))));
    insert_before(call);
    replace(call, ir_call(function, arguments));
}

/* Adds the bounds of each pointer among the parameters, in order, and for a library function then a site. */
static void widen_function(Tracker *t, Value function) {
    unsigned count = LLVMCountParams(function), next = count, convention = LLVMGetFunctionCallConv(function);
    TypeList types = {0};
    for (unsigned i = 0; i < count; i++) PUSH(types, type_of(LLVMGetParam(function, i)));
    for (unsigned i = 0; i < count; i++) {
        remove_attribute(function, i + 1, "dereferenceable");
        EACH_CARRIER(member, types.at[i])
        for (int word = 0; word < 2; word++) PUSH(types, i64);
    }
    if (types.count == count) return;
    if (is_library(function)) PUSH(types, i32);
    function = retype_function(function, LLVMFunctionType(return_type(function), types.at, (unsigned)types.count, 0));
    LLVMSetFunctionCallConv(function, convention);

    for (unsigned i = 0; i < count; i++) {
        EACH_CARRIER(member, types.at[i]) {
            *entry_for(t, LLVMGetParam(function, i), member) =
                (Bounds){LLVMGetParam(function, next), LLVMGetParam(function, next + 1)};
            next += 2;
        }
    }
    if (is_library(function)) map_at(&t->site_parameters, function)->pointer = LLVMGetLastParam(function);
    ValueList calls = direct_calls(function);
    EACH(call, calls) widen_call(*call, function);
}

Tracker start_tracking(Kernel *nam) {
    Tracker t = {.nam = nam};
    ValueList functions = call_graph_of(nam->module).functions;
    EACH(function, functions) widen_function(&t, *function);
    t.objects = describe_objects(nam);
    t.origins = find_origins(nam);
    EACH(object, t.objects.shadowed) t.shadowed |= regions_of(t.origins, *object);
    return t;
}

static void pass_to_callee(Tracker *t, Value call) {
    unsigned next = LLVMGetNumArgOperands(call);
    if (set_has(&t->site_parameters, callee_of(call))) LLVMSetOperand(call, --next, site_of(t, call));
    for (unsigned i = next; i--;) {
        for (unsigned member = MOST_MEMBERS; member--;) {
            if (!carries_pointer(type_of(operand(call, i)), member)) continue;
            Bounds passed = bounds_in(t, operand(call, i), member);
            LLVMSetOperand(call, --next, passed.extent);
            LLVMSetOperand(call, --next, passed.offset);
        }
    }
}

static void pass_to_caller(Tracker *t, Value exit) {
    EACH_CARRIER(member, type_of(operand(exit, 0))) {
        Bounds returned = bounds_in(t, operand(exit, 0), member), result = result_variables(t, member);
        insert_before(exit);
        ir_store(returned.offset, result.offset, 0);
        ir_store(returned.extent, result.extent, 0);
    }
}

/* Whatever else is stored voids the record, lest the same address come back with another object's bounds. */
static void shadow_access(Tracker *t, Value access) {
    Value address = address_of(access);
    Type type = accessed_type(access);
    Bounds to = bounds_of(t, address);
    bool stores_pointers = false;
    EACH_CARRIER(member, LLVMIsAStoreInst(access) ? type : i1) {
        Bounds stored = bounds_in(t, operand(access, 0), member);
        insert_before(access);
        ValueList arguments = {0};
        add_place(&arguments, address, to, offset_in(type, member));
        PUSH(arguments, pointer_in(operand(access, 0), member));
        PUSH(arguments, stored.offset);
        PUSH(arguments, stored.extent);
        ir_call_to(LIBCALL_REMEMBER, arguments);
        stores_pointers = true;
    }
    for (uint64_t word = 0; !stores_pointers && word < stored_size(type); word += sizeof(void *)) {
        insert_before(access);
        ValueList arguments = {0};
        add_place(&arguments, address, to, word);
        ir_call_to(LIBCALL_FORGET_WORD, arguments);
    }
}

static void shadow_range(Tracker *t, Value call) {
    bool copies = is_memory_copy(call) && may_be_shadowed(t, operand(call, 1));
    Bounds to = bounds_of(t, operand(call, 0)), from = copies ? bounds_of(t, operand(call, 1)) : to;
    insert_before(call);
    ValueList arguments = {0};
    add_place(&arguments, operand(call, 0), to, 0);
    if (copies) add_place(&arguments, operand(call, 1), from, 0);
    PUSH(arguments, ir_resize(operand(call, 2), i64));
    ir_call_to(copies ? LIBCALL_COPY_RECORDS : LIBCALL_FORGET, arguments);
}

void pass_bounds_on(Tracker *t, Value instruction) {
    Value written = written_address(instruction);
    if (defined_callee(instruction))
        pass_to_callee(t, instruction);
    else if (LLVMIsAReturnInst(instruction) && operand_count(instruction))
        pass_to_caller(t, instruction);
    else if (written && may_be_shadowed(t, written))
        (is_access(instruction) ? shadow_access : shadow_range)(t, instruction);
}

static void close_phi(Tracker *t, Value phi, unsigned member) {
    Bounds merged = bounds_in(t, phi, member);
    if (LLVMCountIncoming(merged.extent)) return;
    for (unsigned i = 0; i < LLVMCountIncoming(phi); i++) {
        Bounds incoming = bounds_in(t, LLVMGetIncomingValue(phi, i), member);
        add_incoming(merged.offset, incoming.offset, LLVMGetIncomingBlock(phi, i));
        add_incoming(merged.extent, incoming.extent, LLVMGetIncomingBlock(phi, i));
    }
}

void finish_tracking(Tracker *t) {
    while (t->open_phis.count) {
        Value phi = POP(t->open_phis);
        EACH_CARRIER(member, type_of(phi)) close_phi(t, phi, member);
    }
    clear_shadows(&t->objects);
    ValueList markers = calls_to(t->nam->module, INTRINSIC_SLOT_POINTER);
    EACH(marker, markers) replace(*marker, operand(*marker, 0));
}
