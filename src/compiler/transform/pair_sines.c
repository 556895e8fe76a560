/* The sine and the cosine of one angle share nearly all their work, which the optimiser cannot see once each has been
 * inlined with its branches. So two such calls in one block become one, which gives the same bits:
 *
 *     c = cosf(k * x); s = sinf(k * x);   =>   sincosf(k * x, &s, &c); */
#include "analysis/speculation.h"
#include "ir/build.h"
#include "transform/inline_calls.h"

enum { MOST_DEPTH = 6, MOST_PENDING = 32 };

typedef struct {
    const char *sine, *cosine, *both;
} Names;

static const Names of_floats = {"sinf", "cosf", "sincosf"}, of_doubles = {"sin", "cos", "sincos"};

static const Names *names_for(Value call) { return type_of(call) == f32 ? &of_floats : &of_doubles; }

static bool calls_library(Value call, const char *name) {
    return callee_of(call) && equal(callee_name(call), name) && is_library(callee_of(call));
}

static bool is_sine(Value call) { return calls_library(call, names_for(call)->sine); }
static bool is_cosine(Value call) { return calls_library(call, names_for(call)->cosine); }

static bool keeps_memory(Value instruction) {
    return is_plain_load(instruction) || is_speculatable(instruction) || is_sine(instruction) || is_cosine(instruction);
}

/* Loads have the same number if nothing between them may write. Those of other blocks have none. */
static bool is_same_operation(const Map *epochs, Value a, Value b) {
    if (opcode_of(a) != opcode_of(b) || type_of(a) != type_of(b)) return false;
    if (is_plain_load(a)) return map_get(epochs, a).number && map_get(epochs, a).number == map_get(epochs, b).number;
    if (LLVMIsAGetElementPtrInst(a))
        return operand_count(a) == operand_count(b) && LLVMGetGEPSourceElementType(a) == LLVMGetGEPSourceElementType(b);
    return LLVMIsABinaryOperator(a) || LLVMIsACastInst(a) || opcode_of(a) == LLVMFNeg;
}

static bool is_same_value(const Map *epochs, Value a, Value b, int depth) {
    if (a == b) return true;
    if (!depth || !LLVMIsAInstruction(a) || !LLVMIsAInstruction(b) || !is_same_operation(epochs, a, b)) return false;
    for (unsigned i = 0; i < operand_count(a); i++)
        if (!is_same_value(epochs, operand(a, i), operand(b, i), depth - 1)) return false;
    return true;
}

static void call_once(Value first, Value second) {
    Type type = type_of(first);
    insert_before(first);
    Value sine = ir_variable(type), cosine = ir_variable(type);
    ir_call_named(names_for(first)->both, void_type, VALUES(operand(first, 0), sine, cosine));
    sine = ir_load(type, sine, 0);
    cosine = ir_load(type, cosine, 0);
    replace(second, is_sine(second) ? sine : cosine);
    replace(first, is_sine(first) ? sine : cosine);
}

/* Appends each pair's two calls to `pairs`. */
static void find_pairs(Block block, ValueList *pairs) {
    Map epochs = {0};
    ValueList pending = {0};
    size_t epoch = 1;
    EACH_INSTRUCTION(call, block) {
        epoch += !keeps_memory(call);
        if (is_plain_load(call)) map_at(&epochs, call)->number = epoch;
        if (!is_sine(call) && !is_cosine(call)) continue;
        Value *partner = NULL;
        EACH(other, pending)
            if (is_sine(*other) != is_sine(call) &&
                is_same_value(&epochs, operand(*other, 0), operand(call, 0), MOST_DEPTH))
                partner = other;
        if (partner) {
            PUSH(*pairs, *partner);
            PUSH(*pairs, call);
            *partner = pending.at[--pending.count];
        } else if (pending.count < MOST_PENDING) {
            PUSH(pending, call);
        }
    }
}

static bool has_own(Module module, const char *name) {
    Value function = LLVMGetNamedGlobal(module, name) ?: LLVMGetNamedFunction(module, name);
    return function && !(LLVMIsAFunction(function) && is_library(function));
}

/* The results pass through memory, which would be slow unless the call is inlined. */
void pair_sines(Kernel *nam) {
    ValueList pairs = {0};
    EACH_FUNCTION(function, nam->module)
        EACH_BLOCK(block, function) find_pairs(block, &pairs);
    if (!pairs.count || !inlines_all_calls(nam) || has_own(nam->module, "sincos") || has_own(nam->module, "sincosf"))
        return;
    for (size_t i = 0; i < pairs.count; i += 2) call_once(pairs.at[i], pairs.at[i + 1]);
    link_library(nam);
}
