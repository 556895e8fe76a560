#include "analysis/liveness.h"

#include "analysis/graph.h"
#include "ir/build.h"

/* A phi uses its operand at the end of the block that it comes from. */
static Value place_of_use(Value user, unsigned index) {
    return LLVMIsAPHINode(user) ? LLVMGetBasicBlockTerminator(LLVMGetIncomingBlock(user, index)) : user;
}

/* Walks back from each use to the definition. */
ValueList *live_values(Value function, BlockList blocks) {
    FlowGraph flow = flow_graph_of(function);
    ValueList *live = NEW_ARRAY(ValueList, blocks.count), **asked = NEW_ARRAY(ValueList *, flow.graph.count);
    for (size_t i = 0; i < blocks.count; i++) asked[node_of(&flow, blocks.at[i])] = &live[i];
    Value *last_live = NEW_ARRAY(Value, flow.graph.count);
    NodeList work = {0};
    EACH_IN_FUNCTION(value, function) {
        int home = node_of(&flow, block_of(value));
        if (home == 0 && LLVMIsAAllocaInst(value)) continue;
        EACH_USER(user, value)
            for (unsigned i = 0; i < operand_count(user); i++)
                if (operand(user, i) == value) PUSH(work, node_of(&flow, block_of(place_of_use(user, i))));
        while (work.count) {
            int node = POP(work);
            if (node == home || last_live[node] == value) continue;
            last_live[node] = value;
            if (asked[node]) PUSH(*asked[node], value);
            EACH(from, flow.graph.predecessors[node]) PUSH(work, *from);
        }
    }
    return live;
}

Value demote_to_variable(Value instruction) {
    ValueList users = {0};
    EACH_USER(user, instruction) PUSH(users, user);
    insert_after(instruction);
    Value variable = ir_variable(type_of(instruction));
    ir_store(instruction, variable, 0);
    Map loads = {0}; /* One load to a place: a phi must get one value from a block that it names twice. */
    EACH(user, users) {
        for (unsigned i = 0; i < operand_count(*user); i++) {
            if (operand(*user, i) != instruction) continue;
            Value place = place_of_use(*user, i);
            MapValue *load = map_at(&loads, place);
            insert_before(place);
            if (!load->pointer) load->pointer = ir_load(type_of(instruction), variable, 0);
            LLVMSetOperand(*user, i, load->pointer);
        }
    }
    return variable;
}
