/* Reassociation of addresses, for loop-invariant code motion. A GPU takes five instructions for a 64-bit product. So an
 * address with one becomes a loop-invariant part, which is hoisted, and a rest that the loop's accesses share.
 *
 *     a[(row + k) * width + x]    =>    (a + row * width + x)[k * width]
 *
 * LLVM's separate-const-offset-from-gep takes out only constants, and does not distribute a product. */
#include "analysis/address.h"
#include "gpu/tune/inner_loops.h"
#include "ir/build.h"
#include "ir/llvm_passes.h"

enum { MAX_DEPTH = 6, MOST_ADDRESSES = 16 }; /* each takes two registers */

typedef struct {
    const Loop *loop;
    Value invariant, varying; /* in bytes */
    bool gains;
} Split;

static void add_term(Split *split, Value term, Value factor, int depth) {
    LLVMOpcode opcode = depth < MAX_DEPTH && type_of(term) == i64 ? opcode_of(term) : 0;
    bool has_invariant_operand = opcode && operand_count(term) == 2 && !varies_in(split->loop, operand(term, 1));
    if (!varies_in(split->loop, term)) {
        split->invariant = ir_add(ir_mul(ir_resize_signed(term, i64), factor), split->invariant);
        split->gains |= !LLVMIsAConstant(factor);
    } else if (opcode == LLVMAdd || (opcode == LLVMOr && LLVMGetIsDisjoint(term))) {
        for (unsigned i = 0; i < 2; i++) add_term(split, operand(term, i), factor, depth + 1);
    } else if (opcode == LLVMMul && (has_invariant_operand || !varies_in(split->loop, operand(term, 0)))) {
        add_term(split, operand(term, !has_invariant_operand), ir_mul(operand(term, has_invariant_operand), factor),
                 depth + 1);
    } else {
        split->varying = ir_add(ir_mul(ir_resize_signed(term, i64), factor), split->varying);
    }
}

/* Returns whether it has changed the access. If not, the new instructions are dead. */
static bool split_address(const Loop *loop, Value access) {
    AddressSum sum = sum_of_address(address_of(access));
    if (varies_in(loop, sum.base) || !LLVMIsALoadInst(sum.base)) return false;
    insert_before(access);
    Split split = {loop, ir_i64(0), ir_i64(0), false};
    EACH(term, sum.terms) add_term(&split, term->index, ir_i64(term->scale), 0);
    Value address = ir_offset(ir_offset(ir_offset(sum.base, split.invariant), split.varying), ir_i64(sum.offset));
    if (split.gains) LLVMSetOperand(access, address_index(access), address);
    return split.gains;
}

static bool is_wide_product(Value value) { return opcode_of(value) == LLVMMul && type_of(value) == i64; }

void split_addresses(Kernel *nam) {
    LoopList loops = find_inner_loops(nam->module);
    bool is_changed = false;
    EACH(loop, loops) {
        if (!any_in_loop(*loop, is_wide_product)) continue;
        is_changed = true;
        unsigned count = 0;
        ValueList body = loop_instructions(*loop);
        EACH(access, body)
            if (is_access(*access) && count < MOST_ADDRESSES) count += split_address(*loop, *access);
    }
    if (is_changed) run_llvm(nam->module, "function(adce,instsimplify,early-cse,loop-mssa(licm))");
}
