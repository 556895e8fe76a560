/* Writes the jammed function, with the old one as its template; see jam.h. Every value passes through a variable, or
 * through one for each copy if they differ. LLVM's mem2reg then builds the phis. */
#include "gpu/tune/jam.h"

#include "ir/build.h"
#include "ir/llvm_passes.h"

#include <llvm-c/DebugInfo.h>

typedef struct {
    JamPlan *plan;
    unsigned factor;
    Value function;
    Map variables; /* for each old value, an array */
    Map arrivals;  /* the same for what each phi gets on the way to its block */
} Jammer;

/* One writing of the function or of a region: for all copies together, or for one. */
typedef struct {
    unsigned first, end;
    Map blocks; /* from old to new */
    BlockList unwritten;
} Instance;

static bool differs(const Jammer *j, Value old) { return is_divergent(&j->plan->info, old); }

static Value variable_for(const Jammer *j, Map *table, Value old, unsigned copy) {
    MapValue *entry = map_at(table, old);
    if (!entry->pointer) entry->pointer = NEW_ARRAY(Value, j->factor);
    Value *variable = (Value *)entry->pointer + (differs(j, old) ? copy : 0);
    return *variable = *variable ?: ir_variable(type_of(old));
}

static Value read_value(Jammer *j, Value old, unsigned copy) {
    return LLVMIsAInstruction(old) ? ir_load(type_of(old), variable_for(j, &j->variables, old, copy), 0) : old;
}

static void write_value(Jammer *j, Value old, unsigned copy, Value value) {
    if (LLVMGetFirstUse(old)) ir_store(value, variable_for(j, &j->variables, old, copy), 0);
}

static Block block_for(const Jammer *j, Instance *in, Block old) {
    MapValue *block = map_at(&in->blocks, old);
    if (block->pointer) return block->pointer;
    PUSH(in->unwritten, old);
    return block->pointer = append_block(j->function);
}

static Value own_tile(Value tile, unsigned copy) {
    Module module = LLVMGetGlobalParent(tile);
    const char *name = copy ? format("%s.copy%u", name_of(tile), copy) : name_of(tile);
    Value own = LLVMGetNamedGlobal(module, name) ?: LLVMAddGlobal(module, LLVMGlobalGetValueType(tile), name);
    LLVMSetAlignment(own, LLVMGetAlignment(tile));
    return own;
}

static Value clone_for(Jammer *j, Value old, unsigned copy) {
    if (exposed_global(old) && is_tile(exposed_global(old))) return own_tile(exposed_global(old), copy);
    Value clone = LLVMInstructionClone(old);
    for (unsigned i = 0; i < operand_count(old); i++) LLVMSetOperand(clone, i, read_value(j, operand(old, i), copy));
    LLVMInsertIntoBuilder(builder(), clone);
    if (old == j->plan->seed)
        return LLVMBuildNUWAdd(builder(), LLVMBuildNUWMul(builder(), clone, ir_i32(j->factor), ""), ir_i32(copy), "");
    return clone;
}

static void write_instruction(Jammer *j, const Instance *in, Value old) {
    if (is_llvm_intrinsic(old, "lifetime") || is_llvm_intrinsic(old, "experimental.noalias.scope.decl")) return;
    for (unsigned copy = in->first; copy < (differs(j, old) ? in->end : in->first + 1); copy++)
        write_value(j, old, copy,
                    LLVMIsAPHINode(old) ? ir_load(type_of(old), variable_for(j, &j->arrivals, old, copy), 0)
                                        : clone_for(j, old, copy));
}

/* Each edge gets a block, which gives the phis of its target their values. */
static void write_terminator(Jammer *j, Instance *in, Value old) {
    Value clone = clone_for(j, old, in->first);
    set_metadata(clone, "llvm.loop", NULL);
    for (unsigned i = 0; i < LLVMGetNumSuccessors(old); i++) {
        Block edge = append_block(j->function), to = LLVMGetSuccessor(old, i);
        LLVMSetSuccessor(clone, i, edge);
        insert_at_end(edge);
        EACH_PHI(phi, to)
            for (unsigned copy = in->first; copy < in->end; copy++)
                ir_store(read_value(j, incoming_from(phi, block_of(old)), copy),
                         variable_for(j, &j->arrivals, phi, copy), 0);
        Value jump = ir_jump(block_for(j, in, to));
        set_metadata(jump, "llvm.loop", get_metadata(old, "llvm.loop"));
    }
}

static void write_blocks(Jammer *j, Instance *in);

/* One copy takes a branch, and runs until it reconverges. Continues at the insertion point. */
static void write_region(Jammer *j, Value branch, Block end, unsigned copy) {
    Instance alone = {.first = copy, .end = copy + 1};
    Block after = map_at(&alone.blocks, end)->pointer = append_block(j->function);
    write_terminator(j, &alone, branch);
    write_blocks(j, &alone);
    insert_at_end(after);
}

static bool is_used_in(const Map *blocks, Value value, Block end) {
    EACH_USER(user, value)
        if (set_has(blocks, block_of(user)) || (block_of(user) == end && LLVMIsAPHINode(user))) return true;
    return false;
}

/* The values from outside a region that it reads, and that differ among the copies. */
static ValueList inputs_of(const Jammer *j, Value branch, const DivergentRegion *region) {
    ValueList inputs = {0};
    EACH_IN_FUNCTION(old, j->plan->entry)
        if (differs(j, old) && !set_has(&region->members, block_of(old)) &&
            (old == LLVMGetCondition(branch) || is_used_in(&region->members, old, region->end)))
            PUSH(inputs, old);
    return inputs;
}

