/* LLVM's C API has no way to clone a block, so this does it an instruction at a time. */
#include "transform/clone_loops.h"

#include "ir/build.h"

#include <llvm-c/DebugInfo.h>

Value recompute(const Loop *loop, Value value, Map *copies) {
    if (!varies_in(loop, value) || set_has(copies, value)) return copy_of(copies, value);
    Value copy = LLVMInstructionClone(value);
    for (unsigned i = 0; i < operand_count(value); i++)
        LLVMSetOperand(copy, i, recompute(loop, operand(value, i), copies));
    LLVMInsertIntoBuilder(builder(), copy);
    return map_at(copies, value)->pointer = copy;
}

/* The C API cannot take an entry out of a phi, so a new one takes its place. */
static Value keep_incoming(Value phi, Block from, bool keeps_only_that) {
    insert_before(phi);
    Value kept = ir_phi(type_of(phi));
    for (unsigned i = 0; i < operand_count(phi); i++)
        if ((LLVMGetIncomingBlock(phi, i) == from) == keeps_only_that)
            add_incoming(kept, operand(phi, i), LLVMGetIncomingBlock(phi, i));
    replace(phi, kept);
    return kept;
}

void move_incoming(Value phi, Block from, Block to) {
    Value value = incoming_from(phi, from);
    add_incoming(keep_incoming(phi, from, false), value, to);
}

void cut_edge(Block from, Block to) {
    Value branch = LLVMGetBasicBlockTerminator(from);
    insert_before(branch);
    ir_jump(LLVMGetSuccessor(branch, LLVMGetSuccessor(branch, 0) == to));
    replace(branch, NULL);
    EACH_PHI(phi, to) keep_incoming(phi, from, false);
}

Block add_preheader(const Loop *loop, Map *starts) {
    Block header = header_of(loop), preheader = block_before(header);
    ValueList entries = {0};
    EACH_USER(user, LLVMBasicBlockAsValue(header))
        if (LLVMIsATerminatorInst(user) && block_of(user) != latch_of(loop)) PUSH(entries, user);
    EACH(entry, entries) redirect(*entry, header, preheader);
    EACH_PHI(phi, header) {
        insert_at_end(preheader);
        Value start = ir_phi(type_of(phi));
        for (unsigned i = 0; i < operand_count(phi); i++)
            if (LLVMGetIncomingBlock(phi, i) != latch_of(loop))
                add_incoming(start, operand(phi, i), LLVMGetIncomingBlock(phi, i));
        Value resumed = keep_incoming(phi, latch_of(loop), true);
        add_incoming(resumed, start, preheader);
        map_at(starts, resumed)->pointer = start;
    }
    return preheader;
}

static Value copy_instruction(Value instruction, const Map *copies) {
    if (LLVMIsAPHINode(instruction)) {
        Value phi = ir_phi(type_of(instruction));
        for (unsigned i = 0; i < operand_count(instruction); i++)
            add_incoming(phi, copy_of(copies, operand(instruction, i)),
                         copy_of_block(copies, LLVMGetIncomingBlock(instruction, i)));
        return phi;
    }
    Value copy = ir_clone(instruction);
    for (unsigned i = 0; i < operand_count(copy); i++) LLVMSetOperand(copy, i, copy_of(copies, operand(copy, i)));
    return copy;
}

Value clone_function(Value function) {
    Value copy = LLVMAddFunction(LLVMGetGlobalParent(function), "", LLVMGlobalGetValueType(function));
    LLVMSetLinkage(copy, LLVMInternalLinkage);
    LLVMSetFunctionCallConv(copy, LLVMGetFunctionCallConv(function));
    Map copies = {0};
    for (unsigned i = 0; i < LLVMCountParams(function); i++)
        map_at(&copies, LLVMGetParam(function, i))->pointer = LLVMGetParam(copy, i);
    EACH_BLOCK(block, function)
        map_at(&copies, LLVMBasicBlockAsValue(block))->pointer = LLVMBasicBlockAsValue(append_block(copy));
    EACH_IN_FUNCTION(instruction, function) {
        insert_at_end(copy_of_block(&copies, block_of(instruction)));
        Value made = copy_instruction(instruction, &copies);
        LLVMInstructionSetDebugLoc(made, NULL);
        map_at(&copies, instruction)->pointer = made;
    }
    /* Some operands are defined after their users. */
    EACH_IN_FUNCTION(user, copy)
        for (unsigned i = 0; i < operand_count(user); i++) LLVMSetOperand(user, i, copy_of(&copies, operand(user, i)));
    return copy;
}

static void join_exits(const Loop *loop, Block block, const Map *copies) {
    Value terminator = LLVMGetBasicBlockTerminator(block);
    for (unsigned i = 0; i < LLVMGetNumSuccessors(terminator); i++) {
        if (is_in_loop(loop, LLVMGetSuccessor(terminator, i))) continue;
        EACH_PHI(phi, LLVMGetSuccessor(terminator, i))
            add_incoming(phi, copy_of(copies, incoming_from(phi, block)), copy_of_block(copies, block));
    }
}

/* `copies` comes with values for the header's phis. The copy's latch still leads to its own header. */
static void copy_iteration(const Loop *loop, Map *copies) {
    EACH(block, loop->blocks)
        map_at(copies, LLVMBasicBlockAsValue(*block))->pointer = LLVMBasicBlockAsValue(block_before(header_of(loop)));
    EACH(block, loop->blocks) {
        insert_at_end(copy_of_block(copies, *block));
        EACH_INSTRUCTION(instruction, *block) {
            if (set_has(copies, instruction)) continue;
            Value copy = copy_instruction(instruction, copies);
            map_at(copies, instruction)->pointer = copy;
        }
        join_exits(loop, *block, copies);
    }
}

Map *unroll_in_front(const Loop *loop, unsigned count, Block *top) {
    Block header = header_of(loop);
    Map *copies = NEW_ARRAY(Map, count + 1);
    *top = add_preheader(loop, &copies[0]);
    for (unsigned i = 0; i < count; i++) {
        copy_iteration(loop, &copies[i]);
        EACH_PHI(phi, header) map_at(&copies[i + 1], phi)->pointer = copy_of(&copies[i], next_value(loop, phi));
    }
    for (unsigned i = 0; i < count; i++)
        redirect(LLVMGetBasicBlockTerminator(copy_of_block(&copies[i], latch_of(loop))),
                 copy_of_block(&copies[i], header), i + 1 < count ? copy_of_block(&copies[i + 1], header) : *top);
    EACH_PHI(phi, header)
        add_incoming(copy_of(&copies[0], phi), copy_of(&copies[count], phi),
                     copy_of_block(&copies[count - 1], latch_of(loop)));
    return copies;
}
