/* A GPU's cells cover an array together, each striding far ahead. One gang running such a loop to its end would use a
 * line here and a line there, in a few sets of the cache. So in a tile the gangs take turns of a few iterations. */
#include "cpu/vectorize/shapes.h"

enum { DEEPEST = 8 };

Value increment_of(Value next, Value phi) {
    if (opcode_of(next) != LLVMAdd && (opcode_of(next) != LLVMGetElementPtr || operand_count(next) != 2)) return NULL;
    unsigned own = operand(next, 1) == phi;
    return operand(next, own) == phi && is_integer(type_of(operand(next, !own))) ? operand(next, !own) : NULL;
}

static bool is_far_step(const Outline *blocks, Value step, Value phi, int header) {
    Value distance = increment_of(step, phi);
    return distance && !LLVMIsAConstant(distance) && !is_made_in_loop(blocks, distance, header);
}

static bool strides_far(const Outline *blocks, Value value, int header, int depth) {
    if (depth == DEEPEST || !is_made_in_loop(blocks, value, header) || is_access(value)) return false;
    for (unsigned i = 0; i < operand_count(value); i++)
        if (LLVMIsAPHINode(value) ? is_far_step(blocks, operand(value, i), value, header)
                                  : strides_far(blocks, operand(value, i), header, depth + 1))
            return true;
    return false;
}

bool takes_turns(const GangShapes *shapes, int header) {
    const Outline *blocks = shapes->blocks;
    bool streams = false;
    for (int place = header; place <= blocks->at[header].latch; place++) {
        EACH_INSTRUCTION(instruction, blocks->at[place].block) {
            bool has_own_turns = is_call_to(instruction, INTRINSIC_IN_EVERY_LANE);
            if (has_own_turns || is_collective(instruction) || blocks->at[place].loop != header) return false;
            streams |= is_access(instruction) && is_contiguous(shapes, instruction) &&
                       !is_thread_memory(address_of(instruction)) &&
                       strides_far(blocks, address_of(instruction), header, 0);
        }
    }
    return streams;
}