/* Gives the first copy the value of the copy whose turn it is. `first` is its own. */
static void lend_input(Jammer *j, Value old, Value first, Value turn) {
    for (unsigned copy = 1; copy < j->factor; copy++)
        first = ir_select(ir_compare(LLVMIntEQ, turn, ir_i32(copy)), read_value(j, old, copy), first);
    write_value(j, old, 0, first);
}

/* Hands what the first copy has brought to a phi to the copy whose turn it was. Later turns leave it there. */
static void return_output(Jammer *j, Map *results, Value phi, Value turn) {
    Value brought = ir_load(type_of(phi), variable_for(j, &j->arrivals, phi, 0), 0);
    for (unsigned copy = 0; copy < j->factor; copy++) {
        Value result = variable_for(j, results, phi, copy), kept = ir_load(type_of(phi), result, 0);
        Value chosen = ir_select(ir_compare(LLVMIntULE, turn, ir_i32(copy)), brought, kept);
        ir_store(chosen, result, 0);
        ir_store(chosen, variable_for(j, &j->arrivals, phi, copy), 0);
    }
}

/* The copies take turns to be the first. */
static void write_region_in_loop(Jammer *j, Value branch, const DivergentRegion *region) {
    ValueList inputs = inputs_of(j, branch, region);
    Value *firsts = NEW_ARRAY(Value, inputs.count);
    for (size_t i = 0; i < inputs.count; i++) firsts[i] = read_value(j, inputs.at[i], 0);
    Block before = current_block(), header = append_block(j->function), after = append_block(j->function);
    ir_jump(header);
    insert_at_end(header);
    Value turn = ir_phi(i32);
    for (size_t i = 0; i < inputs.count; i++) lend_input(j, inputs.at[i], firsts[i], turn);
    write_region(j, branch, region->end, 0);
    Map results = {0};
    EACH_PHI(phi, region->end)
        if (differs(j, phi)) return_output(j, &results, phi, turn);
    Value next = ir_add(turn, ir_i32(1));
    add_incoming(turn, ir_i32(0), before);
    add_incoming(turn, next, current_block());
    ir_branch(ir_compare(LLVMIntULT, next, ir_i32(j->factor)), header, after);
    keep_rolled_for_size(current_block());
    insert_at_end(after);
    for (size_t i = 0; i < inputs.count; i++) write_value(j, inputs.at[i], 0, firsts[i]);
}

static void write_region_for_each_copy(Jammer *j, Value branch, Block end) {
    for (unsigned copy = 0; copy < j->factor; copy++) write_region(j, branch, end, copy);
}

static bool has_collective(const DivergentRegion *region) {
    EACH(block, region->blocks)
        EACH_INSTRUCTION(instruction, *block)
            if (is_collective(instruction)) return true;
    return false;
}

/* The rare version is a loop, to keep it small. NVIDIA's driver has miscompiled such a loop around a barrier. */
static void write_versions(Jammer *j, Instance *in, Value branch) {
    Value condition = LLVMGetCondition(branch), agree = ir_int(i1, 1);
    for (unsigned copy = 1; copy < j->factor; copy++) {
        Value first = read_value(j, condition, 0);
        agree = ir_and(ir_compare(LLVMIntEQ, first, read_value(j, condition, copy)), agree);
    }
    Block together = append_block(j->function), apart = append_block(j->function);
    ir_branch(agree, together, apart);
    insert_at_end(together);
    write_terminator(j, in, branch);
    insert_at_end(apart);
    DivergentRegion region = divergent_region(&j->plan->info, branch);
    if (has_collective(&region))
        write_region_for_each_copy(j, branch, region.end);
    else
        write_region_in_loop(j, branch, &region);
    ir_jump(block_for(j, in, region.end));
}

static void end_block(Jammer *j, Instance *in, Value old) {
    bool is_together = in->end - in->first > 1;
    if (is_together && set_has(&j->plan->versioned, old)) return write_versions(j, in, old);
    if (!is_together || !divergence_at(&j->plan->info, block_of(old)).diverges) return write_terminator(j, in, old);
    Block end = divergent_region(&j->plan->info, old).end;
    write_region_for_each_copy(j, old, end);
    ir_jump(block_for(j, in, end));
}

static void write_blocks(Jammer *j, Instance *in) {
    while (in->unwritten.count) {
        Block old = POP(in->unwritten);
        insert_at_end(block_for(j, in, old));
        EACH_INSTRUCTION(instruction, old)
            (LLVMIsATerminatorInst(instruction) ? end_block(j, in, instruction)
                                                : write_instruction(j, in, instruction));
    }
}

void jam(JamPlan *plan, unsigned factor) {
    Module module = LLVMGetGlobalParent(plan->entry);
    Jammer j = {plan, factor, .function = LLVMAddFunction(module, "", LLVMGlobalGetValueType(plan->entry))};
    if (LLVMGetSubprogram(plan->entry)) LLVMSetSubprogram(j.function, LLVMGetSubprogram(plan->entry));
    Instance all = {.end = factor};
    block_for(&j, &all, LLVMGetEntryBasicBlock(plan->entry));
    write_blocks(&j, &all);
    LLVMDeleteFunction(plan->entry);
    rename_value(j.function, ENTRY);
    run_llvm(module, "function(mem2reg,adce)");
}
