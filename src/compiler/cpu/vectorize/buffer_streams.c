/* Stream buffers. Every few iterations, a gang moves a window of each lane's row with whole vectors, and transposes it.
 * In between, the lanes' elements lie side by side in the buffer.
 *
 *     for (j...) sum += row[j];    =>    for (j..., k = (k + 1) % 16) {
 *                                            if (!k && (usable = all windows lie in the slice)) buffer = rows + j;
 *                                            sum += usable ? buffer[k] : row[j];
 *                                        }
 *
 * Stores fill the buffer in the same way, and it is written out at the end of the window or of the loop. */
#include "cpu/vectorize/streams.h"

#include "ir/build.h"

#include <stdlib.h>

/* More would take too much code, and too much of the first-level cache. */
enum { MOST_STREAMS = 8 };

/* In windows: how far one check of the rows reaches. */
enum { CHECKED_AT_ONCE = 8 };

/* Prefetching pays from so many instructions for each window, and so many bytes. */
enum { LONG_WORK = 200, LARGE_SLICE = 512 << 10 };

typedef struct {
    const Loop *loop;
    const PointerSlot *slice; /* if it is read */
    ValueList accesses;       /* one store, or loads at constant distances from the first */
    BaseOffset at;            /* of the first */
    LIST(int64_t) distances;
    int64_t low, high; /* the least and the greatest of those distances */
    int64_t size, step;
    Value buffer, starts; /* objects; the second has each lane's window as it was at the last check */
    Value count;          /* variables: the iterations since the window began, */
    Value moved, checked; /* the bytes from that start to the window, the windows that the check still covers, */
    Value usable;         /* and its result */
    bool prefetches;
    Value unwritten;
} Stream;

typedef LIST(Stream) StreamList;

static int64_t window_bytes(const Stream *s) { return s->size * window_length((uint64_t)s->size); }

static int64_t iterations_in_window(const Stream *s) {
    return (window_bytes(s) - s->size - (s->high - s->low)) / llabs(s->step) + 1;
}

static int64_t window_step(const Stream *s) { return iterations_in_window(s) * s->step; }

/* Where the first access lies in a window that has just begun. */
static int64_t first_offset(const Stream *s) { return s->step > 0 ? -s->low : window_bytes(s) - s->size - s->high; }

/* The first access places the window, and its offset holds only in the lanes that make it. */
static bool follows_first(const LoopForest *loops, const Stream *s, Value access) {
    return dominates(&loops->dominators, node_of(&loops->flow, block_of(s->accesses.at[0])),
                     node_of(&loops->flow, block_of(access)));
}

static bool try_sharing(Stream *s, const Stream *single) {
    if (!s->slice || !single->slice || s->loop != single->loop || s->size != single->size ||
        !have_same_base(s->at, single->at))
        return false;
    int64_t distance = single->at.offset - s->at.offset, low = MIN(s->low, distance), high = MAX(s->high, distance);
    if (distance % s->size || high - low >= window_bytes(s) / 2) return false;
    s->low = low;
    s->high = high;
    PUSH(s->accesses, single->accesses.at[0]);
    PUSH(s->distances, distance);
    return true;
}

static StreamList find_streams(const GangShapes *shapes) {
    StreamList streams = {0};
    EACH_IN_FUNCTION(access, shapes->function) {
        int64_t step = stream_step(shapes, access);
        if (!step) continue;
        Stream single = {loop_at(&shapes->loops, block_of(access)),
                         LLVMIsALoadInst(access) ? slice_behind(shapes, access) : NULL, .at = base_offset_of(access),
                         .size = (int64_t)size_of(accessed_type(access)), .step = step};
        PUSH(single.accesses, access);
        PUSH(single.distances, 0);
        bool is_shared = false;
        EACH(s, streams) is_shared = is_shared || (follows_first(&shapes->loops, s, access) && try_sharing(s, &single));
        if (!is_shared && streams.count < MOST_STREAMS) PUSH(streams, single);
    }
    return streams;
}

