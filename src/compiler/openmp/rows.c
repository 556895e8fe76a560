/* Makes the divisions of `collapse` cheap in a form of blocks, whose cells each run many iterations.
 *
 * A CPU's vector code needs to see that neighbouring cells touch neighbouring elements. So there a tile's block is cut
 * into stretches within which no quotient changes, and all cells divide just the stretch's start:
 *
 *     for (k = start + cell; k < limit; k += cells) f(k / n, k % n);
 *  => for (s = start; s < limit; s = end) { end = min(limit, s + n - s % n);
 *                                           for (k = s + cell; k < end; k += cells) f(s / n, s % n + k - s); }
 *
 * That would idle most of a GPU's tile where rows are short. A GPU divides in each iteration, in 32 bits if it can. */
#include "analysis/address.h"
#include "analysis/loops.h"
#include "ir/llvm_passes.h"
#include "openmp/openmp.h"

typedef struct {
    Kernel *form;
    const Loop *loop;
    Value share, counter;
    Value is_cut;        /* false on a GPU */
    Value start, length; /* of the stretch */
    Value before_loop;   /* the place for what depends only on the stretch */
    bool may_narrow;
} Rows;

static bool is_field(Value value, Value share, size_t offset) {
    if (!LLVMIsALoadInst(value)) return false;
    AddressSum from = sum_of_address(address_of(value));
    return from.base == share && from.offset == (int64_t)offset;
}

/* The share of the loop that the cells take in turns, or NULL. Which cell has the last iteration must not matter. */
static Value find_share(Value function) {
    ValueList calls = calls_in(function, INTRINSIC_OMP_SHARE_GRID);
    Value share = NULL;
    EACH(call, calls)
        if ((constant_operand(*call, LOOP_FLAGS) & (NAM_OMP_MAY_STEP | NAM_OMP_IS_OUTER)) == NAM_OMP_MAY_STEP)
            share = operand(*call, LOOP_SHARE);
    EACH_IN_FUNCTION(load, function)
        EACH(call, calls)
            if (is_field(load, operand(*call, LOOP_SHARE), offsetof(nam_omp_share, is_last))) return NULL;
    return share;
}

static Value find_counter(Value function, Value share) {
    EACH_IN_FUNCTION(phi, function)
        for (unsigned i = 0; LLVMIsAPHINode(phi) && i < operand_count(phi); i++) {
            Value initial = opcode_of(operand(phi, i)) == LLVMTrunc ? operand(operand(phi, i), 0) : operand(phi, i);
            if (is_field(initial, share, offsetof(nam_omp_share, base))) return phi;
        }
    return NULL;
}

/* The loop's divisions of a number by its first divisor that is invariant. */
static ValueList divisions_of(const Rows *r, Value number) {
    ValueList body = loop_instructions(r->loop), found = {0};
    EACH(each, body) {
        if (!is_division(*each) || operand(*each, 0) != number || varies_in(r->loop, operand(*each, 1))) continue;
        if (is_small_divisor(operand(*each, 1)) || (found.count && operand(*each, 1) != operand(found.at[0], 1)))
            continue;
        PUSH(found, *each);
    }
    return found;
}

static Value build_narrow(const Rows *r, Value division) {
    Value divisor = operand(division, 1);
    bool fits = r->may_narrow && opcode_of(divisor) == LLVMSExt && type_of(operand(divisor, 0)) == i32;
    if (!fits || !is_signed_division(division)) return ir_clone(division);
    r->form->form->plan.flags |= NAM_OMP_IS_SHORT;
    Value narrow = ir_binary(opcode_of(division), ir_resize(operand(division, 0), i32), operand(divisor, 0));
    return ir_resize_signed(narrow, type_of(division));
}

/* `first` is the number's value at the stretch's start. The body may not reach a division by zero, but this would. */
static void cut_at_divisions(Rows *r, Value number, Value first) {
    ValueList divisions = divisions_of(r, number);
    if (!divisions.count) return;
    insert_before(r->before_loop);
    Value given = ir_freeze(operand(divisions.at[0], 1)), one = ir_like(given, 1);
    Value divisor = ir_select(ir_compare(LLVMIntSGT, given, ir_like(given, 0)), given, one);
    Value room = ir_sub(divisor, ir_binary(LLVMURem, first, divisor));
    r->length = ir_llvm_intrinsic("umin", type_of(room), VALUES(r->length, room));
    Value safe = ir_select(ir_is_zero(given), one, given);
    bool is_signed = is_signed_division(divisions.at[0]);
    Value quotient = ir_binary(is_signed ? LLVMSDiv : LLVMUDiv, first, safe);
    Value remainder = ir_sub(first, ir_mul(quotient, safe));
    EACH(each, divisions) {
        if (is_signed_division(*each) != is_signed) continue;
        if (is_remainder(*each)) cut_at_divisions(r, *each, remainder);
        insert_before(*each);
        Value cut = is_remainder(*each) ? ir_add(r->counter, ir_sub(remainder, r->start)) : quotient;
        LLVMReplaceAllUsesWith(*each, ir_select(r->is_cut, cut, build_narrow(r, *each)));
    }
}

