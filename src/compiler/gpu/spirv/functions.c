/* Writes a function's statements (see structure.h) as SPIR-V's blocks. */
#include "gpu/spirv/translator.h"

#include "abi/launch.h"
#include "gpu/spirv/structure.h"
#include "ir/versions.h"
#include "support/limits.h"

/* Among SPIR-V's universal limits. */
enum { MOST_NESTING = 1023 };

typedef struct {
    SpirvId label;
    bool is_reached;
} JumpTarget;

/* A store to a variable. `reader` is the node of the phi that the variable stands for, or NO_NODE. */
typedef struct {
    SpirvId variable;
    Type type;
    int reader;
} VariableStore;

typedef struct {
    Translator *t;
    Value function;
    Structure shape;
    Map phi_variables;
    Map phi_entries; /* for each phi with many, a map from block to value */
    Map spans;       /* for each block, the Span of blocks in which its values are in scope */
    size_t blocks_seen, nesting;
    LIST(VariableStore) stores; /* so far */
    SpirvId label_variable, route_variable;
    JumpTarget *merge, *next_iteration; /* of the innermost loop */
    bool is_open;                       /* the current block has no terminator yet */
} Writer;

typedef struct {
    size_t first, last;
} Span;

static Block block_at(const Writer *w, int node) { return w->shape.forest.nodes.at[node].block; }

/* A value is in scope from its block to the end of the sequence that holds it. */
static void find_spans(Writer *w, Sequence code) {
    LIST(Span *) opened = {0};
    for (const Statement *s = code.first; s; s = s->next) {
        if (s->kind == STATEMENT_CODE && block_at(w, s->node)) {
            Span *seen = map_at(&w->spans, block_at(w, s->node))->pointer = NEW(Span);
            seen->first = ++w->blocks_seen;
            PUSH(opened, seen);
        }
        EACH(arm, s->arms) find_spans(w, *arm);
    }
    EACH(seen, opened) (*seen)->last = w->blocks_seen;
}

static bool is_used_out_of_scope(const Writer *w, Value value) {
    const Span *home = map_get(&w->spans, block_of(value)).pointer;
    EACH_USER(user, value) {
        bool is_phi = LLVMIsAPHINode(user);
        for (unsigned i = 0; i < (is_phi ? operand_count(user) : 1); i++) {
            if (is_phi && operand(user, i) != value) continue;
            const Span *place = map_get(&w->spans, is_phi ? LLVMGetIncomingBlock(user, i) : block_of(user)).pointer;
            if (place && (place->first < home->first || place->first > home->last)) return true;
        }
    }
    return false;
}

static SpirvId variable_for(const Writer *w, Map *variables, Value value) {
    MapValue *variable = map_at(variables, value);
    if (!variable->number)
        variable->number = add_variable(w->t, SpvStorageClassFunction, result_type_id(w->t, value), 0);
    return (SpirvId)variable->number;
}

static SpirvId word_variable(const Writer *w, SpirvId *variable) {
    if (!*variable) *variable = add_variable(w->t, SpvStorageClassFunction, unsigned_type(w->t, 32), 0);
    return *variable;
}

/* `held` is the value that the variable stands for. write_dummy_exit needs no parts: its driver has no matrix units. */
static void store_variable(Writer *w, Map *variables, Value held, int reader, SpirvId value) {
    SpirvId variable = variable_for(w, variables, held);
    if (!map_get(&w->t->parts, held).number) PUSH(w->stores, (VariableStore){variable, result_type(held), reader});
    emit_void(w->t, SpvOpStore, WORDS(variable, value));
}

static void write_code(Writer *w, Block block) {
    Translator *t = w->t;
    EACH_INSTRUCTION(instruction, block) {
        if (LLVMIsATerminatorInst(instruction)) break;
        SpirvId id = LLVMIsAPHINode(instruction) ? emit(t, SpvOpLoad, result_type_id(t, instruction),
                                                        WORDS(variable_for(w, &w->phi_variables, instruction)))
                                                 : translate_instruction(t, instruction);
        if (type_of(instruction) == void_type) continue;
        map_at(&t->ids, instruction)->number = id;
        if (is_used_out_of_scope(w, instruction)) store_variable(w, &t->variables, instruction, NO_NODE, id);
    }
}

