/* Address canonicalisation and straight-line strength reduction. A variant that assumes short slots knows that every
 * offset fits 32 bits, so it may compute offsets modulo 2^32, in any order. Each address becomes a *root* plus a
 * constant, which costs a GPU nothing. Accesses share roots, or step from one root to the next:
 *
 *     a[(size_t)(y + 1) * w + x + 1]; a[y * w + x]   =>   r = a + (int)(w + x + w * y); r[1]; (r - w)[0]
 *
 * A root itself may lie outside the slot, but by so little that its offset still fits; see NAM_SHORT_SLOT_BYTES. */
#include "gpu/variant.h"

#include "analysis/address.h"
#include "analysis/graph.h"
#include "analysis/polynomial.h"
#include "ir/build.h"
#include "ir/llvm_passes.h"

#include <stdlib.h>

/* In bytes. It is half the margin that NAM_SHORT_SLOT_BYTES leaves, since a step involves two constants. */
#define LARGEST_CONSTANT (((INT64_C(1) << 31) - (int64_t)NAM_SHORT_SLOT_BYTES) / 2)

enum { MOST_COMPARED = 64 }; /* earlier roots */

/* base + unit * index */
typedef struct {
    Value base, value;
    int64_t unit;
    Polynomial index;
    int node; /* of an access that uses it */
} Root;

typedef struct {
    const Kernel *nam;
    Polynomials *polynomials;
    FlowGraph flow;
    DominatorTree dominators;
    LIST(Root) roots;
} Narrower;

static bool is_object(Value pointer) {
    return LLVMIsAAllocaInst(pointer) || (LLVMIsAGlobalVariable(pointer) && !is_argument_buffer(pointer));
}

/* Whether a pointer lies within a slot or an object, and not merely on the way to one. */
static bool is_short_base(const Narrower *n, Value pointer, Map *seen) {
    if (is_object(pointer) || loaded_slot(n->nam, pointer) || !set_add(seen, pointer)) return true;
    if (opcode_of(pointer) == LLVMGetElementPtr)
        return LLVMIsInBounds(pointer) && is_short_base(n, operand(pointer, 0), seen);
    if (!LLVMIsAPHINode(pointer) && !LLVMIsASelectInst(pointer)) return false;
    for (unsigned i = LLVMIsASelectInst(pointer) ? 1 : 0; i < operand_count(pointer); i++)
        if (!is_short_base(n, operand(pointer, i), seen)) return false;
    return true;
}

static int64_t common_divisor(int64_t a, int64_t b) { return b ? common_divisor(b, a % b) : llabs(a); }

/* Returns false if the address does not suit. `offset` is in bytes. */
static bool take_apart(Narrower *n, Value address, Root *root, int64_t *offset) {
    AddressSum sum = sum_of_address(address);
    if (!sum.terms.count || !is_short_base(n, sum.base, &(Map){0})) return false;
    *root = (Root){.base = sum.base};
    EACH(term, sum.terms) {
        if (term->scale < -LARGEST_CONSTANT || term->scale > LARGEST_CONSTANT) return false;
        root->unit = common_divisor(root->unit, term->scale);
    }
    if (!root->unit) return false; /* every element is empty */
    EACH(term, sum.terms)
        root->index = polynomial_sum(n->polynomials, root->index, polynomial_of(n->polynomials, term->index),
                                     (uint32_t)(term->scale / root->unit));
    *offset = sum.offset;
    if (*offset < -LARGEST_CONSTANT || *offset > LARGEST_CONSTANT) return false;
    if (!root->index.count || root->index.at[0].degree) return true;
    int64_t with_constant = *offset + (int32_t)root->index.at[0].coefficient * root->unit;
    if (llabs(with_constant) > LARGEST_CONSTANT) return true;
    *offset = with_constant;
    root->index = (Polynomial){root->index.at + 1, root->index.count - 1, 0};
    return true;
}

static Value build_step(Value from, int64_t unit, Polynomial index) {
    Value count = build_polynomial(index);
    return LLVMBuildGEP2(builder(), LLVMArrayType2(i8, (uint64_t)unit), from, &count, 1, "");
}

/* How well a step between two roots suits. A constant of the dispatch may be hoisted, or folded by the driver. */
typedef enum { STEP_UNFIT, STEP_MULTIPLE, STEP_SINGLE, STEP_NONE } StepKind;

static StepKind kind_of(const Narrower *n, Polynomial step) {
    if (!step.count) return STEP_NONE;
    if (step.count > 1 || !is_dispatch_constant(n->polynomials, step.at)) return STEP_UNFIT;
    return step.at[0].coefficient == 1 ? STEP_SINGLE : STEP_MULTIPLE;
}

/* A step starts only from the root of an access that has run, which proves that root to be near the slot. */
static Value build_root(Narrower *n, const Root *root) {
    StepKind best = STEP_UNFIT;
    Value from = root->base;
    Polynomial index = root->index;
    for (size_t back = 1; back <= MIN(n->roots.count, MOST_COMPARED); back++) {
        const Root *earlier = &n->roots.at[n->roots.count - back];
        if (earlier->base != root->base || earlier->unit != root->unit) continue;
        Polynomial step = polynomial_sum(n->polynomials, root->index, earlier->index, -1u);
        StepKind kind = kind_of(n, step);
        if (kind > best && (kind == STEP_NONE || !is_object(root->base)) &&
            dominates(&n->dominators, earlier->node, root->node))
            best = kind, from = earlier->value, index = step;
    }
    return index.count ? build_step(from, root->unit, index) : from;
}

static void narrow_address(Narrower *n, Value access, int node) {
    Root root;
    int64_t offset;
    if (!take_apart(n, address_of(access), &root, &offset)) return;
    insert_before(access);
    root.node = node;
    root.value = build_root(n, &root);
    PUSH(n->roots, root);
    LLVMSetOperand(access, address_index(access), offset ? ir_offset(root.value, ir_i64(offset)) : root.value);
}

void narrow_addresses(Kernel *nam) {
    if (!(variant_of(nam)->assumes & NAM_ASSUMES_SHORT_SLOTS)) return;
    run_llvm(nam->module, "function(early-cse)");
    EACH_FUNCTION(function, nam->module) {
        if (LLVMIsDeclaration(function)) continue;
        Narrower n = {nam, .polynomials = find_polynomials(function), .flow = flow_graph_of(function)};
        n.dominators = find_dominators(&n.flow.graph, 0);
        NodeList order = reverse_postorder(&n.flow.graph, 0);
        EACH(node, order)
            EACH_INSTRUCTION(access, n.flow.blocks.at[*node])
                if (is_access(access)) narrow_address(&n, access, *node);
    }
    run_llvm(nam->module, "function(adce,early-cse,loop-mssa(licm),early-cse)");
}
