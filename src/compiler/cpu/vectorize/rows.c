/* Fills and empties the stream buffers of buffer_streams.c, by lowering nam.read_rows and nam.write_rows. A row here is
 * the memory that one lane walks (see streams.h), not a row of cells. A window of each lane's row moves with whole
 * vectors, and is transposed in registers, one square block of lanes and elements at a time. */
#include "cpu/vectorize/gang_builder.h"
#include "cpu/vectorize/streams.h"

/* AVX2 has better shuffles for floats. */
static Type unit_type(uint64_t size) { return size == 8 ? f64 : size == 4 ? f32 : integer_type(8 * (unsigned)size); }

/* Only AVX-512 shuffles cheaply across more than 16 bytes. */
static Transposition block_of_rows(const GangBuilder *g, uint64_t size, unsigned length) {
    unsigned side = (unsigned)MIN((g->isa->has_mask_registers && size >= 4 ? 32 : 16) / size, MIN(length, g->lanes));
    return (Transposition){g->lanes, side, side};
}

/* An idle lane gets `spare`. */
static Value spill_pointers(GangBuilder *g, Value address, Value spare) {
    Value all = vector_of(g, address);
    if (g->mask.lanes) all = ir_select(demote(g->mask.lanes), all, splat(g, spare));
    Value slot = spill_slot(g, 1, type_of(all));
    ir_store(all, slot, 0);
    return slot;
}

/* The load is volatile, or LLVM would extract the pointer from its vector, and then run out of registers for it. */
static Value in_row(Value pointers, unsigned lane, int64_t offset) {
    Value row = ir_load(pointer_type, ir_offset_by(pointers, lane * (int64_t)size_of(pointer_type)), 0);
    LLVMSetVolatile(row, true);
    return ir_offset_by(row, offset);
}

void vectorize_row_move(GangBuilder *g, Value call) {
    Value buffer = scalar_of(g, operand(call, 0)), rows = spill_pointers(g, operand(call, 1), buffer);
    int64_t size = (int64_t)constant_operand(call, 2);
    unsigned length = window_length((uint64_t)size);
    Transposition s = block_of_rows(g, (uint64_t)size, length);
    Type unit = unit_type((uint64_t)size), piece = LLVMVectorType(unit, s.units),
         column = LLVMVectorType(unit, s.lanes);
    Value *pieces = NEW_ARRAY(Value, s.lanes), *columns = NEW_ARRAY(Value, s.units);
    for (int64_t first = 0; first < length; first += s.units) {
        if (is_call_to(call, INTRINSIC_READ_ROWS)) {
            for (unsigned i = 0; i < s.lanes; i++) pieces[i] = ir_load(piece, in_row(rows, i, first * size), 1);
            columns = units_from_pieces(s, pieces);
            for (unsigned i = 0; i < s.units; i++)
                ir_store(columns[i], ir_offset_by(buffer, (first + i) * size * s.lanes), 1);
        } else {
            for (unsigned i = 0; i < s.units; i++)
                columns[i] = ir_load(column, ir_offset_by(buffer, (first + i) * size * s.lanes), 1);
            pieces = pieces_from_units(s, columns);
            for (unsigned i = 0; i < s.lanes; i++) ir_store(pieces[i], in_row(rows, i, first * size), 1);
        }
    }
}
