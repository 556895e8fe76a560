#include "spirv/structure.h"

/* Of the placement tree. SPIR-V allows 1023 levels of nesting. */
enum { DEEPEST = 400 };

/* A place in the placement tree. Each node has one, and a loop's header a second, which stands for the whole loop. */
typedef struct place {
    struct place *parent;
    int depth, ways_in;
    bool must_follow;
    node_list followers;
} place;

typedef struct {
    structure result;
    flow_node *nodes;
    place *plain, *as_loop;
    int deepest; /* a place that would lie deeper within its loop follows one further up instead */
} structurer;

/* Where statements are being added. */
typedef struct {
    const loop *loop;
    node_list *exits; /* what the loop's breaks are bound for */
    bool in_switch;   /* where `break` would need to leave two statements */
} scope;

static bool is_header(const structurer *s, int node) {
    return s->nodes[node].loop && s->nodes[node].loop->header == node;
}

/* The place that an edge from outside a node's own loop leads to, and the loop that this place is in. */
static place *place_entered(const structurer *s, int node) {
    return is_header(s, node) ? &s->as_loop[node] : &s->plain[node];
}

static const loop *level_entered(const structurer *s, int node) {
    return is_header(s, node) ? s->nodes[node].loop->parent : s->nodes[node].loop;
}

static bool closes_loop(const structurer *s, int from, int to) {
    return is_header(s, to) && loop_contains(s->nodes[to].loop, s->nodes[from].loop);
}

/* Such a block is repeated wherever an edge leads to it. */
static bool only_returns(const structurer *s, int node) {
    Value first = s->nodes[node].block ? LLVMGetFirstInstruction(s->nodes[node].block) : NULL;
    return node && s->deepest == DEEPEST &&
           (LLVMIsAUnreachableInst(first) || (LLVMIsAReturnInst(first) && !operand_count(first)));
}

static bool is_light(Block block) {
    enum { MOST_INSTRUCTIONS = 12 };
    int count = 0;
    EACH_INSTRUCTION(instruction, block) {
        Value callee = callee_of(instruction);
        bool is_cheap = !callee || has_attribute(callee, LLVMAttributeFunctionIndex, "speculatable");
        if (!is_cheap || ++count > MOST_INSTRUCTIONS) return false;
    }
    return true;
}

/* `if (c) { a little; break; }`: keeping that block in the loop spares a test after it. */
static void absorb_exit_blocks(const loop_forest *forest) {
    flow_node *nodes = forest->nodes.at;
    int *ways_in = NEW_ARRAY(int, forest->nodes.count);
    map exit_counts = {0};
    EACH(node, forest->order) {
        EACH(edge, nodes[*node].edges) {
            ways_in[edge->target]++;
            if (!loop_contains(nodes[*node].loop, nodes[edge->target].loop))
                map_at(&exit_counts, nodes[*node].loop)->number++;
        }
    }
    EACH(node, forest->order) {
        loop *inside = nodes[*node].loop;
        if (map_get(&exit_counts, inside).number < 2 || nodes[*node].edges.count < 2) continue;
        EACH(edge, nodes[*node].edges) {
            flow_node *target = &nodes[edge->target];
            if (ways_in[edge->target] == 1 && target->edges.count == 1 && target->block && is_light(target->block))
                target->loop = inside;
        }
    }
}

static place *common_ancestor(place *a, place *b) {
    while (a != b) {
        if (a->depth > b->depth)
            a = a->parent;
        else
            b = b->parent;
    }
    return a;
}

static void note_edge(structurer *s, int from, int to) {
    place *source = &s->plain[from], *target = place_entered(s, to);
    for (const loop *left = s->nodes[from].loop; left != level_entered(s, to); left = left->parent) {
        source = &s->as_loop[left->header];
        target->must_follow = true;
    }
    target->parent = target->parent ? common_ancestor(target->parent, source) : source;
    target->must_follow |= ++target->ways_in > 1;
}