static Value value_on_edge(Writer *w, Value phi, Block from) {
    enum { FEW_ENTRIES = 16 };
    if (operand_count(phi) <= FEW_ENTRIES) return incoming_from(phi, from);
    MapValue *entries = map_at(&w->phi_entries, phi);
    if (!entries->pointer) {
        entries->pointer = NEW(Map);
        for (unsigned i = 0; i < operand_count(phi); i++)
            map_at(entries->pointer, LLVMGetIncomingBlock(phi, i))->pointer = operand(phi, i);
    }
    return map_get(entries->pointer, from).pointer;
}

static void write_edge(Writer *w, const FlowEdge *edge) {
    if (edge->route != NO_NODE)
        emit_void(w->t, SpvOpStore,
                  WORDS(word_variable(w, &w->route_variable), word_constant(w->t, (uint32_t)edge->route)));
    if (!edge->to) return;
    EACH_PHI(phi, edge->to) {
        Value incoming = value_on_edge(w, phi, edge->from);
        uint32_t kind = (uint32_t)map_get(&w->t->parts, phi).number;
        if (LLVMIsUndef(incoming)) continue;
        SpirvId id = kind ? part_id(w->t, incoming, kind) : value_id(w->t, incoming);
        store_variable(w, &w->phi_variables, phi, edge->target, id);
    }
}

static JumpTarget new_target(const Writer *w) { return (JumpTarget){spirv_new_id(w->t->out), false}; }

static void end_block(Writer *w, SpvOp op, WordList operands) {
    emit_void(w->t, op, operands);
    w->is_open = false;
}

static void jump(Writer *w, JumpTarget *to) {
    to->is_reached = true;
    end_block(w, SpvOpBranch, WORDS(to->label));
}

static void begin_block(Writer *w, SpirvId label) {
    emit_void(w->t, SpvOpLabel, WORDS(label));
    w->is_open = true;
}

static void begin_merge(Writer *w, JumpTarget merge) {
    begin_block(w, merge.label);
    if (!merge.is_reached) end_block(w, SpvOpUnreachable, NO_WORDS);
}

static void write_sequence(Writer *w, Sequence code);

static void nest(Writer *w) {
    check_limit(++w->nesting, MOST_NESTING, "levels of nested control flow, of which a loop takes two",
                "nest fewer loops");
}

static void write_arm(Writer *w, SpirvId label, Sequence arm, JumpTarget *merge) {
    begin_block(w, label);
    nest(w);
    write_sequence(w, arm);
    w->nesting--;
    if (w->is_open) jump(w, merge);
}

static void write_if(Writer *w, SpirvId test, Sequence yes, Sequence no) {
    JumpTarget merge = new_target(w);
    SpirvId labels[2] = {yes.first ? new_target(w).label : merge.label, no.first ? new_target(w).label : merge.label};
    merge.is_reached = !yes.first || !no.first;
    emit_void(w->t, SpvOpSelectionMerge, WORDS(merge.label, SpvSelectionControlMaskNone));
    end_block(w, SpvOpBranchConditional, WORDS(test, labels[0], labels[1]));
    if (yes.first) write_arm(w, labels[0], yes, &merge);
    if (no.first) write_arm(w, labels[1], no, &merge);
    begin_merge(w, merge);
}

static SpirvId load_word(Writer *w, SpirvId *variable) {
    return emit(w->t, SpvOpLoad, unsigned_type(w->t, 32), WORDS(word_variable(w, variable)));
}

static void write_guard(Writer *w, const Statement *guard) {
    SpirvId label = load_word(w, &w->label_variable), wanted = word_constant(w->t, (uint32_t)guard->node);
    write_if(w, emit(w->t, SpvOpIEqual, type_id(w->t, i1), WORDS(label, wanted)), guard->arms.at[0], (Sequence){0});
}