static Value slice_argument(const Stream *s) {
    Value row = LLVMGetParam(LLVMGetBasicBlockParent(current_block()), GANG_ROW);
    return ir_offset_by(row_field(row, offsetof(nam_row, arguments), pointer_type), s->slice->offset);
}

static Value slice_bytes(const Stream *s) {
    return ir_mul(row_field(slice_argument(s), sizeof(uint64_t), i64), ir_i64((int64_t)s->slice->element_size));
}

static Value is_within_slice(const Stream *s, Value lowest, int64_t bytes) {
    Value slice = slice_argument(s), places = ir_sub(slice_bytes(s), ir_i64(bytes - 1));
    places = ir_select(ir_is_negative(places), ir_i64(0), places);
    return ir_compare(LLVMIntULT, ir_sub(ir_to_bits(lowest), row_field(slice, 0, i64)), places);
}

/* Whether so many windows can be buffered in every lane, from the current iteration's address on. An index that wraps
 * within them would make the row jump, and so change the distance between their ends. */
static Value are_usable(const Stream *s, Value first, int64_t windows) {
    int64_t last = windows * iterations_in_window(s) - 1, further = (windows - 1) * window_step(s);
    Value end = address_after(s->loop, address_of(s->accesses.at[0]), last);
    Value fits = ir_compare(LLVMIntEQ, ir_offset_by(first, last * s->step), end);
    if (!s->slice)
        return ir_call_to(INTRINSIC_ALL_LANES, VALUES(ir_and(fits, ir_call_to(INTRINSIC_IS_FULL, NO_VALUES))));
    Value lowest = ir_offset_by(first, MIN(further, 0) - first_offset(s));
    fits = ir_and(fits, is_within_slice(s, lowest, llabs(further) + window_bytes(s)));
    return ir_call_to(INTRINSIC_ALL_LANES, VALUES(fits));
}

static Value own_start(const Stream *s) { return interleaved_address(s->starts, sizeof(uint64_t), ir_i64(0)); }

static Value current_window(const Stream *s) {
    return ir_offset(ir_load(pointer_type, own_start(s), 0), ir_read(s->moved));
}

/* The distance in the window between the first access and where it was as the window began. */
static Value travelled(const Stream *s, Value count) {
    return ir_add(ir_mul(count, ir_i64(s->step)), ir_i64(first_offset(s)));
}

static Value in_buffer(const Stream *s, Value offset) {
    return interleaved_address(s->buffer, (unsigned)s->size, offset);
}

static Value move_window(const Stream *s, Intrinsic way) {
    return ir_call_to(way, VALUES(s->buffer, s->starts, ir_read(s->moved), ir_i64(s->size)));
}

/* With little work between windows, the processor reaches the next loads early by itself. */
static bool needs_prefetches(const Stream *s) {
    return s->slice && s->step > 0 && window_bytes(s) == NAM_EXECUTOR_LINE &&
           (int64_t)loop_instructions(s->loop).count * iterations_in_window(s) >= LONG_WORK;
}

/* What follows `test` in its block, up to `last`, is to run only if the test holds. No block is split until all the
 * code is written, since that would outdate the loops. */
typedef struct {
    Value test, last;
    bool is_likely;
} Guard;

typedef LIST(Guard) GuardList;

static void apply_guard(Guard guard) {
    Value next = LLVMGetNextInstruction(guard.last);
    split_before(LLVMGetNextInstruction(guard.test));
    Block before = current_block(), after = split_before(next), guarded = block_of(ir_jump(after));
    insert_at_end(before);
    weigh_branch(ir_branch(guard.test, guarded, after), guard.is_likely ? 100 : 1, 8);
}

static void insert_after_phis(Block block) {
    Value first = LLVMGetFirstInstruction(block);
    LLVMIsAPHINode(first) ? insert_after(first) : insert_before(first);
}

