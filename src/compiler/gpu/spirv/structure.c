/* Places each node in a tree like the dominator tree, and then walks that tree to make statements. */
#include "gpu/spirv/structure.h"

#include "ir/attributes.h"

/* The tree's greatest depth. SPIR-V allows 1023 levels of nesting. */
enum { DEEPEST = 400 };

/* A position in that tree. Each node has one, and a loop's header a second, which stands for the whole loop. */
typedef struct Place {
    struct Place *parent;
    int depth, ways_in;
    bool must_follow;   /* it comes after its parent's statement, and is not nested in a branch of that */
    NodeList followers; /* the children that must follow */
} Place;

typedef struct {
    Structure result;
    FlowNode *nodes;
    Place *plain, *as_loop;
    int deepest; /* a place that would lie deeper within its loop follows one further up instead */
} Structurer;

/* Where statements are being added. */
typedef struct {
    const Loop *loop;
    NodeList *exits; /* the nodes that the loop's breaks lead to */
    bool in_switch;  /* where `break` would need to leave two statements */
} Scope;

static bool is_header(const Structurer *s, int node) {
    return s->nodes[node].loop && s->nodes[node].loop->header == node;
}

/* The place that an edge from outside a node's own loop leads to, and the loop that this place is in. */
static Place *place_entered(const Structurer *s, int node) {
    return is_header(s, node) ? &s->as_loop[node] : &s->plain[node];
}

static const Loop *level_entered(const Structurer *s, int node) {
    return is_header(s, node) ? s->nodes[node].loop->parent : s->nodes[node].loop;
}

static bool closes_loop(const Structurer *s, int from, int to) {
    return is_header(s, to) && loop_contains(s->nodes[to].loop, s->nodes[from].loop);
}

/* An edge to such a block becomes a return statement. */
static bool only_returns(const Structurer *s, int node) {
    Value first = s->nodes[node].block ? LLVMGetFirstInstruction(s->nodes[node].block) : NULL;
    return node && s->deepest == DEEPEST &&
           (LLVMIsAUnreachableInst(first) || (LLVMIsAReturnInst(first) && !operand_count(first)));
}