/* The first edge is the default. Arms have consecutive labels. */
static void write_switch(Writer *w, const Statement *choice) {
    const FlowNode *node = &w->shape.forest.nodes.at[choice->node];
    Value original = node->block ? LLVMGetBasicBlockTerminator(node->block) : NULL;
    WordList words = {0};
    PUSH(words, original ? operand_id(w->t, original, 0) : load_word(w, &w->route_variable));
    JumpTarget merge = new_target(w);
    Map labels = {0};
    for (size_t i = 0; i < node->edges.count; i++) {
        SpirvId label = new_target(w).label;
        if (original) map_at(&labels, node->edges.at[i].to)->number = label;
        if (i && !original) PUSH(words, (uint32_t)node->edges.at[i].target);
        if (!i || !original) PUSH(words, label);
    }
    for (unsigned i = 1; original && i < LLVMGetNumSuccessors(original); i++) {
        SpirvId label = (SpirvId)map_get(&labels, LLVMGetSuccessor(original, i)).number;
        if (label != words.at[1])
            spirv_append_words(&words, WORDS((uint32_t)LLVMConstIntGetZExtValue(case_value(original, i)), label));
    }
    check_cases(words.count / 2 - 1);
    emit_void(w->t, SpvOpSelectionMerge, WORDS(merge.label, SpvSelectionControlMaskNone));
    end_block(w, SpvOpSwitch, words);
    for (size_t i = 0; i < choice->arms.count; i++) write_arm(w, words.at[1] + (SpirvId)i, choice->arms.at[i], &merge);
    begin_merge(w, merge);
}

/* Older lavapipe keeps a value for a lane that has left a loop only if the value passes through a real phi at the
 * exit. So each loop has a second exit, never taken, at which its results are different. Other drivers fold it away. */
static void write_dummy_exit(Writer *w, const Statement *repeat, size_t first_store) {
    const FlowNode *nodes = w->shape.forest.nodes.at;
    Map cleared = {0};
    for (const VariableStore *store = w->stores.at + first_store; store < w->stores.at + w->stores.count; store++) {
        bool stays_inside =
            store->reader != NO_NODE && loop_contains(nodes[repeat->node].loop, nodes[store->reader].loop);
        if (!stays_inside && set_add(&cleared, LLVMConstInt(i32, store->variable, false)))
            emit_void(w->t, SpvOpStore, WORDS(store->variable, value_id(w->t, LLVMConstNull(store->type))));
    }
    jump(w, w->merge);
}

static void write_loop_body(Writer *w, const Statement *repeat) {
    SpirvId rest = new_target(w).label, dummy_exit = new_target(w).label;
    /* Each loop has a test of its own: the driver would know the outcome of an outer loop's. */
    SpirvId never = emit(w->t, SpvOpIEqual, type_id(w->t, i1), WORDS(w->t->opaque_zero, word_constant(w->t, rest)));
    emit_void(w->t, SpvOpSelectionMerge, WORDS(rest, SpvSelectionControlMaskNone));
    end_block(w, SpvOpBranchConditional, WORDS(never, dummy_exit, rest));
    size_t first_store = w->stores.count;
    write_arm(w, rest, repeat->arms.at[0], w->next_iteration);
    begin_block(w, dummy_exit);
    write_dummy_exit(w, repeat, first_store);
}

static SpvLoopControlMask loop_control(Block header) {
    if (!header) return SpvLoopControlMaskNone;
    EACH_USER(branch, LLVMBasicBlockAsValue(header)) {
        if (!LLVMIsATerminatorInst(branch)) continue;
        if (is_kept_rolled(block_of(branch))) return SpvLoopControlDontUnrollMask;
        if (has_loop_hint(block_of(branch), UNROLL_IF_COUNTED)) return SpvLoopControlUnrollMask;
    }
    return SpvLoopControlMaskNone;
}

static void write_loop(Writer *w, const Statement *repeat) {
    JumpTarget header = new_target(w), body = new_target(w), merge = new_target(w), next_iteration = new_target(w);
    JumpTarget *outer_merge = w->merge, *outer_next = w->next_iteration;
    w->merge = &merge, w->next_iteration = &next_iteration;
    jump(w, &header);
    begin_block(w, header.label);
    emit_void(w->t, SpvOpLoopMerge, WORDS(merge.label, next_iteration.label, loop_control(block_at(w, repeat->node))));
    jump(w, &body);
    begin_block(w, body.label);
    nest(w);
    write_loop_body(w, repeat);
    w->nesting--;
    begin_block(w, next_iteration.label);
    jump(w, &header);
    w->merge = outer_merge, w->next_iteration = outer_next;
    begin_merge(w, merge);
}