static Value add_object(int64_t bytes) {
    Value object = ir_variable(LLVMArrayType2(i8, (uint64_t)bytes));
    LLVMSetAlignment(object, NAM_EXECUTOR_LINE);
    set_flag(object, TEMPORARY);
    set_flag(object, INTERLEAVED);
    return object;
}

static void add_variables(Stream *s) {
    Value phi = LLVMGetFirstInstruction(header_of(s->loop));
    Block preheader = LLVMGetIncomingBlock(phi, LLVMGetIncomingBlock(phi, 0) == latch_of(s->loop));
    insert_before(LLVMGetBasicBlockTerminator(preheader));
    s->buffer = add_object(window_bytes(s));
    s->starts = add_object(sizeof(uint64_t));
    ir_store(ir_i64(iterations_in_window(s) - 1), s->count = ir_variable(i64), 0);
    ir_store(ir_int(i1, 0), s->usable = ir_variable(i1), 0);
    ir_store(ir_i64(0), s->moved = ir_variable(i64), 0);
    ir_store(ir_i64(1), s->checked = ir_variable(i64), 0);
}

/* Near the end of the slice, the windows are checked one at a time. */
static void advance_window(const Stream *s, GuardList *guards) {
    ir_store(ir_add(ir_read(s->moved), ir_i64(window_step(s))), s->moved, 0);
    Value checked = ir_sub(ir_read(s->checked), ir_i64(1));
    ir_store(checked, s->checked, 0);
    Value is_unchecked = ir_is_zero(checked), first = address_after(s->loop, address_of(s->accesses.at[0]), 0);
    ir_store(ir_offset_by(first, -first_offset(s)), own_start(s), 0);
    ir_store(ir_i64(CHECKED_AT_ONCE), s->checked, 0);
    Value usable = are_usable(s, first, CHECKED_AT_ONCE);
    ir_store(usable, s->usable, 0);
    Value is_near_end = ir_not(usable);
    ir_store(are_usable(s, first, 1), s->usable, 0);
    PUSH(*guards, (Guard){is_near_end, ir_store(ir_i64(1), s->checked, 0), false});
    PUSH(*guards, (Guard){is_unchecked, ir_store(ir_i64(0), s->moved, 0), false});
}

static void begin_windows(const Stream *s, GuardList *guards) {
    insert_after_phis(header_of(s->loop));
    Value count = ir_add(ir_read(s->count), ir_i64(1));
    ir_store(count, s->count, 0);
    Value is_due = ir_compare(LLVMIntEQ, count, ir_i64(iterations_in_window(s)));
    advance_window(s, guards);
    if (s->prefetches) {
        Value is_large = ir_compare(LLVMIntUGE, slice_bytes(s), ir_i64(LARGE_SLICE));
        PUSH(*guards, (Guard){is_large, ir_call_to(INTRINSIC_PREFETCH_ROWS, VALUES(current_window(s))), true});
    }
    if (s->slice) {
        Value usable = ir_read(s->usable);
        PUSH(*guards, (Guard){usable, move_window(s, INTRINSIC_READ_ROWS), true});
    }
    PUSH(*guards, (Guard){is_due, ir_store(ir_i64(0), s->count, 0), false});
}

/* Returns how many elements of the last window are unwritten after the loop. */
static Value write_full_windows(const Stream *s, GuardList *guards) {
    Value length = ir_i64(iterations_in_window(s));
    insert_before(LLVMGetBasicBlockTerminator(latch_of(s->loop)));
    Value filled = ir_add(ir_read(s->count), ir_i64(1));
    filled = ir_select(ir_read(s->usable), filled, ir_i64(0));
    Value unwritten = ir_binary(LLVMURem, filled, length), is_full = ir_compare(LLVMIntEQ, filled, length);
    PUSH(*guards, (Guard){is_full, move_window(s, INTRINSIC_WRITE_ROWS), false});
    insert_after_phis(exit_from(s->loop, latch_of(s->loop)));
    return ir_add(unwritten, ir_i64(0));
}