/* The loop leaves from its header. Each of its phis gets one in a new outer loop, which goes on with the next stretch.
 */
static void add_outer_loop(Rows *r, Value test, Block entering) {
    Block header = header_of(r->loop), exit = exit_from(r->loop, header);
    Type type = type_of(r->counter);
    Value limit = operand(test, 1), jump = LLVMGetBasicBlockTerminator(entering);
    insert_before(jump);
    Value first = SHARE_FIELD(r->share, start, type), cell = ir_sub(initial_value(r->loop, r->counter), first);
    r->is_cut = ir_is_nonzero(ir_call_to(INTRINSIC_IS_SERIAL, NO_VALUES));
    Block top = split_before(jump), outside = current_block();
    ir_jump(top);
    Value leave = LLVMGetBasicBlockTerminator(header);
    Block latch = block_before(exit);
    redirect(leave, exit, latch);

    insert_before(r->before_loop = jump);
    add_incoming(r->start = ir_phi(type), first, outside);
    EACH_PHI(phi, header) {
        if (phi == r->counter) continue;
        Value outer = ir_phi(type_of(phi));
        add_incoming(outer, initial_value(r->loop, phi), outside);
        add_incoming(outer, phi, latch);
        LLVMSetOperand(phi, LLVMGetIncomingBlock(phi, 1) == top, outer);
    }
    Value left = r->length = ir_sub(limit, r->start);
    cut_at_divisions(r, r->counter, r->start);
    insert_before(jump);
    Value end = ir_add(r->start, ir_select(r->is_cut, r->length, left));
    LLVMSetOperand(r->counter, LLVMGetIncomingBlock(r->counter, 1) == top, ir_add(r->start, cell));
    LLVMSetOperand(test, 1, end);
    add_incoming(r->start, end, latch);
    insert_at_end(latch);
    ir_branch(ir_and(r->is_cut, ir_compare(LLVMIntULT, end, limit)), top, exit);
}

static void cut_loop(Rows *r) {
    LoopForest forest = find_loops(function_of(r->counter));
    Block header = block_of(r->counter);
    r->loop = loop_at(&forest, header);
    if (has_dispatchers(&forest) || !is_header_of(r->loop, header) || operand_count(r->counter) != 2) return;
    Value leave = LLVMGetBasicBlockTerminator(header);
    Block exit = exit_from(r->loop, header);
    if (!exit || !LLVMIsABranchInst(leave) || LLVMGetSuccessor(leave, 1) != exit) return;
    Value test = LLVMIsAICmpInst(LLVMGetCondition(leave));
    if (!test || LLVMGetICmpPredicate(test) != LLVMIntULT || operand(test, 0) != r->counter) return;
    if (!divisions_of(r, r->counter).count) return;
    /* The exit gets another predecessor, so it must have no phis. */
    Value after = LLVMGetFirstInstruction(exit);
    while (LLVMIsAPHINode(after) && operand_count(after) == 1)
        replace(after, operand(after, 0)), after = LLVMGetFirstInstruction(exit);
    if (!LLVMIsAPHINode(after))
        add_outer_loop(r, test,
                       LLVMGetIncomingBlock(r->counter, LLVMGetIncomingBlock(r->counter, 0) == latch_of(r->loop)));
}

void cut_into_rows(Kernel *form) {
    Value function = region_of(form), share = find_share(function);
    if (!share || has_flags(form, NAM_OMP_IS_SERIAL) || form->job->checked) return;
    EACH_IN_FUNCTION(load, function)
        if (is_field(load, share, offsetof(nam_omp_share, is_once))) replace(load, ir_i64(0));
    simplify_region(form);
    run_llvm(form->module, "function(loop-mssa(licm))");
    Rows r = {form, .share = share, .counter = find_counter(function, share)};
    EACH(each, form->form->plan.measurements)
        r.may_narrow |= each->fact == NAM_OMP_TRIPS && has_flags(form, NAM_OMP_APART);
    if (r.counter) cut_loop(&r);
}