/* Sources come before their targets in the order, so a place is final when its turn comes. */
static void place_nodes(structurer *s) {
    EACH(node, s->result.forest.order) {
        place *here = place_entered(s, *node);
        if (here->parent) {
            if (here->parent->depth >= s->deepest) {
                while (here->parent->depth > s->deepest / 2) here->parent = here->parent->parent;
                here->must_follow = true;
            }
            here->depth = here->parent->depth + 1;
            if (here->must_follow) PUSH(here->parent->followers, *node);
        }
        EACH(edge, s->nodes[*node].edges)
            if (!closes_loop(s, *node, edge->target) && !only_returns(s, edge->target))
                note_edge(s, *node, edge->target);
    }
}

static void splice(sequence *to, sequence more) {
    if (!more.first) return;
    *(to->last ? &to->last->next : &to->first) = more.first;
    to->last = more.last;
    to->weight += more.weight;
}

static statement *add(sequence *to, statement_kind kind, int node) {
    statement *added = NEW(statement);
    *added = (statement){.kind = kind, .node = node};
    splice(to, (sequence){added, added, 1});
    return added;
}

static void add_arm(sequence *to, statement *owner, sequence arm) {
    PUSH(owner->arms, arm);
    to->weight += arm.weight;
}

/* The functions below return, or update, `pending`: the nodes for which control may leave the end of the sequence. */

static void add_pending(node_list *pending, int node) {
    if (!list_has(*pending, node)) PUSH(*pending, node);
}

static void merge_pending(node_list *pending, node_list more) {
    if (!pending->count)
        *pending = more;
    else
        EACH(node, more) add_pending(pending, *node);
}

/* Adds what control that is bound for `node` does, and takes the node off the pending ones. */
static void add_for(structurer *s, sequence *to, node_list *pending, int node, sequence action) {
    node_list others = {0};
    EACH(other, *pending)
        if (*other != node) PUSH(others, *other);
    if (others.count) {
        EACH(labelled, *pending) s->result.needs_label[*labelled] = true;
        add_arm(to, add(to, STATEMENT_GUARD, node), action);
    } else {
        splice(to, action);
    }
    *pending = others;
}

/* Adds the `continue` or `break` that leads towards a node, if one does from here. */
static bool add_jump(const structurer *s, sequence *to, scope in, int node) {
    if (!in.loop) return false;
    if (node == in.loop->header) return add(to, STATEMENT_CONTINUE, node);
    if (loop_contains(in.loop, s->nodes[node].loop) || in.in_switch) return false;
    add_pending(in.exits, node);
    return add(to, STATEMENT_BREAK, node);
}

/* After an inner loop or a switch, control may still be on its way out of the current loop. */
static void add_far_jumps(structurer *s, sequence *to, scope in, node_list *pending) {
    node_list candidates = *pending;
    EACH(node, candidates) {
        sequence jump = {0};
        if (add_jump(s, &jump, in, *node)) add_for(s, to, pending, *node, jump);
    }
}

static node_list add_entered(structurer *s, sequence *to, scope in, int node);

static node_list add_edge_taken(structurer *s, sequence *to, scope in, int from, const flow_edge *edge) {
    node_list pending = {0};
    int target = edge->target;
    if (only_returns(s, target)) {
        add(to, STATEMENT_RETURN, target);
        return pending;
    }
    add(to, STATEMENT_EDGE, from)->edge = edge;
    if (!closes_loop(s, from, target) && !place_entered(s, target)->must_follow) return add_entered(s, to, in, target);
    if (!in.loop || target != in.loop->header) add(to, STATEMENT_LABEL, target);
    if (!add_jump(s, to, in, target)) PUSH(pending, target);
    return pending;
}

