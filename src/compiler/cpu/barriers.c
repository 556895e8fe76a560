/* Makes a gang's function resumable. At a barrier it notes in its frame where to go on, and returns; called again, it
 * jumps there. Values that live across a barrier lie in the frame too. Any control flow will do, and so will any
 * number of lanes: this runs after vectorising, so a value that the lanes share is kept once. */
#include "cpu/passes.h"

#include "analysis/liveness.h"
#include "ir/build.h"

/* The frame's first word: FINISHED, or a barrier's index plus FIRST_BARRIER. */
enum { FINISHED, FIRST_BARRIER };

enum { FRAME_ALIGN = 64 };

typedef struct {
    Value object;
    uint64_t offset, size;
} frame_slot;

typedef struct {
    Value gang, row, frame;
    LIST(frame_slot) slots;
    uint64_t size;
} frame_layout;

static void lay_out_frame(frame_layout *f) {
    uint64_t align = FRAME_ALIGN;
    EACH_INSTRUCTION(object, LLVMGetEntryBasicBlock(f->gang)) {
        if (!LLVMIsAAllocaInst(object) || has_flag(object, TEMPORARY) || !LLVMIsAConstantInt(operand(object, 0)))
            continue;
        frame_slot slot = {object, round_up(f->size, LLVMGetAlignment(object)),
                           size_of(LLVMGetAllocatedType(object)) * constant_operand(object, 0)};
        PUSH(f->slots, slot);
        f->size = slot.offset + slot.size;
        align = MAX(align, LLVMGetAlignment(object));
    }
    f->size = round_up(f->size, align);
}

static void move_objects_to_frame(const frame_layout *f) {
    EACH(slot, f->slots) {
        insert_before(slot->object);
        replace(slot->object, ir_offset_by(f->frame, (int64_t)slot->offset));
    }
}

/* A debugger finds variables on the thread's stack. Each call has them at the same place, so copies will do. */
static void copy_objects(const frame_layout *f, bool to_frame) {
    EACH(slot, f->slots) {
        Value saved = ir_offset_by(f->frame, (int64_t)slot->offset);
        LLVMBuildMemCpy(builder(), to_frame ? saved : slot->object, 1, to_frame ? slot->object : saved, 1,
                        ir_i64((int64_t)slot->size));
    }
}

static Value row_field(const frame_layout *f, size_t offset) { return ir_offset_by(f->row, (int64_t)offset); }

/* A new entry block, with all the objects and no terminator. Returns the old one. */
static Block open_with_objects(Value gang) {
    Block body = LLVMGetEntryBasicBlock(gang), start = block_before(body);
    LLVMSetCurrentDebugLocation2(builder(), NULL);
    insert_at_end(start);
    EACH_INSTRUCTION(object, body) {
        if (!LLVMIsAAllocaInst(object) || !LLVMIsAConstantInt(operand(object, 0))) continue;
        LLVMInstructionRemoveFromParent(object);
        LLVMInsertIntoBuilder(builder(), object);
    }
    return body;
}

/* Returns the jumps that now stand for the barriers. */
static value_list cut_at_barriers(Value gang, value_list barriers) {
    value_list jumps = {0};
    EACH(barrier, barriers) {
        PUSH(jumps, ir_jump(split_before(*barrier)));
        replace(*barrier, NULL);
    }
    block_list resumes = {0};
    EACH(jump, jumps) PUSH(resumes, LLVMGetSuccessor(*jump, 0));
    value_list *live = live_values(gang, resumes);
    map demoted = {0};
    for (size_t i = 0; i < resumes.count; i++)
        EACH(value, live[i])
            if (set_add(&demoted, *value)) demote_to_variable(*value);
    return jumps;
}

static void connect_barriers(const frame_layout *f, value_list jumps, bool keeps_objects) {
    EACH_IN_FUNCTION(exit, f->gang) {
        if (!LLVMIsAReturnInst(exit)) continue;
        insert_before(exit);
        ir_store(ir_i32(FINISHED), f->frame, 0);
    }
    Value start = LLVMGetBasicBlockTerminator(LLVMGetEntryBasicBlock(f->gang));
    Block resume = append_block(f->gang), leave = append_block(f->gang), suspend = append_block(f->gang);
    insert_before(start);
    ir_branch(ir_is_zero(ir_load(i64, row_field(f, offsetof(nam_row, resumes)), 0)), LLVMGetSuccessor(start, 0),
              resume);
    replace(start, NULL);
    insert_at_end(leave);
    LLVMBuildRetVoid(builder());
    insert_at_end(suspend);
    if (keeps_objects) copy_objects(f, true);
    ir_store(ir_i64(true), row_field(f, offsetof(nam_row, waiting)), 0);
    LLVMBuildRetVoid(builder());
    insert_at_end(resume);
    if (keeps_objects) copy_objects(f, false);
    Value choice = LLVMBuildSwitch(builder(), ir_load(i32, f->frame, 0), leave, (unsigned)jumps.count);
    for (size_t i = 0; i < jumps.count; i++) {
        Value number = ir_i32(FIRST_BARRIER + (int64_t)i);
        LLVMAddCase(choice, number, LLVMGetSuccessor(jumps.at[i], 0));
        insert_before(jumps.at[i]);
        ir_store(number, f->frame, 0);
        LLVMSetSuccessor(jumps.at[i], 0, suspend);
    }
}

uint64_t split_at_barriers(Value gang, bool keeps_objects) {
    frame_layout f = {gang, LLVMGetParam(gang, GANG_ROW), LLVMGetParam(gang, GANG_FRAME), {0}, 0};
    value_list barriers = {0}, jumps = {0};
    EACH_IN_FUNCTION(call, gang)
        if (is_collective(call)) PUSH(barriers, call);
    if (barriers.count) {
        ir_jump(open_with_objects(gang));
        jumps = cut_at_barriers(gang, barriers);
        f.size = sizeof(uint32_t);
    }
    lay_out_frame(&f);
    if (barriers.count) connect_barriers(&f, jumps, keeps_objects);
    if (!keeps_objects) move_objects_to_frame(&f);
    return f.size;
}
