/* Expands memcpy, memmove and memset into loads and stores, in pieces as wide as the alignment allows: in line if
 * they are few, else in a loop. LLVM's own expansion copies bytes, and always loops.
 *
 *     memcpy(align 4 to, align 4 from, 6)   =>   a = load i32 from;  b = load i16 from + 4;  store a;  store b */
#include "analysis/address.h"
#include "ir/build.h"
#include "kernel/kernel.h"

enum { WIDEST = 8 }; /* in bytes */

/* In pieces. Drivers compile accesses slowly, so a nam's copies become loops beyond FEW_IN_LINE if it has more than
 * ALL_COPIES in all. Its initialisers do if they have more than ALL_INITIALISERS. */
enum { MOST_IN_LINE = 32, FEW_IN_LINE = 4, ALL_COPIES = 2000, ALL_INITIALISERS = 160 };
enum { MOST_UNROLLED = 256 }; /* the longest loop that a driver might unroll, and so that counts */

static unsigned claimed_alignment(Value call, unsigned argument) {
    return MIN(WIDEST, parameter_align(call, argument));
}

static unsigned common_alignment(Value call) {
    return MIN(claimed_alignment(call, 0), is_memory_copy(call) ? claimed_alignment(call, 1) : WIDEST);
}

static Value read_piece(Value call, Value offset, unsigned size) {
    Type type = integer_type(8 * size);
    if (!is_memory_copy(call))
        return ir_mul(ir_resize(operand(call, 1), type), ir_resize(ir_i64(0x0101010101010101), type));
    Value load = ir_load(type, LLVMBuildInBoundsGEP2(builder(), i8, operand(call, 1), &offset, 1, ""), size);
    copy_aliasing(call, load);
    return load;
}

static void write_piece(Value call, Value offset, Value piece) {
    Value address = LLVMBuildInBoundsGEP2(builder(), i8, operand(call, 0), &offset, 1, "");
    copy_aliasing(call, ir_store(piece, address, (unsigned)stored_size(type_of(piece))));
}

/* All loads come first, which is right for memmove too. */
static void expand_in_line(Value call, uint64_t start, uint64_t end, unsigned align) {
    ValueList pieces = {0};
    for (uint64_t offset = start; offset < end; offset += align) {
        while (align > end - offset) align /= 2;
        PUSH(pieces, read_piece(call, ir_i64((int64_t)offset), align));
    }
    EACH(piece, pieces) {
        write_piece(call, ir_i64((int64_t)start), *piece);
        start += stored_size(type_of(*piece));
    }
}

static void expand_as_loop(Value call, Value count, unsigned unit, bool stays_rolled) {
    Value backwards =
        is_llvm_intrinsic(call, "memmove") ? ir_compare(LLVMIntUGT, operand(call, 0), operand(call, 1)) : NULL;
    Value index = ir_counted_loop(count, call);
    if (backwards) index = ir_select(backwards, ir_sub(count, incoming_from(index, current_block())), index);
    Value offset = ir_mul(ir_resize(index, i64), ir_i64(unit));
    write_piece(call, offset, read_piece(call, offset, unit));
    if (stays_rolled) keep_rolled_for_size(current_block());
    insert_before(call);
}

/* UINT64_MAX if the length is not known. */
static uint64_t piece_count(Value call) {
    int64_t length;
    if (!integer_constant(operand(call, 2), &length) || (uint64_t)length > INT32_MAX) return UINT64_MAX;
    return round_up((uint64_t)length, common_alignment(call)) / common_alignment(call);
}

static void expand(Value call, uint64_t most_in_line, bool stays_rolled) {
    unsigned unit = common_alignment(call);
    bool is_known = piece_count(call) != UINT64_MAX;
    int64_t length = is_known ? (int64_t)constant_operand(call, 2) : 0;
    insert_before(call);
    if (piece_count(call) <= most_in_line) {
        expand_in_line(call, 0, (uint64_t)length, unit);
    } else if (is_known && !is_llvm_intrinsic(call, "memmove")) {
        expand_as_loop(call, ir_i32(length / unit), unit, stays_rolled);
        expand_in_line(call, (uint64_t)length / unit * unit, (uint64_t)length, unit);
    } else {
        unit = align_at(unit, known_multiple(operand(call, 2)));
        expand_as_loop(call, ir_lshr(operand(call, 2), (unsigned)__builtin_ctz(unit)), unit, stays_rolled);
    }
    replace(call, NULL);
}

static bool is_defined_variable(Value value) { return LLVMIsAGlobalVariable(value) && !LLVMIsDeclaration(value); }

static bool is_initialiser(Value call) {
    return is_defined_variable(operand(call, 0)) || (is_memory_copy(call) && is_defined_variable(operand(call, 1)));
}

static void align_copies_in(const Kernel *nam, Value function) {
    AlignmentRules rules = {nam, .slot_align = 1, .unknown_align = 1};
    Map alignments = {0};
    EACH_IN_FUNCTION(call, function) {
        if (!is_memory_intrinsic(call) || common_alignment(call) == WIDEST) continue;
        if (!alignments.count) alignments = find_alignments(&rules, function);
        for (unsigned i = 0; i < (is_memory_copy(call) ? 2 : 1); i++) {
            unsigned proven = MIN(WIDEST, proven_alignment(&rules, &alignments, operand(call, i)));
            if (proven > claimed_alignment(call, i)) LLVMSetInstrParamAlignment(call, i + 1, proven);
        }
    }
}

/* Alignment inference: gives each copy the alignment that its addresses are proven to have, so that its pieces are
 * wider. LLVM does not know how the nam's arguments are aligned. */
void align_copies(Kernel *nam) {
    EACH_FUNCTION(function, nam->module) align_copies_in(nam, function);
}

void expand_memory_intrinsics(Kernel *nam) {
    uint64_t initialised = 0, copied = 0;
    EACH_IN_MODULE(call, nam->module) {
        if (!is_memory_intrinsic(call)) continue;
        if (is_initialiser(call)) initialised += MIN(piece_count(call), MOST_IN_LINE);
        if (piece_count(call) <= MOST_UNROLLED) copied += piece_count(call);
    }
    EACH_IN_MODULE(call, nam->module) {
        if (!is_memory_intrinsic(call)) continue;
        bool saves_room = copied > ALL_COPIES || (initialised > ALL_INITIALISERS && is_initialiser(call));
        expand(call, saves_room ? FEW_IN_LINE : MOST_IN_LINE, copied > ALL_COPIES);
    }
}