/* Unreachable code returns too: a driver would take OpUnreachable as permission to drop the branch and its barriers. */
static void write_return(Writer *w, Value exit) {
    Type type = return_type(w->function);
    if (type == void_type) return end_block(w, SpvOpReturn, NO_WORDS);
    end_block(w, SpvOpReturnValue,
              WORDS(value_id(w->t, exit && operand_count(exit) ? operand(exit, 0) : LLVMConstNull(type))));
}

static void write_statement(Writer *w, const Statement *s) {
    Block block = block_at(w, s->node);
    Value terminator = block ? LLVMGetBasicBlockTerminator(block) : NULL;
    switch (s->kind) {
    case STATEMENT_CODE: return block ? write_code(w, block) : (void)0;
    case STATEMENT_EDGE: return write_edge(w, s->edge);
    case STATEMENT_IF: return write_if(w, value_id(w->t, LLVMGetCondition(terminator)), s->arms.at[0], s->arms.at[1]);
    case STATEMENT_SWITCH: return write_switch(w, s);
    case STATEMENT_GUARD: return write_guard(w, s);
    case STATEMENT_LOOP: return write_loop(w, s);
    case STATEMENT_BREAK: return jump(w, w->merge);
    case STATEMENT_CONTINUE: return jump(w, w->next_iteration);
    case STATEMENT_RETURN: return write_return(w, terminator);
    case STATEMENT_LABEL:
        if (w->shape.needs_label[s->node])
            emit_void(w->t, SpvOpStore,
                      WORDS(word_variable(w, &w->label_variable), word_constant(w->t, (uint32_t)s->node)));
    }
}

static void write_sequence(Writer *w, Sequence code) {
    for (const Statement *s = code.first; s; s = s->next) write_statement(w, s);
    for (const Statement *s = code.first; s; s = s->next)
        if (s->kind == STATEMENT_CODE && block_at(w, s->node))
            EACH_INSTRUCTION(instruction, block_at(w, s->node)) map_at(&w->t->ids, instruction)->number = 0;
}

SpirvId function_id(Translator *t, Value function) {
    MapValue *id = map_at(&t->functions, function);
    if (!id->number) id->number = spirv_new_id(t->out);
    return (SpirvId)id->number;
}

static void open_function(Translator *t, Value function) {
    WordList types = {0};
    PUSH(types, type_id(t, return_type(function)));
    for (unsigned i = 0; i < LLVMCountParams(function); i++)
        PUSH(types, type_id(t, type_of(LLVMGetParam(function, i))));
    SpirvId type = spirv_type(t->out, SpvOpTypeFunction, types);
    spirv_write(t->out, SECTION_FUNCTIONS, SpvOpFunction,
                WORDS(types.at[0], function_id(t, function), SpvFunctionControlMaskNone, type));
    for (unsigned i = 0; i < LLVMCountParams(function); i++) {
        SpirvId formal = spirv_new_id(t->out);
        map_at(&t->ids, LLVMGetParam(function, i))->number = formal;
        spirv_write(t->out, SECTION_FUNCTIONS, SpvOpFunctionParameter, WORDS(types.at[i + 1], formal));
    }
    spirv_write(t->out, SECTION_FUNCTIONS, SpvOpLabel, WORDS(spirv_new_id(t->out)));
}

void translate_function(Translator *t, Value function) {
    Writer w = {t, function, structure_within(function, t->most_nesting), .is_open = true};
    t->ids = t->variables = (Map){0};
    find_spans(&w, w.shape.body);
    open_function(t, function);
    t->load_offset = emit(t, SpvOpUConvert, unsigned_type(t, 64), WORDS(emit_hidden_zero(t, NAM_TRAIT_LAVAPIPE)));
    t->opaque_zero = emit_hidden_zero(t, NAM_TRAIT_OLD_LAVAPIPE);
    t->opaque_false = emit(t, SpvOpINotEqual, type_id(t, i1), WORDS(t->opaque_zero, word_constant(t, 0)));
    write_sequence(&w, w.shape.body);
    if (w.is_open) write_return(&w, NULL);
    spirv_end_function(t->out);
}
