/* Argument promotion. The words that the nam reads at fixed places in the argument buffer travel as push constants too,
 * as far as they fit. The runtime may then fix those that are integers; see nam_fixed_values.
 *
 *     n = load(arguments + 16)   =>   n = nam.pushed_word(2) */
#include "gpu/variant.h"

#include "abi/launch.h"
#include "analysis/address.h"
#include "ir/build.h"

enum { WORD = 4, NOT_PUSHED = -1 };

/* The offset that a load reads in the argument buffer, or -1. */
static int64_t argument_offset(const Kernel *nam, Value load) {
    if (!LLVMIsALoadInst(load) || is_atomic_access(load) || is_vector(type_of(load))) return -1;
    AddressSum from = sum_of_address(address_of(load));
    int64_t size = (int64_t)size_of(type_of(load));
    bool is_fixed = is_call_to(from.base, INTRINSIC_ARGUMENTS) && !from.terms.count && from.offset >= 0;
    return is_fixed && from.offset % size == 0 && from.offset + size <= nam->signature->argument_bytes ? from.offset
                                                                                                       : -1;
}

/* The index of the first of `count` words, which are added if need be. Pairs come first, so they stay aligned. */
static int find_words(Variant *code, uint32_t offset, unsigned count) {
    EACH(pushed, code->pushed)
        if (*pushed == offset) return (int)(pushed - code->pushed.at);
    if (code->pushed.count + count > NAM_PUSHED_WORDS) return NOT_PUSHED;
    for (unsigned i = 0; i < count; i++) PUSH(code->pushed, offset + i * WORD);
    return (int)(code->pushed.count - count);
}

static void push_load(Variant *code, Value load, uint32_t offset) {
    Type type = type_of(load);
    unsigned count = size_of(type) > WORD ? 2 : 1;
    int index = find_words(code, offset / WORD * WORD, count);
    if (index == NOT_PUSHED) return;
    if (is_integer(type) && !slot_at_offset(&code->nam, offset))
        code->fixable |= ((1u << count) - 1) << (NAM_PUSH_WORDS + index);
    insert_at_start(function_of(load));
    Value bits = ir_call_to(count == 2 ? INTRINSIC_PUSHED_PAIR : INTRINSIC_PUSHED_WORD, VALUES(ir_i32(index)));
    if (offset % WORD) bits = ir_lshr(bits, 8 * (offset % WORD));
    replace(load, ir_from_bits(ir_resize(bits, integer_type(bits_of(type))), type));
}

void push_arguments(Kernel *nam) {
    Variant *code = variant_of(nam);
    if (nam->target == &cell_function_target) return; /* a fused program has the arguments of several nams */
    for (int takes_pairs = 1; takes_pairs >= 0; takes_pairs--) {
        EACH_IN_MODULE(load, nam->module) {
            int64_t offset = argument_offset(nam, load);
            if (offset >= 0 && (size_of(type_of(load)) > WORD) == takes_pairs) push_load(code, load, (uint32_t)offset);
        }
    }
    ValueList sizes = calls_to(nam->module, INTRINSIC_DOMAIN_SIZE);
    EACH(call, sizes) code->fixable |= 1u << (NAM_PUSH_SIZE_X + constant_operand(*call, 0));
}
