/* The GPU as a target of build_entry. A cell outside the domain returns at once, unless the nam is collective: then it
 * runs, and scratch memory stands in for its elements. src/device/support/entry.c has the arithmetic. */
#include "gpu/variant.h"
#include "ir/build.h"

static uint64_t scratch_align(const PointerSlot *slot) { return MAX(16, slot->element_align); }

/* The bytes of scratch that the slots before `end` take. */
static uint64_t scratch_before(const Signature *of, const PointerSlot *end) {
    uint64_t bytes = 0;
    EACH(slot, of->slots)
        if (slot->extent == NAM_EXTENT_CELLS && (!end || slot < end))
            bytes = round_up(bytes, scratch_align(slot)) + round_up(slot->element_size, 4);
    return bytes;
}

static uint64_t scratch_stride(const Signature *of) {
    uint64_t bytes = scratch_before(of, NULL);
    EACH(slot, of->slots)
        if (slot->extent == NAM_EXTENT_CELLS) bytes = round_up(bytes, scratch_align(slot));
    return bytes;
}

static void locate(Kernel *nam, Value space) {
    bool is_collective = nam->flags & NAM_IS_COLLECTIVE;
    if (is_collective) nam->scratch_bytes = scratch_stride(nam->signature);
    Value runs = ir_call_to(LIBCALL_LOCATE, VALUES(space, ir_i32(is_collective)));
    Block body = split_before(LLVMGetNextInstruction(runs)), leave = block_before(body);
    ir_branch(ir_is_nonzero(runs), body, leave);
    insert_at_end(leave);
    LLVMBuildRetVoid(builder());
}

static Value own_element(Kernel *nam, Value space, Value call, const PointerSlot *slot) {
    Value base = operand(call, 0), size = ir_i64((int64_t)slot->element_size);
    if (!(nam->flags & NAM_IS_COLLECTIVE)) return ir_call_to(LIBCALL_OWN_ELEMENT, VALUES(space, base, size));
    Value offset = ir_i64((int64_t)round_up(scratch_before(nam->signature, slot), scratch_align(slot)));
    return ir_call_to(LIBCALL_ELEMENT_OR_SCRATCH,
                      VALUES(space, base, size, offset, ir_i64((int64_t)nam->scratch_bytes)));
}

const Target gpu_target = {0, locate, own_element};