static bool is_cheap_block(Block block) {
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
static void absorb_exit_blocks(const LoopForest *forest) {
    FlowNode *nodes = forest->nodes.at;
    int *ways_in = NEW_ARRAY(int, forest->nodes.count);
    Map exit_counts = {0};
    EACH(node, forest->order) {
        EACH(edge, nodes[*node].edges) {
            ways_in[edge->target]++;
            if (!loop_contains(nodes[*node].loop, nodes[edge->target].loop))
                map_at(&exit_counts, nodes[*node].loop)->number++;
        }
    }
    EACH(node, forest->order) {
        Loop *inside = nodes[*node].loop;
        if (map_get(&exit_counts, inside).number < 2 || nodes[*node].edges.count < 2) continue;
        EACH(edge, nodes[*node].edges) {
            FlowNode *target = &nodes[edge->target];
            if (ways_in[edge->target] == 1 && target->edges.count == 1 && target->block &&
                is_cheap_block(target->block))
                target->loop = inside;
        }
    }
}

static Place *common_ancestor(Place *a, Place *b) {
    while (a != b) {
        if (a->depth > b->depth)
            a = a->parent;
        else
            b = b->parent;
    }
    return a;
}

static void note_edge(Structurer *s, int from, int to) {
    Place *source = &s->plain[from], *target = place_entered(s, to);
    for (const Loop *left = s->nodes[from].loop; left != level_entered(s, to); left = left->parent) {
        source = &s->as_loop[left->header];
        target->must_follow = true;
    }
    target->parent = target->parent ? common_ancestor(target->parent, source) : source;
    target->must_follow |= ++target->ways_in > 1;
}

/* Sources come before their targets in the order, so a place is final by the time that it is visited. */
static void place_nodes(Structurer *s) {
    EACH(node, s->result.forest.order) {
        Place *here = place_entered(s, *node);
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

static void splice(Sequence *to, Sequence more) {
    if (!more.first) return;
    *(to->last ? &to->last->next : &to->first) = more.first;
    to->last = more.last;
    to->weight += more.weight;
}

static Statement *add(Sequence *to, StatementKind kind, int node) {
    Statement *added = NEW(Statement);
    *added = (Statement){.kind = kind, .node = node};
    splice(to, (Sequence){added, added, 1});
    return added;
}

static void add_arm(Sequence *to, Statement *owner, Sequence arm) {
    PUSH(owner->arms, arm);
    to->weight += arm.weight;
}

/* The functions below return, or update, `pending`: the nodes for which control may leave the end of the sequence. */

static void add_pending(NodeList *pending, int node) {
    if (!list_has(*pending, node)) PUSH(*pending, node);
}

static void merge_pending(NodeList *pending, NodeList more) {
    if (!pending->count)
        *pending = more;
    else
        EACH(node, more) add_pending(pending, *node);
}

/* Adds `action` for control that is on its way to `node`, behind a guard if other nodes are pending too. */
static void add_guarded(Structurer *s, Sequence *to, NodeList *pending, int node, Sequence action) {
    NodeList others = {0};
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
static bool add_jump(const Structurer *s, Sequence *to, Scope in, int node) {
    if (!in.loop) return false;
    if (node == in.loop->header) return add(to, STATEMENT_CONTINUE, node);
    if (loop_contains(in.loop, s->nodes[node].loop) || in.in_switch) return false;
    add_pending(in.exits, node);
    return add(to, STATEMENT_BREAK, node);
}

/* After an inner loop or a switch, control may still be on its way out of the current loop. */
static void add_far_jumps(Structurer *s, Sequence *to, Scope in, NodeList *pending) {
    NodeList candidates = *pending;
    EACH(node, candidates) {
        Sequence jump = {0};
        if (add_jump(s, &jump, in, *node)) add_guarded(s, to, pending, *node, jump);
    }
}

static NodeList add_entered(Structurer *s, Sequence *to, Scope in, int node);

static NodeList add_edge_taken(Structurer *s, Sequence *to, Scope in, int from, const FlowEdge *edge) {
    NodeList pending = {0};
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
static NodeList add_if(Structurer *s, Sequence *to, Scope in, int node) {
    Sequence arms[2] = {{0}, {0}}, after = {0};
    NodeList pending[2];
    for (int i = 0; i < 2; i++) pending[i] = add_edge_taken(s, &arms[i], in, node, &s->nodes[node].edges.at[i]);
    if (!pending[0].count || !pending[1].count) {
        int goes_on = pending[0].count ? 0 : pending[1].count ? 1 : arms[1].weight >= arms[0].weight;
        after = arms[goes_on];
        arms[goes_on] = (Sequence){0};
    }
    Statement *branch = add(to, STATEMENT_IF, node);
    for (int i = 0; i < 2; i++) add_arm(to, branch, arms[i]);
    splice(to, after);
    merge_pending(&pending[0], pending[1]);
    return pending[0];
}

static NodeList add_switch(Structurer *s, Sequence *to, Scope in, int node) {
    NodeList pending = {0};
    Statement *choice = add(to, STATEMENT_SWITCH, node);
    EACH(edge, s->nodes[node].edges) {
        Sequence arm = {0};
        merge_pending(&pending, add_edge_taken(s, &arm, (Scope){in.loop, in.exits, true}, node, edge));
        add_arm(to, choice, arm);
    }
    add_far_jumps(s, to, in, &pending);
    return pending;
}

static void add_followers(Structurer *s, Sequence *to, Scope in, const Place *leader, NodeList *pending) {
    EACH(node, leader->followers) {
        Sequence code = {0};
        NodeList onward = add_entered(s, &code, in, *node);
        add_guarded(s, to, pending, *node, code);
        merge_pending(pending, onward);
    }
}

static NodeList add_node(Structurer *s, Sequence *to, Scope in, int node) {
    const FlowNode *n = &s->nodes[node];
    NodeList pending = {0};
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

static NodeList add_entered(Structurer *s, Sequence *to, Scope in, int node) {
    if (!is_header(s, node)) return add_node(s, to, in, node);
    NodeList pending = {0};
    Sequence body = {0};
    add_node(s, &body, (Scope){s->nodes[node].loop, &pending, false}, node);
    add_arm(to, add(to, STATEMENT_LOOP, node), body);
    add_far_jumps(s, to, in, &pending);
    add_followers(s, to, in, &s->as_loop[node], &pending);
    return pending;
}

static Structure build_structure(LoopForest forest, int deepest) {
    size_t count = forest.nodes.count;
    Structurer s = {{forest, .needs_label = NEW_ARRAY(bool, count)},
                    forest.nodes.at,
                    NEW_ARRAY(Place, count),
                    NEW_ARRAY(Place, count),
                    deepest};
    place_nodes(&s);
    add_node(&s, &s.result.body, (Scope){0}, 0);
    return s.result;
}

/* Drivers nest all that follows a conditional return, and that includes the later arms of a switch. */
static int nesting_of(Sequence code, bool *returns) {
    int deepest = 0, after_returns = 0;
    for (const Statement *s = code.first; s; s = s->next) {
        bool may_return = s->kind == STATEMENT_RETURN;
        int returning_arms = 0;
        EACH(arm, s->arms) {
            bool arm_returns = false;
            int depth = after_returns + returning_arms + 1 + nesting_of(*arm, &arm_returns);
            deepest = MAX(deepest, depth);
            returning_arms += arm_returns && s->kind == STATEMENT_SWITCH;
            may_return |= arm_returns;
        }
        after_returns += MAX(returning_arms, (int)may_return);
        *returns |= may_return;
    }
    return deepest;
}

Structure structure_within(Value function, int most_nesting) {
    LoopForest forest = find_loops(function);
    absorb_exit_blocks(&forest);
    Structure shape = build_structure(forest, DEEPEST);
    for (int deepest = most_nesting; deepest && nesting_of(shape.body, &(bool){false}) > most_nesting; deepest /= 2)
        shape = build_structure(forest, deepest);
    return shape;
}
