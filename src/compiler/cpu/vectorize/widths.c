/* A gang whose every step waits for the last leaves the processor idle, and so does one that spends its time on what
 * the lanes share. Its run gets wider gangs, with several registers to each value, as long as those fit. */
#include "cpu/vectorize/shapes.h"

#include "analysis/calls.h"

/* In cycles, and in instructions for each cycle. */
enum { SHORT_LATENCY = 1, USUAL_LATENCY = 4, LONG_LATENCY = 14, VECTOR_RATE = 2, SCALAR_RATE = 4 };

/* In instructions: how far a processor looks ahead, into the next gang. */
enum { WINDOW = 128 };

/* For each value of the usual size: fewer where lanes wait for each other to leave a loop. */
enum { MOST_REGISTERS = 4, MOST_IF_DIVERGING = 2 };

/* The wide run and the narrow one each settle all their hopes, at every edge. */
enum { MOST_HOPES = 16 };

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

/* The time, counted in instructions, of a value's last use. One made before a loop lasts through it. */
static size_t last_use(const Outline *blocks, const Map *times, Value value) {
    size_t last = 0;
    EACH_USER(user, value) {
        Value until = user;
        int loop = blocks->at[place_of(blocks, block_of(user))].loop;
        bool goes_round = LLVMIsAPHINode(user) && loop == place_of(blocks, block_of(user));
        if (goes_round && !is_made_in_loop(blocks, value, loop)) goes_round = false, loop = blocks->at[loop].outer;
        for (; loop != NO_NODE && (goes_round || !is_made_in_loop(blocks, value, loop)); goes_round = false) {
            until = LLVMGetBasicBlockTerminator(blocks->at[blocks->at[loop].latch].block);
            loop = blocks->at[loop].outer;
        }
        last = MAX(last, map_get(times, until).number);
    }
    return last;
}

static unsigned most_live_registers(Trial t) {
    const Outline *blocks = t.shapes->blocks;
    ValueList order = {0};
    Map times = {0};
    for (int place = 0; place < blocks->count; place++) {
        EACH_INSTRUCTION(instruction, blocks->at[place].block) {
            map_at(&times, instruction)->number = order.count;
            PUSH(order, instruction);
        }
    }
    unsigned *freed = NEW_ARRAY(unsigned, order.count), live = 0, most = 0;
    for (size_t time = 0; time < order.count; time++) {
        size_t last = last_use(blocks, &times, order.at[time]);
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

static size_t latency_of(Value instruction) {
    if (LLVMIsAPHINode(instruction) || LLVMIsALoadInst(instruction)) return 0;
    if (is_slow(instruction)) return LONG_LATENCY;
    return is_float(type_of(instruction)) || opcode_of(instruction) == LLVMMul ? USUAL_LATENCY : SHORT_LATENCY;
}

/* The cycles for which it keeps the processor's ports. */
static double work_of(Trial t, Value instruction) {
    if (LLVMIsAPHINode(instruction) || LLVMIsAReturnInst(instruction) || is_call_to(instruction, INTRINSIC_LANE) ||
        is_steady(t.shapes, instruction))
        return 0;
    bool is_scattered = is_access(instruction) && !is_contiguous(t.shapes, instruction) &&
                        !is_uniform(shape_of(t.shapes, address_of(instruction)));
    if (is_scattered || (defined_callee(instruction) && !is_library(defined_callee(instruction)))) return t.lanes;
    unsigned registers = registers_for(
        t, LLVMIsAStoreInst(instruction) || LLVMIsACmpInst(instruction) ? operand(instruction, 0) : instruction);
    return registers ? (double)registers / VECTOR_RATE * (is_slow(instruction) ? LONG_LATENCY : 1) : 1.0 / SCALAR_RATE;
}

/* Blocks in no loop count as one. */
static double cycles_for_each_cell(Trial t) {
    const Outline *blocks = t.shapes->blocks;
    double total = 0;
    for (int loop = NO_NODE; loop < blocks->count; loop++) {
        Map ready = {0};
        double work = 0, path = 0, runs = 0;
        for (int place = 0; place < blocks->count; place++) {
            if (blocks->at[place].loop != loop) continue;
            runs = expected_runs(blocks, place);
            EACH_INSTRUCTION(instruction, blocks->at[place].block) {
                work += work_of(t, instruction);
                if (shape_of(t.shapes, instruction).kind == SHAPE_EXACT) continue;
                size_t start = 0;
                for (unsigned i = 0; i < operand_count(instruction); i++)
                    start = MAX(start, map_get(&ready, operand(instruction, i)).number);
                map_at(&ready, instruction)->number = start + latency_of(instruction);
                path = MAX(path, (double)(start + latency_of(instruction)));
            }
        }
        if (loop == NO_NODE) path *= MIN((double)ready.count / WINDOW, 1);
        total += runs * MAX(work, path);
    }
    return total / t.lanes;
}

/* That of a word, unless all that differs between the lanes is smaller. */
static uint64_t usual_size(const GangShapes *shapes) {
    uint64_t size = 1;
    EACH_IN_FUNCTION(value, shapes->blocks->function)
        if (shape_of(shapes, value).kind > SHAPE_EXACT) size = MAX(size, size_of(type_of(value)));
    return MIN(size, 4);
}

unsigned best_lanes(const GangShapes *shapes, const InstructionSet *isa) {
    unsigned most = shapes->hopes.count > MOST_HOPES ? 1 : MOST_REGISTERS;
    for (int place = 0; place < shapes->blocks->count; place++)
        if (shapes->at[place].diverges) most = MIN(most, MOST_IF_DIVERGING);
    Trial best = {shapes, isa, shapes->lanes};
    for (Trial wider = best;
         (wider.lanes *= 2) <= MIN(most * isa->register_bytes / usual_size(shapes), NAM_EXECUTOR_WIDEST);)
        if (most_live_registers(wider) <= isa->registers &&
            cycles_for_each_cell(wider) * LEAST_GAIN <= cycles_for_each_cell(best))
            best = wider;
    return best.lanes;
}
