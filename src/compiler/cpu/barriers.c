/* Makes a gang's function resumable. At a barrier it notes in its frame where to go on, and returns; called again, it
 * jumps there. Values that live across a barrier lie in the frame too. Any control flow will do, and so will any
 * number of lanes: this runs after vectorising, so a value that the lanes share is kept once. */
#include "cpu/executor.h"

#include "ir/build.h"

/* The frame's first word: FINISHED, or a stop's index plus FIRST_STOP. */
enum { FINISHED, FIRST_STOP };

enum { FRAME_ALIGN = 64 };

/* A barrier or a INTRINSIC_YIELD. */
typedef struct {
    Value at;
    bool is_barrier;
} Stop;

typedef LIST(Stop) StopList;

typedef struct {
    Value object;
    uint64_t offset, size;
} FrameSlot;

typedef struct {
    Value gang, row, frame;
    LIST(FrameSlot) slots;
    uint64_t size;
} FrameLayout;

static void lay_out_frame(FrameLayout *f) {
    uint64_t align = FRAME_ALIGN;
    EACH_INSTRUCTION(object, LLVMGetEntryBasicBlock(f->gang)) {
        if (!LLVMIsAAllocaInst(object) || has_flag(object, TEMPORARY) || !LLVMIsAConstantInt(operand(object, 0)))
            continue;
        FrameSlot slot = {object, round_up(f->size, LLVMGetAlignment(object)),
                          size_of(LLVMGetAllocatedType(object)) * constant_operand(object, 0)};
        PUSH(f->slots, slot);
        f->size = slot.offset + slot.size;
        align = MAX(align, LLVMGetAlignment(object));
    }
    f->size = round_up(f->size, align);
}

static void move_objects_to_frame(const FrameLayout *f) {
    EACH(slot, f->slots) {
        insert_before(slot->object);
        replace(slot->object, ir_offset_by(f->frame, (int64_t)slot->offset));
    }
}

/* A debugger finds variables on the thread's stack. Each call has them at the same place, so copies will do. */
static void copy_objects(const FrameLayout *f, bool to_frame) {
    EACH(slot, f->slots) {
        Value saved = ir_offset_by(f->frame, (int64_t)slot->offset);
        LLVMBuildMemCpy(builder(), to_frame ? saved : slot->object, 1, to_frame ? slot->object : saved, 1,
                        ir_i64((int64_t)slot->size));
    }
}

/* A new entry block, with all the objects and no terminator. Returns the old one. */
static Block open_with_objects(Value gang) {
    Block body = LLVMGetEntryBasicBlock(gang), start = block_before(body);
    LLVMSetCurrentDebugLocation2(builder(), NULL);
    insert_at_end(start);
    EACH_INSTRUCTION(object, body) {
        if (!LLVMIsAAllocaInst(object) || !LLVMIsAConstantInt(operand(object, 0))) continue;
        ir_move(object);
    }
    return body;
}

/* Replaces each stop's call by a jump. */
static void cut_at_stops(Value gang, StopList stops) {
    EACH(each, stops) {
        Value call = each->at;
        each->at = ir_jump(split_before(call));
        replace(call, NULL);
    }
    BlockList resumes = {0};
    EACH(each, stops) PUSH(resumes, LLVMGetSuccessor(each->at, 0));
    demote_live_values(gang, resumes);
}

static Block build_suspension(const FrameLayout *f, int64_t reason, bool saves_objects) {
    Block suspend = append_block(f->gang);
    insert_at_end(suspend);
    if (saves_objects) copy_objects(f, true);
    LLVMBuildRet(builder(), ir_i64(reason));
    return suspend;
}

/* Returns the switch on where the gang has stopped. */
static Value build_resumption(const FrameLayout *f, Value *others_yielded, bool restores_objects) {
    Value start = LLVMGetBasicBlockTerminator(LLVMGetEntryBasicBlock(f->gang));
    Block resume = append_block(f->gang), leave = append_block(f->gang);
    insert_before(start);
    Value reasons = row_field(f->row, offsetof(nam_row, resumes), i64);
    *others_yielded = ir_is_nonzero(ir_and(reasons, ir_i64(NAM_YIELDED)));
    ir_branch(ir_is_zero(reasons), LLVMGetSuccessor(start, 0), resume);
    replace(start, NULL);
    insert_at_end(leave);
    LLVMBuildRet(builder(), ir_i64(0));
    insert_at_end(resume);
    if (restores_objects) copy_objects(f, false);
    return LLVMBuildSwitch(builder(), ir_load(i32, f->frame, 0), leave, 0);
}

/* Turns are short, and mostly end where the last one did. */
static void skip_if_unchanged(Value store) {
    insert_before(store);
    Value is_new = ir_compare(LLVMIntNE, ir_load(i32, address_of(store), 0), operand(store, 0));
    fork_instruction(store, is_new);
    replace(store, NULL);
}

static Value return_reason(Value gang) {
    Type types[GANG_PARAMETERS];
    LLVMGetParamTypes(LLVMGlobalGetValueType(gang), types);
    return retype_function(gang, LLVMFunctionType(i64, types, GANG_PARAMETERS, false));
}

static void connect_stops(const FrameLayout *f, StopList stops, bool keeps_objects) {
    EACH_IN_FUNCTION(exit, f->gang) {
        if (!LLVMIsAReturnInst(exit)) continue;
        insert_before(exit);
        ir_store(ir_i32(FINISHED), f->frame, 0);
        LLVMBuildRet(builder(), ir_i64(0));
        replace(exit, NULL);
    }
    Value others_yielded, choice = build_resumption(f, &others_yielded, keeps_objects);
    Block wait = build_suspension(f, NAM_AT_BARRIER, keeps_objects), yield = NULL;
    EACH(each, stops)
        if (!each->is_barrier && !yield) yield = build_suspension(f, NAM_YIELDED, keeps_objects);
    EACH(each, stops) {
        Value number = ir_i32(FIRST_STOP + (each - stops.at));
        Block onward = LLVMGetSuccessor(each->at, 0), resume = append_block(f->gang);
        LLVMAddCase(choice, number, resume);
        insert_at_end(resume);
        each->is_barrier &&yield ? ir_branch(others_yielded, wait, onward) : ir_jump(onward);
        insert_before(each->at);
        Value note = ir_store(number, f->frame, 0);
        if (!each->is_barrier) skip_if_unchanged(note);
        LLVMSetSuccessor(each->at, 0, each->is_barrier ? wait : yield);
    }
}

uint64_t split_at_barriers(Value *function, bool keeps_objects) {
    StopList stops = {0};
    EACH_IN_FUNCTION(call, *function)
        if (is_collective(call) || is_call_to(call, INTRINSIC_YIELD)) PUSH(stops, (Stop){call, is_collective(call)});
    Value gang = *function = stops.count ? return_reason(*function) : *function;
    FrameLayout f = {gang, LLVMGetParam(gang, GANG_ROW), LLVMGetParam(gang, GANG_FRAME), {0}, 0};
    if (stops.count) {
        ir_jump(open_with_objects(gang));
        cut_at_stops(gang, stops);
        f.size = sizeof(uint32_t);
    }
    lay_out_frame(&f);
    if (stops.count) connect_stops(&f, stops, keeps_objects);
    if (!keeps_objects) move_objects_to_frame(&f);
    return f.size;
}
