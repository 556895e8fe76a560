/* Load widening with dynamic realignment. Where each cell reads its own row or struct, every load touches a cache line
 * for each cell, however few bytes it takes. So neighbouring loads of unknown alignment become loads of the aligned
 * chunks that hold them, and selects shift the words into place:
 *
 *     p[0] ... p[7]   =>   q = p & ~15; w = {q[0..3], q[4..7], <the chunk of p[7]>}; w[m + 0] ... w[m + 7]
 *
 * where m is the misalignment. Each chunk holds a byte that the source reads, so none can fault. */
#include "gpu/lower/placement.h"

#include "analysis/address.h"
#include "analysis/speculation.h"
#include "ir/build.h"

#include <stdlib.h>

enum { WORD = 4, LARGEST_CHUNK = 16, LONGEST_RUN = 96 }; /* in bytes */

/* How a value differs between cells that are neighbours along x. */
typedef enum { STRIDE_ZERO, STRIDE_UNIT, STRIDE_LONG } Stride;

static Stride stride_from_operands(const Map *strides, Value instruction) {
    if (is_call_to(instruction, INTRINSIC_CELL_ID)) return constant_operand(instruction, 0) ? STRIDE_ZERO : STRIDE_UNIT;
    Stride stride = STRIDE_ZERO;
    for (unsigned i = LLVMIsASelectInst(instruction) ? 1 : 0; i < operand_count(instruction); i++)
        stride = MAX(stride, (Stride)map_get(strides, operand(instruction, i)).number);
    bool spreads = opcode_of(instruction) == LLVMMul || opcode_of(instruction) == LLVMShl || is_access(instruction);
    return stride && spreads ? STRIDE_LONG : stride;
}

static Map find_strides(Value function) {
    Map strides = {0};
    for (bool changed = true; changed;) {
        changed = false;
        EACH_IN_FUNCTION(instruction, function) {
            Stride stride = stride_from_operands(&strides, instruction);
            if (stride <= map_get(&strides, instruction).number) continue;
            map_at(&strides, instruction)->number = stride;
            changed = true;
        }
    }
    return strides;
}

typedef struct {
    Value load, root;
    int64_t begin, end;
    size_t position, group; /* in its block; and the position of the first load with the same root */
} Member;

typedef LIST(Member) Members;

typedef struct {
    AlignmentRules rules;
    PointsTo *origins;
    Map alignments, strides;
} Widener;

static bool is_scattered(const Widener *w, const Member *member) {
    AddressSum sum = sum_of_address(member->root);
    bool scatters = map_get(&w->strides, member->root).number == STRIDE_LONG;
    EACH(term, sum.terms)
        scatters |= map_get(&w->strides, term->index).number && llabs(term->scale) > member->end - member->begin;
    return scatters;
}

/* The low four bits of a product, without the terms that cannot reach them: what remains is often loop-invariant. */
static Value low_bits_of(Value index, int64_t scale) {
    if (scale * known_multiple(index) % LARGEST_CHUNK == 0) return ir_i32(0);
    if (opcode_of(index) != LLVMAdd) return ir_mul(ir_resize_signed(index, i32), ir_i32(scale));
    Value first = low_bits_of(operand(index, 0), scale);
    return ir_add(first, low_bits_of(operand(index, 1), scale));
}

static Value misalignment(const Widener *w, Value address, unsigned chunk) {
    AddressSum sum = sum_of_address(address);
    Value low = ir_i32(sum.offset);
    if (proven_alignment(&w->rules, &w->alignments, sum.base) < chunk)
        low = ir_add(ir_resize(ir_to_bits(sum.base), i32), low);
    EACH(term, sum.terms) low = ir_add(low_bits_of(term->index, term->scale), low);
    return ir_and(low, ir_i32(chunk - 1));
}

static void load_chunk(Value address, unsigned chunk, ValueList *words) {
    Value load = ir_load(chunk == WORD ? i32 : LLVMVectorType(i32, chunk / WORD), address, chunk);
    set_flag(load, NEVER_WRITTEN);
    set_flag(load, UNSHARED);
    for (unsigned i = 0; i < chunk / WORD; i++) PUSH(*words, ir_lane(load, i));
}

/* A barrel shifter. Words that would come from beyond the end are not needed. */
static void shift_words(ValueList words, Value bytes, unsigned chunk, unsigned align) {
    for (unsigned step = chunk / 2; step >= MAX(align, WORD); step /= 2) {
        Value shifts = ir_is_nonzero(ir_and(bytes, ir_i32(step)));
        for (size_t i = 0; i + step / WORD < words.count; i++)
            words.at[i] = ir_select(shifts, words.at[i + step / WORD], words.at[i]);
    }
    Value bits = ir_resize(ir_shl(ir_and(bytes, ir_i32(WORD - 1)), 3), i64);
    for (size_t i = 0; align < WORD && i < words.count; i++) {
        Value pair = join_units(VALUES(words.at[i], words.at[MIN(i + 1, words.count - 1)]), i64);
        words.at[i] = ir_resize(ir_binary(LLVMLShr, pair, bits), i32);
    }
}

