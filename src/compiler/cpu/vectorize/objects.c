/* Gives each lane its own copy of each local object. If the object's address does not escape, the copies are
 * interleaved, so that an index which the lanes share makes one vector access. Otherwise they lie one after another.
 *
 *     float a[8]; ... a[k]    =>    float a[8][lanes]; ... a[k][lane]        or    float a[lanes][8]; ... a[lane][k] */
#include "analysis/address.h"
#include "cpu/vectorize/shapes.h"
#include "ir/build.h"
#include "ir/llvm_passes.h"

enum { VECTOR_ALIGN = 64, WIDEST_UNIT = 8 };

/* False if the pointer has some other use. */
static bool find_accesses(Value pointer, ValueList *accesses) {
    EACH_USER(user, pointer) {
        bool is_plain = is_plain_access(user) && !LLVMGetVolatile(user) &&
                        !(LLVMIsAStoreInst(user) && operand(user, 0) == pointer) && accessed_type(user) != i1;
        if (is_plain)
            PUSH(*accesses, user);
        else if (opcode_of(user) != LLVMGetElementPtr || !find_accesses(user, accesses))
            return false;
    }
    return true;
}

/* The size of the narrowest access, if all are made of whole units of that size; else 0. */
static unsigned common_unit(ValueList accesses) {
    unsigned narrowest = WIDEST_UNIT, unit = WIDEST_UNIT;
    EACH(access, accesses) {
        AddressSum sum = sum_of_address(address_of(*access));
        uint64_t size = stored_size(accessed_type(*access));
        narrowest = (unsigned)MIN(narrowest, size);
        unit = align_at(align_at(unit, (int64_t)size), sum.offset);
        EACH(term, sum.terms) unit = align_at(unit, (int64_t)((uint64_t)term->scale * known_multiple(term->index)));
    }
    return unit == narrowest ? unit : 0;
}

Value interleaved_address(Value object, unsigned unit, Value offset) {
    Value own = ir_offset(object, ir_mul(ir_call_to(INTRINSIC_LANE, NO_VALUES), ir_i64(unit)));
    return ir_offset(own, ir_mul(offset, ir_call_to(INTRINSIC_LANE_COUNT, NO_VALUES)));
}

static void interleave_access(Value access, Value copies, unsigned unit) {
    AddressSum sum = sum_of_address(address_of(access));
    insert_before(access);
    Value offset = ir_i64(sum.offset);
    EACH(term, sum.terms) offset = ir_add(ir_mul(ir_resize_signed(term->index, i64), ir_i64(term->scale)), offset);

    Type type = accessed_type(access), part = integer_type(8 * unit), whole = integer_type(bits_of(type));
    if (stored_size(type) == unit) {
        LLVMSetOperand(access, address_index(access), interleaved_address(copies, unit, offset));
        LLVMSetAlignment(access, unit);
        return;
    }
    bool loads = LLVMIsALoadInst(access);
    Value bits = loads ? LLVMConstNull(whole) : ir_to_bits(operand(access, 0));
    for (unsigned at = 0; at < stored_size(type); at += unit) {
        Value own = interleaved_address(copies, unit, ir_add(offset, ir_i64(at)));
        if (loads)
            bits = ir_or(ir_shl(ir_resize(ir_load(part, own, unit), whole), 8 * at), bits);
        else
            ir_store(ir_resize(ir_lshr(bits, 8 * at), part), own, unit);
    }
    replace(access, loads ? ir_from_bits(bits, type) : NULL);
}

static void replicate_object(Value object) {
    ValueList accesses = {0};
    unsigned unit = find_accesses(object, &accesses) ? common_unit(accesses) : 0, align = LLVMGetAlignment(object);
    EXPECT(align);
    uint64_t size = round_up(size_of(LLVMGetAllocatedType(object)) * constant_operand(object, 0), MAX(align, unit));
    insert_before(object);
    Value copies = ir_variable(LLVMArrayType2(i8, size));
    LLVMSetAlignment(copies, MAX(align, VECTOR_ALIGN));
    Value own_start = ir_offset(copies, ir_mul(ir_call_to(INTRINSIC_LANE, NO_VALUES), ir_i64((int64_t)size)));
    if (unit) {
        set_flag(copies, INTERLEAVED);
        EACH(access, accesses) interleave_access(*access, copies, unit);
    }
    replace(object, own_start);
}

void replicate_objects(Kernel *nam) {
    ValueList objects = {0};
    EACH_IN_FUNCTION(object, entry_of(nam))
        if (LLVMIsAAllocaInst(object)) PUSH(objects, object);
    EACH(object, objects) replicate_object(*object);
    run_llvm(nam->module, "function(instsimplify,early-cse,adce)");
}
