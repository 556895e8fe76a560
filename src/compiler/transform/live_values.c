/* Liveness analysis, and demotion to memory. */
#include "transform/live_values.h"

#include "analysis/graph.h"
#include "ir/build.h"

ValueList split_at_calls(Value function, ValueList calls) {
    hoist_static_allocas(function);
    ValueList jumps = {0};
    EACH(call, calls) PUSH(jumps, ir_jump(split_before(*call)));
    return jumps;
}

/* A phi uses its operand at the end of the block that it comes from. */
static Value place_of_use(Value user, unsigned index) {
    return LLVMIsAPHINode(user) ? LLVMGetBasicBlockTerminator(LLVMGetIncomingBlock(user, index)) : user;
}

/* Walks back from each use to the definition. */
ValueList *live_values(Value function, ValueList jumps) {
    FlowGraph flow = flow_graph_of(function);
    ValueList *live = NEW_ARRAY(ValueList, jumps.count), **asked = NEW_ARRAY(ValueList *, flow.graph.count);
    for (size_t i = 0; i < jumps.count; i++) asked[node_of(&flow, LLVMGetSuccessor(jumps.at[i], 0))] = &live[i];
    Value *last_live = NEW_ARRAY(Value, flow.graph.count);
    NodeList work = {0};
    EACH_IN_FUNCTION(value, function) {
        if (is_static_alloca(value)) continue;
        int home = node_of(&flow, block_of(value));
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

ValueList *demote_live_values(Value function, ValueList jumps) {
    ValueList *live = live_values(function, jumps);
    Map variables = {0};
    for (size_t i = 0; i < jumps.count; i++) {
        EACH(value, live[i]) {
            MapValue *variable = map_at(&variables, *value);
            *value = variable->pointer = variable->pointer ?: demote_to_variable(*value);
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
    Map loads = {0}; /* by place, since a phi must get the same value from a block that it names twice */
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
