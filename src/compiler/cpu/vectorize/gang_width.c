/* The vectorisation factor of a main loop. A gang whose every instruction waits for the one before leaves the processor
 * idle, and so does one that spends its time on uniform work. Such a loop gets wider gangs, with several registers to
 * each value, as long as those fit. LLVM's loop vectoriser calls this the interleave count. */
#include "cpu/vectorize/shapes.h"

#include "analysis/calls.h"

/* In cycles, and in instructions for each cycle. */
enum {
    SHORT_LATENCY = 1,
    USUAL_LATENCY = 4,
    LONG_LATENCY = 14,
    GATHER_LATENCY = 32,
    BRANCH_LATENCY = 10,
    VECTOR_RATE = 2,
    SCALAR_RATE = 4
};

/* In instructions: how far a processor looks ahead, into the next gang. */
enum { WINDOW = 128 };

/* Registers for each value of the usual size: fewer where lanes wait for each other to leave a loop. */
enum { MOST_REGISTERS = 4, MOST_IF_DIVERGING = 2 };

/* At every edge, the wide main loop and the narrow one each test all their guards. */
enum { MOST_GUARDS = 16 };

static const double LEAST_GAIN = 1.2;

typedef struct {
    const GangShapes *shapes;
    const InstructionSet *isa;
    unsigned lanes;
} Trial;

static unsigned registers_for(Trial t, Value value) {
    if (type_of(value) == void_type || shape_of(t.shapes, value).kind == SHAPE_EXACT) return 0;
    if (type_of(value) == i1 && t.isa->has_mask_registers) return 0;
    uint64_t bytes = (type_of(value) == i1 ? 4 : size_of(type_of(value))) * t.lanes;
    return (unsigned)MAX(bytes / t.isa->register_bytes, 1);
}

/* The time, counted in instructions, of a value's last use. A value that is made before a loop and used in it, or that
 * goes round it, lasts until the loop's end. */
static size_t last_use(const LoopForest *loops, const Map *times, Value value) {
    size_t last = 0;
    EACH_USER(user, value) {
        Value until = user;
        const Loop *loop = loop_at(loops, block_of(user));
        bool goes_round = is_header_phi(loop, user);
        if (goes_round && !varies_in(loop, value)) goes_round = false, loop = loop->parent;
        for (; loop && (goes_round || !varies_in(loop, value)); goes_round = false, loop = loop->parent)
            until = LLVMGetBasicBlockTerminator(latch_of(loop));
        last = MAX(last, map_get(times, until).number);
    }
    return last;
}

static unsigned most_live_registers(Trial t) {
    ValueList order = {0};
    Map times = {0};
    EACH_IN_FUNCTION(instruction, t.shapes->function) {
        map_at(&times, instruction)->number = order.count;
        PUSH(order, instruction);
    }
    unsigned *freed = NEW_ARRAY(unsigned, order.count), live = 0, most = 0;
    for (size_t time = 0; time < order.count; time++) {
        size_t last = last_use(&t.shapes->loops, &times, order.at[time]);
        unsigned own = last > time ? registers_for(t, order.at[time]) : 0;
        freed[last] += own;
        live += own - freed[time];
        most = MAX(most, live);
    }
    return most;
}

static bool is_slow(Value instruction) {
    return opcode_of(instruction) == LLVMFDiv || is_division(instruction) || is_llvm_intrinsic(instruction, "sqrt");
}

static bool is_gathered(Trial t, Value instruction) {
    return is_scattered(t.shapes, instruction) && !has_flag(instruction, RARE);
}

static size_t latency_of(Trial t, Value instruction) {
    if (LLVMIsALoadInst(instruction) && is_gathered(t, instruction)) return GATHER_LATENCY;
    if (LLVMIsAPHINode(instruction) || LLVMIsALoadInst(instruction)) return 0;
    if (is_slow(instruction)) return LONG_LATENCY;
    return is_float(type_of(instruction)) || opcode_of(instruction) == LLVMMul ? USUAL_LATENCY : SHORT_LATENCY;
}

/* The cycles for which an instruction occupies the processor's ports. */
static double work_of(Trial t, Value instruction) {
    if (LLVMIsAPHINode(instruction) || LLVMIsAReturnInst(instruction) || is_call_to(instruction, INTRINSIC_LANE) ||
        is_affine(t.shapes, instruction))
        return 0;
    if (is_gathered(t, instruction) || (defined_callee(instruction) && !is_library(defined_callee(instruction))))
        return t.lanes;
    unsigned registers = registers_for(
        t, LLVMIsAStoreInst(instruction) || LLVMIsACmpInst(instruction) ? operand(instruction, 0) : instruction);
    return registers ? (double)registers / VECTOR_RATE * (is_slow(instruction) ? LONG_LATENCY : 1) : 1.0 / SCALAR_RATE;
}

/* The greater of the work and the critical path, for a loop's own blocks. NULL stands for the blocks in no loop. */
static double cycles_in(Trial t, const Loop *loop) {
    Map ready = {0};
    double work = 0, path = 0, branches = 0;
    EACH(node, t.shapes->loops.nodes) {
        if (node->loop != loop) continue;
        if (loop && divergence_at(&t.shapes->divergence, node->block).diverges) branches += BRANCH_LATENCY;
        EACH_INSTRUCTION(instruction, node->block) {
            work += work_of(t, instruction);
            if (is_exact(t.shapes, instruction)) continue;
            size_t start = 0;
            for (unsigned i = 0; i < operand_count(instruction); i++)
                start = MAX(start, map_get(&ready, operand(instruction, i)).number);
            map_at(&ready, instruction)->number = start += latency_of(t, instruction);
            path = MAX(path, (double)start);
        }
    }
    if (!loop) path *= MIN((double)ready.count / WINDOW, 1);
    return expected_iterations(loop) * MAX(work, path + branches);
}

static double cycles_for_each_cell(Trial t) {
    double total = cycles_in(t, NULL);
    EACH(loop, t.shapes->loops.loops) total += cycles_in(t, *loop);
    return total / t.lanes;
}

/* The size of a word, unless all that differs between the lanes is smaller. */
static uint64_t usual_size(const GangShapes *shapes) {
    uint64_t size = 1;
    EACH_IN_FUNCTION(value, shapes->function)
        if (shape_of(shapes, value).kind > SHAPE_EXACT) size = MAX(size, size_of(type_of(value)));
    return MIN(size, 4);
}

unsigned best_lanes(const GangShapes *shapes) {
    const InstructionSet *isa = shapes->code->isa;
    bool diverges = false, has_streams = calls_to(shapes->code->nam.module, INTRINSIC_READ_ROWS).count;
    EACH(loop, shapes->loops.loops) diverges |= is_divergent_loop(shapes, *loop);
    /* Processors prefetch only so many long rows at once. A divergent loop waits enough to hide some spills. */
    unsigned most = shapes->guards.count > MOST_GUARDS ? 1
                    : diverges                         ? MOST_IF_DIVERGING
                    : has_streams                      ? 1
                                                       : MOST_REGISTERS;
    unsigned registers = diverges ? isa->registers * 3 / 2 : isa->registers;
    Trial best = {shapes, isa, shapes->lanes};
    for (Trial wider = best;
         (wider.lanes *= 2) <= MIN(most * isa->register_bytes / usual_size(shapes), NAM_EXECUTOR_WIDEST);)
        if (most_live_registers(wider) <= registers &&
            cycles_for_each_cell(wider) * LEAST_GAIN <= cycles_for_each_cell(best))
            best = wider;
    return best.lanes;
}