static void write_last_window(const Stream *s) {
    Value offset = travelled(s, ir_counted_loop(s->unwritten, LLVMGetNextInstruction(s->unwritten)));
    Value element = ir_load(accessed_type(s->accesses.at[0]), in_buffer(s, offset), 0);
    set_flag(ir_store(element, ir_offset(current_window(s), offset), LLVMGetAlignment(s->accesses.at[0])), RARE);
}

static void point_at_buffer(const Stream *s, Value access, int64_t distance) {
    insert_before(access);
    Value address = in_buffer(s, ir_add(travelled(s, ir_read(s->count)), ir_i64(distance)));
    LLVMSetOperand(access, address_index(access), address);
    static const char *const kinds[] = {"alias.scope", "noalias", "tbaa"};
    for (size_t i = 0; i < COUNT_OF(kinds); i++) set_metadata(access, kinds[i], NULL);
}

/* Returns the copy of the access that uses the buffer. */
static Value fork_access(const Stream *s, Value access) {
    insert_before(access);
    Value usable = ir_read(s->usable), buffered = fork_instruction(access, usable);
    weigh_branch(LLVMGetBasicBlockTerminator(block_of(usable)), 100, 1);
    return buffered;
}

/* The same for a load that moves up into the branches of an earlier one, whose address is `distance` before its own. */
static Value join_fork(Value load, Value earlier, Value earlier_buffered, int64_t distance) {
    insert_before(LLVMGetBasicBlockTerminator(block_of(earlier_buffered)));
    Value buffered = ir_clone(load), jump = LLVMGetBasicBlockTerminator(block_of(earlier));
    insert_before(LLVMGetFirstInstruction(LLVMGetSuccessor(jump, 0)));
    Value phi = ir_phi(type_of(load));
    LLVMReplaceAllUsesWith(load, phi);
    insert_before(jump);
    LLVMSetOperand(load, 0, ir_offset_by(address_of(earlier), distance));
    ir_move(load);
    add_incoming(phi, buffered, block_of(buffered));
    add_incoming(phi, load, block_of(load));
    return buffered;
}

static bool follows_without_writes(Value load, Value earlier) {
    while (earlier && earlier != load && !may_write(earlier)) earlier = LLVMGetNextInstruction(earlier);
    return earlier == load;
}

/* Neighbouring loads share one test of the window. */
static void redirect_accesses(const Stream *s, const Map *followers) {
    Value buffered = NULL;
    for (size_t i = 0; i < s->accesses.count; i++) {
        Value access = s->accesses.at[i];
        buffered = set_has(followers, access)
                       ? join_fork(access, s->accesses.at[i - 1], buffered, s->distances.at[i] - s->distances.at[i - 1])
                       : fork_access(s, access);
        point_at_buffer(s, buffered, s->distances.at[i]);
        set_flag(access, RARE);
    }
}

void buffer_streams(Kernel *nam) {
    Executor *code = executor_of(nam);
    if (!has_cycle(entry_of(nam))) return;
    StreamList streams = find_streams(find_shapes(code, code->isa->lanes, false));
    if (!streams.count) return;
    GuardList guards = {0};
    Map followers = {0};
    EACH(s, streams) {
        s->prefetches = needs_prefetches(s);
        for (size_t i = 1; i < s->accesses.count; i++)
            if (follows_without_writes(s->accesses.at[i], s->accesses.at[i - 1]))
                set_add(&followers, s->accesses.at[i]);
    }
    EACH(s, streams) {
        add_variables(s);
        begin_windows(s, &guards);
        if (!s->slice) s->unwritten = write_full_windows(s, &guards);
    }
    while (guards.count) apply_guard(POP(guards)); /* the outer before the inner */
    EACH(s, streams) {
        if (s->unwritten) write_last_window(s);
        redirect_accesses(s, &followers);
    }
    restore_normal_loops(nam, "mem2reg,sink");
}
