/* The passes of a nam's form for matrix units. <nam/matrix.h> has written each fragment as parts, which SPIR-V can hold
 * only as values. The first pass helps the optimiser to make them values, and the last sees whether it has. */
#include "gpu/variant.h"

#include "analysis/address.h"
#include "analysis/fragments.h"
#include "analysis/loops.h"
#include "analysis/points_to.h"
#include "ir/build.h"
#include "ir/llvm_passes.h"

enum { PART_ALIGN = 16 };

static void unroll_counting_loops(const LoopForest *forest, Value index, Map *seen) {
    if (!LLVMIsAInstruction(index) || is_access(index) || !set_add(seen, index)) return;
    const Loop *loop = loop_at(forest, block_of(index));
    if (loop && loop->latches.count == 1 && is_header_phi(loop, index) && set_add(seen, loop) &&
        !has_loop_hint(latch_of(loop), "llvm.loop.unroll."))
        add_loop_hint(latch_of(loop), "llvm.loop.unroll.full");
    for (unsigned i = 0; i < operand_count(index); i++) unroll_counting_loops(forest, operand(index, i), seen);
}

/* The local objects that hold parts. */
static Map find_holders(Value function) {
    Map holders = {0};
    EACH_IN_FUNCTION(access, function) {
        if (!is_access(access)) continue;
        bool moves_part = LLVMIsAStoreInst(access) && is_part_operation(operand(access, 0)) &&
                          !is_call_to(operand(access, 0), INTRINSIC_PART_GET);
        EACH_USER(user, access) moves_part |= is_call_to(user, INTRINSIC_PART_PRODUCT);
        ValueList roots = moves_part ? derivation_of(address_of(access)).roots : NO_VALUES;
        EACH(root, roots) set_add(&holders, *root);
    }
    return holders;
}

/* Has LLVM fully unroll the loops that index arrays of fragments, and aligns tile memory for loads of whole parts.
 *
 *     for (i = 0; i < 4; i++) multiply_add(&c[i], ...)   =>   [[unroll]] for (i = 0; i < 4; i++) ... */
void unroll_fragment_loops(Kernel *nam) {
    EACH_GLOBAL(global, nam->module)
        if (is_tile(global)) LLVMSetAlignment(global, MAX(LLVMGetAlignment(global), PART_ALIGN));
    LoopForest forest = find_loops(entry_of(nam));
    if (has_dispatchers(&forest)) return;
    Map holders = find_holders(entry_of(nam)), seen = {0};
    EACH_IN_FUNCTION(step, entry_of(nam)) {
        if (opcode_of(step) != LLVMGetElementPtr) continue;
        ValueList roots = derivation_of(step).roots;
        if (roots.count && LLVMIsAAllocaInst(*roots.at) && set_has(&holders, *roots.at))
            unroll_counting_loops(&forest, step, &seen);
    }
}

/* Removes the element-by-element form of each access whose address is sure to be aligned. LLVM follows only short
 * chains of arithmetic. */
void prove_part_alignments(Kernel *nam) {
    AlignmentRules rules = {nam, 1, .unknown_align = 1};
    Map alignments = find_alignments(&rules, entry_of(nam));
    ValueList questions = calls_to(nam->module, INTRINSIC_PART_ALIGNED);
    EACH(call, questions) {
        bool is_known = function_of(*call) == entry_of(nam);
        replace(*call, ir_i32(is_known && proven_alignment(&rules, &alignments, operand(*call, 0)) >= PART_ALIGN));
    }
    run_llvm(nam->module, "function(instsimplify,simplifycfg,adce,early-cse)");
}

/* Drivers are known to take parts in phis, which is how GLSL spells every choice. */
static void branch_for(Value select) {
    Block join = split_unless(operand(select, 0), select), otherwise = current_block();
    Block before = LLVMGetPreviousBasicBlock(otherwise);
    ir_jump(join);
    insert_before(select);
    Value phi = ir_phi(i32);
    add_incoming(phi, operand(select, 1), before);
    add_incoming(phi, operand(select, 2), otherwise);
    replace(select, phi);
}

/* Abandons the form if a fragment has stayed in memory, or is moved to or from a cell's own memory. */
void settle_parts(Kernel *nam) {
    Map kinds = {0};
    nam->is_abandoned = !find_parts(nam->module, &kinds);
    PointsTo *origins = find_origins(nam);
    ValueList selects = {0};
    EACH_IN_MODULE(instruction, nam->module) {
        if (is_part_access(instruction))
            nam->is_abandoned |= (regions_of(origins, address_of(instruction)) & (FROM_PRIVATE | FROM_STACK)) != 0;
        if (LLVMIsASelectInst(instruction) && map_get(&kinds, instruction).number) PUSH(selects, instruction);
    }
    EACH(select, selects) branch_for(*select);
}

void warn_of_plain_fragments(const Kernel *nam) {
    print_diagnostic(nam->signature->at, "warning", 0, "the fragments of `%s` cannot run on matrix units",
                     nam->signature->name);
    report_help("index arrays of fragments only in loops with constant bounds, and load and store fragments only in "
                "vectors and tile memory");
}
