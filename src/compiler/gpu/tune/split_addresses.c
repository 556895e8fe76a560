/* A GPU takes five instructions for a product of 64 bits, and `(row + k) * width` with size_t is such a product. Where
 * a loop's address has one, it becomes the sum of a part that the loop does not change, which moves out, and the rest,
 * which neighbouring accesses share. */
#include "gpu/tune/tune.h"

#include "analysis/address.h"
#include "gpu/tune/inner_loops.h"
#include "ir/build.h"
#include "ir/llvm_passes.h"

enum { MAX_DEPTH = 6, MOST_ADDRESSES = 16 }; /* each takes two registers */

typedef struct {
    const InnerLoop *loop;
    Value fixed, varying; /* in bytes */
    bool gains;
} Parts;

static void add_term(Parts *parts, Value term, Value factor, int depth) {
    LLVMOpcode opcode = depth < MAX_DEPTH && type_of(term) == i64 ? opcode_of(term) : 0;
    bool has_fixed_operand = opcode && operand_count(term) == 2 && !is_inside(parts->loop, operand(term, 1));
    if (!is_inside(parts->loop, term)) {
        parts->fixed = ir_add(ir_mul(ir_resize_signed(term, i64), factor), parts->fixed);
        parts->gains |= !LLVMIsAConstant(factor);
    } else if (opcode == LLVMAdd || (opcode == LLVMOr && LLVMGetIsDisjoint(term))) {
        for (unsigned i = 0; i < 2; i++) add_term(parts, operand(term, i), factor, depth + 1);
    } else if (opcode == LLVMMul && (has_fixed_operand || !is_inside(parts->loop, operand(term, 0)))) {
        add_term(parts, operand(term, !has_fixed_operand), ir_mul(operand(term, has_fixed_operand), factor), depth + 1);
    } else {
        parts->varying = ir_add(ir_mul(ir_resize_signed(term, i64), factor), parts->varying);
    }
}

/* What it builds in vain is left to be deleted. */
static bool split_address(const InnerLoop *loop, Value access) {
    AddressSum sum = sum_of_address(address_of(access));
    if (is_inside(loop, sum.base) || !LLVMIsALoadInst(sum.base)) return false;
    insert_before(access);
    Parts parts = {loop, ir_i64(0), ir_i64(0), false};
    EACH(term, sum.terms) add_term(&parts, term->index, ir_i64(term->scale), 0);
    Value address = ir_offset(ir_offset(ir_offset(sum.base, parts.fixed), parts.varying), ir_i64(sum.offset));
    if (parts.gains) LLVMSetOperand(access, address_index(access), address);
    return parts.gains;
}

static bool multiplies(const InnerLoop *loop) {
    EACH(block, loop->blocks)
        EACH_INSTRUCTION(product, *block)
            if (opcode_of(product) == LLVMMul && type_of(product) == i64) return true;
    return false;
}

void split_addresses(Kernel *nam) {
    InnerLoopList loops = find_inner_loops(nam->module);
    bool is_changed = false;
    EACH(loop, loops) {
        if (!multiplies(loop)) continue;
        is_changed = true;
        unsigned count = 0;
        EACH(block, loop->blocks)
            EACH_INSTRUCTION(access, *block)
                if (is_access(access) && count < MOST_ADDRESSES) count += split_address(loop, access);
    }
    if (is_changed) run_llvm(nam->module, "function(adce,instsimplify,early-cse,loop-mssa(licm))");
}