static Value extract(ValueList words, int64_t offset, Type type) {
    Value *first = &words.at[offset / WORD];
    if (size_of(type) >= WORD) return join_units((ValueList){first, size_of(type) / WORD, 0}, type);
    return ir_from_bits(ir_resize(ir_lshr(*first, 8 * (offset % WORD)), integer_type(bits_of(type))), type);
}

/* The members have one root and one size, and rising offsets. */
static void widen_run(const Widener *w, Members run) {
    int64_t begin = run.at[0].begin, span = run.at[run.count - 1].end - begin;
    unsigned chunk = span >= 3 * WORD ? LARGEST_CHUNK : span > WORD + 2 ? 2 * WORD : WORD;
    unsigned align = align_at(proven_alignment(&w->rules, &w->alignments, run.at[0].root), begin);
    align = MIN(chunk, MAX(align, LLVMGetAlignment(run.at[0].load)));
    size_t certain = round_up((uint64_t)span, chunk) / chunk;
    size_t most = round_up((uint64_t)span + chunk - align, chunk) / chunk;
    /* Aligned loads need no selects. Others must beat vectorize_accesses, which takes `align` bytes at a time. */
    size_t otherwise = MIN(run.count, round_up((uint64_t)span, align) / align);
    if (align == chunk ? most >= run.count : !is_scattered(w, run.at) || 3 * most > 2 * otherwise) return;

    const Member *earliest = run.at;
    EACH(member, run)
        if (member->position < earliest->position) earliest = member;
    insert_before(earliest->load);
    Value start = ir_offset(run.at[0].root, ir_i64(begin)),
          ahead = align == chunk ? ir_i32(0) : misalignment(w, start, chunk);
    Value first = ir_offset(start, ir_sub(ir_i32(0), ahead));
    ValueList words = {0};
    for (size_t i = 0; i < certain; i++) load_chunk(ir_offset_by(first, (int64_t)(i * chunk)), chunk, &words);
    if (most > certain)
        load_chunk(ir_offset(first, ir_and(ir_add(ahead, ir_i32(span - 1)), ir_i32(-(int64_t)chunk))), chunk, &words);
    shift_words(words, ahead, chunk, align);
    EACH(member, run)
        LLVMReplaceAllUsesWith(member->load, extract(words, member->begin - begin, type_of(member->load)));
}

static int by_root_and_offset(const void *first, const void *second) {
    const Member *a = first, *b = second;
    if (a->group != b->group) return a->group < b->group ? -1 : 1;
    return a->begin != b->begin ? (a->begin < b->begin ? -1 : 1) : a->position < b->position ? -1 : 1;
}

static Member member_for(Value load) {
    Member member = {load, .root = address_of(load)};
    while (opcode_of(member.root) == LLVMGetElementPtr && !sum_of_step(member.root).terms.count) {
        member.begin += sum_of_step(member.root).offset;
        member.root = operand(member.root, 0);
    }
    member.end = member.begin + (int64_t)size_of(type_of(load));
    return member;
}

static bool continues(const Member *first, const Member *last, const Member *next) {
    int64_t size = first->end - first->begin;
    return next->root == first->root && next->end - next->begin == size && (next->begin - first->begin) % size == 0 &&
           next->begin - last->end < LARGEST_CHUNK / 2 && next->end - first->begin <= LONGEST_RUN;
}

static void widen_in_block(const Widener *w, Block block) {
    Members all = {0};
    Map groups = {0};
    EACH_INSTRUCTION(load, block) {
        if (!LLVMIsALoadInst(load) || !has_flag(load, NEVER_WRITTEN) || is_vector(type_of(load))) continue;
        Member member = member_for(load);
        if (!is_plain_load_from(w->origins, load, FROM_SLOTS)) continue;
        MapValue *group = map_at(&groups, member.root);
        member.position = all.count + 1;
        member.group = group->number = group->number ?: member.position;
        PUSH(all, member);
    }
    if (all.count) qsort(all.at, all.count, sizeof *all.at, by_root_and_offset);
    for (size_t first = 0, end = 0; first < all.count; first = end) {
        for (end = first + 1; end < all.count && continues(&all.at[first], &all.at[end - 1], &all.at[end]);) end++;
        widen_run(w, (Members){all.at + first, end - first, 0});
    }
}

void widen_loads(Kernel *nam) {
    const Variant *code = variant_of(nam);
    if (!(code->assumes & NAM_ASSUMES_SHORT_SLOTS)) return;
    Widener w = {.rules = {nam, code->slot_align, .unknown_align = 1}, .origins = find_origins(nam)};
    w.alignments = find_alignments(&w.rules, entry_of(nam));
    w.strides = find_strides(entry_of(nam));
    EACH_BLOCK(block, entry_of(nam)) widen_in_block(&w, block);
}
