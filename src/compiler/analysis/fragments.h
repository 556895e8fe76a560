/* The parts of fragments; see <nam/matrix.h>. In IR a part is an i32, its handle, so that every pass can move it like
 * any other value. Only the emitter gives it a type of its own. */
#pragma once

#include "kernel/kernel.h"

static inline bool is_part_operation(Value value) {
    return intrinsic_of(value) >= INTRINSIC_PART_LOAD && intrinsic_of(value) <= INTRINSIC_PART_SET;
}

/* For these, address_of gives the address, as for an access. */
static inline bool is_part_access(Value value) {
    return is_call_to(value, INTRINSIC_PART_LOAD) || is_call_to(value, INTRINSIC_PART_STORE);
}

static inline bool only_loads(Value access) {
    return LLVMIsALoadInst(access) || is_call_to(access, INTRINSIC_PART_LOAD);
}

/* Operands of an access to a part. The stride is in bytes. */
enum { PART_STRIDE = 1, PART_IS_TRANSPOSED, PART_STORED };

static inline uint32_t kind_named_by(Value operation) {
    return (uint32_t)constant_operand(operation, LLVMGetNumArgOperands(operation) - 1);
}

/* These give a kind, or 0 if the result or the operand is no part. */
uint32_t kind_of_result(Value operation);
uint32_t kind_of_operand(Value operation, unsigned index);

/* Maps each instruction that is a part to its kind. Returns false if some handle is treated as a number, as by storing
 * it. A constant 0 stands for a part that is all zeros. */
bool find_parts(Module module, Map *kinds);
