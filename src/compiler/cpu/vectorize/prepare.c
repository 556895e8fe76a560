/* The normal form of control flow that the vectoriser needs: two-way branches, one return, loop-simplify form, LCSSA,
 * and blocks in linearisation order. An assertion must not count as a branch, or all that follows it would run under a
 * mask. So it becomes a call, at which the first lane to fail ends the gang.
 *
 *     br %bad, %fails, %next; fails: call nam.fail_cell(...)    =>    call nam.fail_if(%bad, ...); br %next */
#include "cpu/vectorize/shapes.h"
#include "ir/build.h"
#include "ir/llvm_passes.h"

static void fail_if(Value test, Value failure, Value site) {
    ir_call_to(INTRINSIC_FAIL_IF, VALUES(test, operand(failure, 0), site, operand(failure, 2)));
}

static Value site_from(Value failure, Block from) {
    Value site = operand(failure, 1);
    return LLVMIsAPHINode(site) && block_of(site) == block_of(failure) ? incoming_from(site, from) : site;
}

static bool does_nothing_else(Value failure) {
    Value before = LLVMGetPreviousInstruction(failure);
    return (!before || LLVMIsAPHINode(before)) && LLVMIsAUnreachableInst(LLVMGetNextInstruction(failure)) &&
           block_of(failure) != LLVMGetEntryBasicBlock(function_of(failure));
}

static void fail_in_predecessors(Value failure) {
    Block block = block_of(failure);
    ValueList branches = {0};
    Map seen = {0};
    EACH_USER(user, LLVMBasicBlockAsValue(block))
        if (set_add(&seen, user)) PUSH(branches, user);
    EACH(branch, branches) {
        Block yes = LLVMGetSuccessor(*branch, 0), no = LLVMGetSuccessor(*branch, LLVMIsConditional(*branch));
        insert_before(*branch);
        Value test = yes == no ? ir_int(i1, 1) : LLVMGetCondition(*branch);
        fail_if(yes == block ? test : ir_not(test), failure, site_from(failure, block_of(*branch)));
        yes == no ? LLVMBuildUnreachable(builder()) : ir_jump(yes == block ? no : yes);
        replace(*branch, NULL);
    }
    LLVMDeleteBasicBlock(block);
}

static void straighten_failures(Value gang) {
    ValueList failures = calls_to(LLVMGetGlobalParent(gang), INTRINSIC_FAIL_CELL);
    EACH(failure, failures) {
        if (function_of(*failure) != gang) continue;
        if (does_nothing_else(*failure)) {
            fail_in_predecessors(*failure);
        } else {
            insert_before(*failure);
            fail_if(ir_int(i1, 1), *failure, operand(*failure, 1));
            replace(*failure, NULL);
        }
    }
}

static void join_exits(Value function) {
    Block exit = append_block(function);
    Type type = return_type(function);
    insert_at_end(exit);
    Value result = type == void_type ? NULL : ir_phi(type);
    EACH_IN_FUNCTION(end, function) {
        if (!LLVMIsAReturnInst(end) && !LLVMIsAUnreachableInst(end)) continue;
        if (result) add_incoming(result, operand_count(end) ? operand(end, 0) : LLVMConstNull(type), block_of(end));
        insert_before(end);
        ir_jump(exit);
        replace(end, NULL);
    }
    insert_at_end(exit);
    result ? LLVMBuildRet(builder(), result) : LLVMBuildRetVoid(builder());
}

void restore_normal_loops(Kernel *nam, const char *passes) {
    run_llvm(nam->module, format("function(%s%sloop-simplify,lcssa)", passes, *passes ? "," : ""));
    ValueList functions = gang_functions(nam);
    EACH(function, functions) nam->is_abandoned |= !order_blocks(*function);
}

void prepare_control_flow(Kernel *nam) {
    run_llvm(nam->module, "function(simplifycfg,lower-switch),globaldce");
    ValueList functions = gang_functions(nam);
    EACH(function, functions)
        if (is_irreducible(*function)) run_llvm(nam->module, "function(" FIX_IRREDUCIBLE ")");
    EACH(function, functions) {
        straighten_failures(*function);
        join_exits(*function);
    }
    restore_normal_loops(nam, "");
}
