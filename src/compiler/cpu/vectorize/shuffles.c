/* Transposes a gang's structs with shuffles, for an interleave group. A unit is the bytes that are shuffled as one.
 * With n units in a struct, the gang's structs fill n vectors.
 *
 * Most shuffles are cheap only within 16 bytes. So the lanes are cut into segments, and the structs of one segment are
 * transposed by themselves: they fill n pieces, each with as many units as the segment has lanes. */
#include "cpu/vectorize/gang_builder.h"

Value take_lanes(Value a, Value b, unsigned count, int first, int step) {
    Value *picks = NEW_ARRAY(Value, count);
    for (unsigned i = 0; i < count; i++) picks[i] = ir_i32(first + (int)i * step);
    return LLVMBuildShuffleVector(builder(), a, b, LLVMConstVector(picks, count), "");
}

/* One vector of `count` pieces, taken at every `step`. */
static Value join(const Value *pieces, unsigned count, size_t step) {
    if (count == 1) return pieces[0];
    Value low = join(pieces, count / 2, step), high = join(pieces + count / 2 * step, count / 2, step);
    return take_lanes(low, high, 2 * lane_count(type_of(low)), 0, 1);
}

/* In each segment, lane i takes the unit `sources[i]` of that segment's pieces of the vectors, laid end to end. */
static Value collect(Transposition s, const Value *vectors, unsigned count, const unsigned *sources) {
    Value result = LLVMGetPoison(type_of(vectors[0])), *picks = NEW_ARRAY(Value, s.lanes);
    for (unsigned from = 0; from < count; from++) {
        for (unsigned lane = 0; lane < s.lanes; lane++) {
            unsigned i = lane % s.segment;
            picks[lane] = ir_i32(sources[i] / s.segment == from ? s.lanes + lane - i + sources[i] % s.segment : lane);
        }
        result = LLVMBuildShuffleVector(builder(), result, vectors[from], LLVMConstVector(picks, s.lanes), "");
    }
    return result;
}

/* Separating the even units from the odd ones first shares most of the shuffles among them. */
static unsigned ways_for(unsigned count) { return count % 2 ? count : 2; }

/* Unit i of the `count` goes to `units[i * step]`. */
static void unzip(Transposition s, const Value *mixed, unsigned count, Value *units, size_t step) {
    if (count < 2) return (void)(*units = *mixed);
    unsigned ways = ways_for(count), *sources = NEW_ARRAY(unsigned, s.segment);
    for (unsigned way = 0; way < ways; way++) {
        Value *part = NEW_ARRAY(Value, count / ways);
        for (unsigned i = 0; i < s.segment; i++) sources[i] = i * ways + way;
        for (size_t i = 0; i < count / ways; i++) part[i] = collect(s, mixed + i * ways, ways, sources);
        unzip(s, part, count / ways, units + way * step, ways * step);
    }
}

static const Value *zip(Transposition s, const Value *units, unsigned count, size_t step) {
    if (count < 2) return units;
    unsigned ways = ways_for(count), *sources = NEW_ARRAY(unsigned, s.segment);
    const Value **parts = NEW_ARRAY(const Value *, ways);
    Value *mixed = NEW_ARRAY(Value, count), *row = NEW_ARRAY(Value, ways);
    for (unsigned way = 0; way < ways; way++) parts[way] = zip(s, units + way * step, count / ways, ways * step);
    for (unsigned made = 0, taken = 0; made < count; made += ways, taken++) {
        for (unsigned way = 0; way < ways; way++) row[way] = parts[way][taken];
        for (unsigned piece = 0, at = 0; piece < ways; piece++) {
            for (unsigned i = 0; i < s.segment; i++, at++) sources[i] = at % ways * s.segment + at / ways;
            mixed[made + piece] = collect(s, row, ways, sources);
        }
    }
    return mixed;
}

Value *units_from_pieces(Transposition s, const Value *pieces) {
    Value *mixed = NEW_ARRAY(Value, s.units), *units = NEW_ARRAY(Value, s.units);
    for (unsigned i = 0; i < s.units; i++) mixed[i] = join(pieces + i, s.lanes / s.segment, s.units);
    unzip(s, mixed, s.units, units, 1);
    return units;
}

Value *pieces_from_units(Transposition s, const Value *units) {
    const Value *mixed = zip(s, units, s.units, 1);
    unsigned count = s.lanes / s.segment * s.units;
    Value *pieces = NEW_ARRAY(Value, count);
    for (unsigned i = 0; i < count; i++)
        pieces[i] = take_lanes(mixed[i % s.units], mixed[i % s.units], s.segment, (int)(i / s.units * s.segment), 1);
    return pieces;
}

Value *structs_from_units(Transposition s, const Value *units) {
    Value *pieces = pieces_from_units(s, units), *vectors = NEW_ARRAY(Value, s.units);
    unsigned segments = s.lanes / s.segment;
    for (size_t i = 0; i < s.units; i++) vectors[i] = join(pieces + i * segments, segments, 1);
    return vectors;
}