/* If an arm never falls through, the other needs no nesting. */
static node_list add_if(structurer *s, sequence *to, scope in, int node) {
    sequence arms[2] = {{0}, {0}}, after = {0};
    node_list pending[2];
    for (int i = 0; i < 2; i++) pending[i] = add_edge_taken(s, &arms[i], in, node, &s->nodes[node].edges.at[i]);
    if (!pending[0].count || !pending[1].count) {
        int goes_on = pending[0].count ? 0 : pending[1].count ? 1 : arms[1].weight >= arms[0].weight;
        after = arms[goes_on];
        arms[goes_on] = (sequence){0};
    }
    statement *branch = add(to, STATEMENT_IF, node);
    for (int i = 0; i < 2; i++) add_arm(to, branch, arms[i]);
    splice(to, after);
    merge_pending(&pending[0], pending[1]);
    return pending[0];
}

static node_list add_switch(structurer *s, sequence *to, scope in, int node) {
    node_list pending = {0};
    statement *choice = add(to, STATEMENT_SWITCH, node);
    EACH(edge, s->nodes[node].edges) {
        sequence arm = {0};
        merge_pending(&pending, add_edge_taken(s, &arm, (scope){in.loop, in.exits, true}, node, edge));
        add_arm(to, choice, arm);
    }
    add_far_jumps(s, to, in, &pending);
    return pending;
}

static void add_followers(structurer *s, sequence *to, scope in, const place *leader, node_list *pending) {
    EACH(node, leader->followers) {
        sequence code = {0};
        node_list onward = add_entered(s, &code, in, *node);
        add_for(s, to, pending, *node, code);
        merge_pending(pending, onward);
    }
}

static node_list add_node(structurer *s, sequence *to, scope in, int node) {
    const flow_node *n = &s->nodes[node];
    node_list pending = {0};
    add(to, STATEMENT_CODE, node);
    if (n->edges.count == 0)
        add(to, STATEMENT_RETURN, node);
    else if (n->edges.count == 1)
        pending = add_edge_taken(s, to, in, node, n->edges.at);
    else if (n->block && LLVMIsABranchInst(LLVMGetBasicBlockTerminator(n->block)))
        pending = add_if(s, to, in, node);
    else
        pending = add_switch(s, to, in, node);
    add_followers(s, to, in, &s->plain[node], &pending);
    return pending;
}

static node_list add_entered(structurer *s, sequence *to, scope in, int node) {
    if (!is_header(s, node)) return add_node(s, to, in, node);
    node_list pending = {0};
    sequence body = {0};
    add_node(s, &body, (scope){s->nodes[node].loop, &pending, false}, node);
    add_arm(to, add(to, STATEMENT_LOOP, node), body);
    add_far_jumps(s, to, in, &pending);
    add_followers(s, to, in, &s->as_loop[node], &pending);
    return pending;
}

static structure build_structure(loop_forest forest, int deepest) {
    size_t count = forest.nodes.count;
    structurer s = {{forest, .needs_label = NEW_ARRAY(bool, count)},
                    forest.nodes.at,
                    NEW_ARRAY(place, count),
                    NEW_ARRAY(place, count),
                    deepest};
    place_nodes(&s);
    add_node(&s, &s.result.body, (scope){0}, 0);
    return s.result;
}

/* Drivers nest all that follows a conditional return. */
static int nesting_of(sequence code, bool *returns) {
    int deepest = 0, after_returns = 0;
    for (const statement *s = code.first; s; s = s->next) {
        bool may_return = s->kind == STATEMENT_RETURN;
        EACH(arm, s->arms) {
            int depth = after_returns + 1 + nesting_of(*arm, &may_return);
            deepest = MAX(deepest, depth);
        }
        after_returns += may_return;
        *returns |= may_return;
    }
    return deepest;
}

structure structure_within(Value function, int most_nesting) {
    loop_forest forest = find_loops(function);
    absorb_exit_blocks(&forest);
    structure shape = build_structure(forest, DEEPEST);
    for (int deepest = most_nesting; deepest && nesting_of(shape.body, &(bool){false}) > most_nesting; deepest /= 2)
        shape = build_structure(forest, deepest);
    return shape;
}
