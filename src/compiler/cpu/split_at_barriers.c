/* Coroutine splitting. At a barrier, a gang's function notes in its frame where to resume, and returns the reason for
 * which it has stopped. Called again, it jumps there. Its objects lie in the frame, with the values that are live.
 *
 *     x = a(); sync(); b(x);   =>      if (row->resumes) switch (frame->state) { case 1: goto 1; default: return 0; }
 *                                      frame->x = a(); frame->state = 1; return NAM_AT_BARRIER;
 *                                   1: b(frame->x); frame->state = FINISHED; return 0;
 *
 * This runs after vectorising, so a uniform value is kept once for all lanes. */
#include "cpu/executor.h"

#include "ir/build.h"
#include "transform/live_values.h"

/* The frame's first word is its state: FINISHED, or FIRST_POINT plus the index of a suspension point. */
enum { FINISHED, FIRST_POINT };

enum { FRAME_ALIGN = 64 };

typedef struct {
    Value object;
    uint64_t offset;
} FrameSlot;

typedef struct {
    Value gang, frame;
    bool others_may_yield; /* Gangs of other widths share its tile, and may yield where it does not. */
    bool copies_objects;   /* They stay on the thread's stack, where a debugger finds them, and the frame has copies. */
    LIST(FrameSlot) slots;
    uint64_t size;
} Coroutine;

ValueList suspension_points(Value gang) {
    ValueList calls = {0};
    EACH_IN_FUNCTION(call, gang)
        if (is_collective(call) || is_call_to(call, INTRINSIC_YIELD)) PUSH(calls, call);
    return calls;
}

static void lay_out_frame(Coroutine *c) {
    uint64_t align = FRAME_ALIGN;
    EACH_INSTRUCTION(object, LLVMGetEntryBasicBlock(c->gang)) {
        if (!is_static_alloca(object) || has_flag(object, TEMPORARY)) continue;
        FrameSlot slot = {object, round_up(c->size, LLVMGetAlignment(object))};
        PUSH(c->slots, slot);
        c->size = slot.offset + object_size(object);
        align = MAX(align, LLVMGetAlignment(object));
    }
    c->size = round_up(c->size, align);
}

/* Each call has the objects at the same addresses, so pointers to them stay valid. */
static void copy_objects(const Coroutine *c, bool to_frame) {
    EACH(slot, c->slots) {
        Value saved = ir_offset_by(c->frame, (int64_t)slot->offset);
        LLVMBuildMemCpy(builder(), to_frame ? saved : slot->object, 1, to_frame ? slot->object : saved, 1,
                        ir_i64((int64_t)object_size(slot->object)));
    }
}

static Block build_suspension(const Coroutine *c, int64_t reason) {
    insert_at_end(append_block(c->gang));
    if (c->copies_objects) copy_objects(c, true);
    return block_of(LLVMBuildRet(builder(), ir_i64(reason)));
}

/* Returns the switch on the frame's state. */
static Value build_resumption(const Coroutine *c, Value *others_yielded) {
    Block start = split_before(hoist_static_allocas(c->gang));
    Block resume = append_block(c->gang), leave = append_block(c->gang);
    LLVMSetCurrentDebugLocation2(builder(), NULL);
    Value reasons = row_field(LLVMGetParam(c->gang, GANG_ROW), offsetof(nam_row, resumes), i64);
    *others_yielded = ir_is_nonzero(ir_and(reasons, ir_i64(NAM_YIELDED)));
    ir_branch(ir_is_zero(reasons), start, resume);
    insert_at_end(leave);
    LLVMBuildRet(builder(), ir_i64(0));
    insert_at_end(resume);
    if (c->copies_objects) copy_objects(c, false);
    return LLVMBuildSwitch(builder(), ir_load(i32, c->frame, 0), leave, 0);
}

/* A gang yields often, and mostly at the same point as before. */
static void skip_if_unchanged(Value store) {
    insert_before(store);
    fork_instruction(store, ir_compare(LLVMIntNE, ir_load(i32, address_of(store), 0), operand(store, 0)));
    replace(store, NULL);
}

/* A gang stays at its barrier for as long as others have only yielded. */
static void suspend_at(const Coroutine *c, ValueList calls, ValueList jumps) {
    EACH_IN_FUNCTION(exit, c->gang) {
        if (!LLVMIsAReturnInst(exit)) continue;
        insert_before(exit);
        LLVMPositionBuilderBefore(builder(), exit); /* after its debug records, which no block may end with */
        ir_store(ir_i32(FINISHED), c->frame, 0);
        LLVMBuildRet(builder(), ir_i64(0));
        replace(exit, NULL);
    }
    Value others_yielded, choice = build_resumption(c, &others_yielded);
    Block wait = build_suspension(c, NAM_AT_BARRIER), yield = NULL;
    EACH(call, calls)
        if (!is_collective(*call) && !yield) yield = build_suspension(c, NAM_YIELDED);
    for (size_t i = 0; i < calls.count; i++) {
        bool is_barrier = is_collective(calls.at[i]);
        Value state = ir_i32(FIRST_POINT + (int64_t)i), jump = jumps.at[i];
        Block onward = LLVMGetSuccessor(jump, 0), resume = append_block(c->gang);
        replace(calls.at[i], NULL);
        LLVMAddCase(choice, state, resume);
        insert_at_end(resume);
        (is_barrier && c->others_may_yield) ? ir_branch(others_yielded, wait, onward) : ir_jump(onward);
        insert_before(jump);
        Value store = ir_store(state, c->frame, 0);
        if (!is_barrier) skip_if_unchanged(store);
        LLVMSetSuccessor(jump, 0, is_barrier ? wait : yield);
    }
}

/* Returns the frame's size. A function with suspension points is replaced by one that returns an i64. */
static uint64_t split_gang(Value *gang, bool may_yield, bool copies_objects) {
    ValueList calls = suspension_points(*gang), jumps = {0};
    if (calls.count) {
        *gang = retype_function(*gang, LLVMFunctionType(i64, (Type[]){pointer_type, i64, pointer_type}, 3, false));
        jumps = split_at_calls(*gang, calls);
        demote_live_values(*gang, jumps);
    }
    Coroutine c = {*gang, LLVMGetParam(*gang, GANG_FRAME), may_yield, copies_objects,
                   .size = calls.count ? sizeof(uint32_t) : 0};
    lay_out_frame(&c);
    if (calls.count) suspend_at(&c, calls, jumps);
    if (copies_objects) return c.size;
    EACH(slot, c.slots) {
        insert_before(slot->object);
        replace(slot->object, ir_offset_by(c.frame, (int64_t)slot->offset));
    }
    return c.size;
}

void split_at_barriers(Kernel *nam) {
    Executor *code = executor_of(nam);
    bool may_yield = calls_to(nam->module, INTRINSIC_YIELD).count;
    EACH(gang, code->gangs) {
        uint64_t bytes = split_gang(gang, may_yield, code->isa->kind == NAM_EXECUTOR_DEBUG);
        /* A wider gang uses several frames. It has no objects, so nothing is more aligned than a vector of pointers. */
        size_t index = (size_t)(gang - code->gangs.at);
        unsigned lanes = index < code->full_lanes.count ? code->full_lanes.at[index] : 0;
        if (lanes > code->info.lanes) bytes = round_up(bytes * code->info.lanes / lanes, lanes * sizeof(uint64_t));
        code->info.frame_bytes = MAX(code->info.frame_bytes, bytes);
    }
}
