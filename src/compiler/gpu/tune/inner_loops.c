#include "gpu/tune/inner_loops.h"

#include "analysis/loops.h"
#include "ir/build.h"

enum { LARGEST_LOOP = 4000 };

static bool describe(const LoopForest *forest, const DominatorTree *tree, NodeList nodes, InnerLoop *loop) {
    const Loop *of = forest->nodes.at[nodes.at[0]].loop;
    size_t latches = 0;
    int latch = NO_NODE;
    EACH(node, nodes) {
        const FlowNode *at = &forest->nodes.at[*node];
        PUSH(loop->blocks, at->block);
        set_add(&loop->members, at->block);
        EACH_INSTRUCTION(instruction, at->block) loop->size++;
        EACH(edge, at->edges)
            if (edge->target == of->header) latches++, latch = *node;
    }
    if (latches != 1 || loop->size > LARGEST_LOOP) return false;
    loop->latch = forest->nodes.at[latch].block;
    for (int node = latch; node != tree->parent[of->header]; node = tree->parent[node])
        set_add(&loop->certain, forest->nodes.at[node].block);
    return LLVMIsABranchInst(LLVMGetBasicBlockTerminator(loop->latch));
}

static void find_in_function(Value function, InnerLoopList *found) {
    FlowGraph flow = flow_graph_of(function);
    if (is_irreducible(&flow)) return;
    DominatorTree tree = find_dominators(&flow.graph, 0);
    LoopForest forest = find_loops(function);
    NodeList *bodies = NEW_ARRAY(NodeList, forest.nodes.count); /* by header */
    Map outer = {0};
    EACH(node, forest.order) {
        const Loop *of = forest.nodes.at[*node].loop;
        if (of) PUSH(bodies[of->header], *node);
        if (of && of->parent) set_add(&outer, of->parent);
    }
    EACH(node, forest.order) {
        const Loop *of = forest.nodes.at[*node].loop;
        if (!of || !bodies[*node].count || set_has(&outer, of)) continue;
        InnerLoop loop = {.is_nested = of->parent != NULL};
        if (describe(&forest, &tree, bodies[*node], &loop)) PUSH(*found, loop);
    }
}

InnerLoopList find_inner_loops(Module module) {
    InnerLoopList found = {0};
    EACH_FUNCTION(function, module)
        if (!LLVMIsDeclaration(function)) find_in_function(function, &found);
    return found;
}

Block exit_of(const InnerLoop *loop, Block block) {
    Value terminator = LLVMGetBasicBlockTerminator(block);
    for (unsigned i = 0; i < LLVMGetNumSuccessors(terminator); i++)
        if (!set_has(&loop->members, LLVMGetSuccessor(terminator, i))) return LLVMGetSuccessor(terminator, i);
    return NULL;
}

Value copy_of(const Map *copies, Value value) { return map_get(copies, value).pointer ?: value; }

Block copy_of_block(const Map *copies, Block block) {
    return LLVMValueAsBasicBlock(copy_of(copies, LLVMBasicBlockAsValue(block)));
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

Block open_gate(const InnerLoop *loop, Map *starts) {
    Block header = header_of(loop), gate = block_before(header);
    ValueList entries = {0};
    EACH_USER(user, LLVMBasicBlockAsValue(header))
        if (LLVMIsATerminatorInst(user) && block_of(user) != loop->latch) PUSH(entries, user);
    EACH(entry, entries) redirect(*entry, header, gate);
    EACH_PHI(phi, header) {
        insert_at_end(gate);
        Value start = ir_phi(type_of(phi));
        for (unsigned i = 0; i < operand_count(phi); i++)
            if (LLVMGetIncomingBlock(phi, i) != loop->latch)
                add_incoming(start, operand(phi, i), LLVMGetIncomingBlock(phi, i));
        Value resumed = keep_incoming(phi, loop->latch, true);
        add_incoming(resumed, start, gate);
        map_at(starts, resumed)->pointer = start;
    }
    return gate;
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

static void join_exits(const InnerLoop *loop, Block block, const Map *copies) {
    Value terminator = LLVMGetBasicBlockTerminator(block);
    for (unsigned i = 0; i < LLVMGetNumSuccessors(terminator); i++) {
        if (set_has(&loop->members, LLVMGetSuccessor(terminator, i))) continue;
        EACH_PHI(phi, LLVMGetSuccessor(terminator, i))
            add_incoming(phi, copy_of(copies, incoming_from(phi, block)), copy_of_block(copies, block));
    }
}

/* `copies` comes with values for the header's phis. The copy's latch still leads to its own header. */
static void copy_iteration(const InnerLoop *loop, Map *copies) {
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

Map *unroll_in_front(const InnerLoop *loop, unsigned count, Block *gate) {
    Block header = header_of(loop);
    Map *copies = NEW_ARRAY(Map, count + 1);
    *gate = open_gate(loop, &copies[0]);
    for (unsigned i = 0; i < count; i++) {
        copy_iteration(loop, &copies[i]);
        EACH_PHI(phi, header)
            map_at(&copies[i + 1], phi)->pointer = copy_of(&copies[i], incoming_from(phi, loop->latch));
    }
    for (unsigned i = 0; i < count; i++)
        redirect(LLVMGetBasicBlockTerminator(copy_of_block(&copies[i], loop->latch)), copy_of_block(&copies[i], header),
                 i + 1 < count ? copy_of_block(&copies[i + 1], header) : *gate);
    EACH_PHI(phi, header)
        add_incoming(copy_of(&copies[0], phi), copy_of(&copies[count], phi),
                     copy_of_block(&copies[count - 1], loop->latch));
    return copies;
}
