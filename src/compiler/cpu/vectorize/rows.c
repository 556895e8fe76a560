/* Fills and empties the stream buffers of buffer_streams.c, by lowering nam.read_rows and nam.write_rows. A row here is
 * the memory that one lane walks (see streams.h), not a row of cells. A window of each lane's row moves with whole
 * vectors, and is transposed in registers, one square block of lanes and elements at a time. */
#include "cpu/vectorize/gang_builder.h"
#include "cpu/vectorize/streams.h"

/* AVX2 has better shuffles for floats. */
static Type unit_type(uint64_t size) { return size == 8 ? f64 : size == 4 ? f32 : integer_type(8 * (unsigned)size); }

/* As many lanes as fill a register. Only AVX-512 shuffles cheaply across more than 16 bytes. */
static Transposition block_of_rows(const GangBuilder *g, uint64_t size) {
    unsigned lanes = (unsigned)MIN(g->isa->register_bytes / size, g->lanes);
    unsigned side = (unsigned)MIN((g->isa->has_mask_registers && size >= 4 ? 32 : 16) / size, window_length(size));
    return (Transposition){lanes, MIN(side, lanes), MIN(side, lanes)};
}

/* A copy of the lanes' pointers, in which an idle lane has `spare`. */
static Value without_idle_lanes(GangBuilder *g, Value pointers, Value spare) {
    Value all = ir_load(vector_type(g, pointer_type), pointers, NAM_EXECUTOR_LINE);
    Value slot = spill_slot(g, 1, type_of(all));
    ir_store(ir_select(demote(g->mask.lanes), all, splat(g, spare)), slot, 0);
    return slot;
}

/* The load is volatile, or LLVM would extract the pointer from its vector, and then run out of registers for it. */
static Value row_of(Value pointers, unsigned lane) {
    Value row = ir_load(pointer_type, ir_offset_by(pointers, lane * (int64_t)size_of(pointer_type)), 0);
    LLVMSetVolatile(row, true);
    return row;
}

/* The windows of the lanes that one register holds. */
typedef struct {
    Transposition block;
    unsigned length; /* of a window */
    int64_t size;
    Value *rows;   /* for each of those lanes */
    Value columns; /* where the first has its first element in the buffer */
    int64_t pitch; /* from one element to the next in the buffer */
} Band;

/* Each load takes up to 32 bytes, for one block or two. It is volatile, or LLVM would split it. */
static void read_band(const Band *b, unsigned register_bytes) {
    Transposition s = b->block;
    unsigned at_once = MIN(MIN(register_bytes, 32) / (unsigned)b->size, b->length);
    Type loaded = LLVMVectorType(unit_type((uint64_t)b->size), at_once);
    Value *loads = NEW_ARRAY(Value, s.lanes), *pieces = NEW_ARRAY(Value, s.lanes);
    for (unsigned first = 0; first < b->length; first += s.units) {
        for (unsigned i = 0; i < s.lanes; i++) {
            if (first % at_once == 0) {
                loads[i] = ir_load(loaded, ir_offset_by(b->rows[i], first * b->size), 1);
                LLVMSetVolatile(loads[i], at_once > s.units);
            }
            pieces[i] = take_lanes(loads[i], loads[i], s.units, (int)(first % at_once), 1);
        }
        Value *columns = units_from_pieces(s, pieces);
        for (unsigned i = 0; i < s.units; i++)
            ir_store(columns[i], ir_offset_by(b->columns, (first + i) * b->pitch), 1);
    }
}

static void write_band(const Band *b) {
    Transposition s = b->block;
    Type column = LLVMVectorType(unit_type((uint64_t)b->size), s.lanes);
    Value *columns = NEW_ARRAY(Value, s.units);
    for (unsigned first = 0; first < b->length; first += s.units) {
        for (unsigned i = 0; i < s.units; i++)
            columns[i] = ir_load(column, ir_offset_by(b->columns, (first + i) * b->pitch), 1);
        Value *pieces = pieces_from_units(s, columns);
        for (unsigned i = 0; i < s.lanes; i++) ir_store(pieces[i], ir_offset_by(b->rows[i], first * b->size), 1);
    }
}

/* Rows whose length is a power of two share a set of the cache, which may have only eight ways. So a few lanes move
 * their whole windows before the next begin. */
void vectorize_row_move(GangBuilder *g, Value call) {
    Value buffer = scalar_of(g, operand(call, 0)), pointers = scalar_of(g, operand(call, 1));
    Value offset = scalar_of(g, operand(call, 2));
    if (g->mask.lanes) pointers = without_idle_lanes(g, pointers, ir_offset(buffer, ir_sub(ir_i64(0), offset)));
    uint64_t size = constant_operand(call, 3);
    Band b = {block_of_rows(g, size), window_length(size), (int64_t)size, NEW_ARRAY(Value, g->lanes),
              .pitch = (int64_t)size * g->lanes};
    for (unsigned lane = 0; lane < g->lanes; lane += b.block.lanes) {
        for (unsigned i = 0; i < b.block.lanes; i++) b.rows[i] = ir_offset(row_of(pointers, lane + i), offset);
        b.columns = ir_offset_by(buffer, lane * b.size);
        is_call_to(call, INTRINSIC_READ_ROWS) ? read_band(&b, g->isa->register_bytes) : write_band(&b);
    }
}
