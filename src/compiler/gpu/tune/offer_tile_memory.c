/* Lets small local arrays live in tile memory, if the runtime finds that faster. A driver keeps an array with varying
 * indices in memory, where cells that use different indices need a transaction each. In tile memory each cell can have
 * a bank of its own:
 *
 *     a[i]   =>   traits & NAM_TRAIT_LOCALS_IN_TILE ? tile[i * <cells in the tile> + <this cell>] : a[i] */
#include "gpu/variant.h"

#include "abi/launch.h"
#include "ir/build.h"

enum { BANK = 4, MOST_PER_CELL = 512, MOST_OTHER_BYTES = 8192 }; /* in bytes */
enum { MOST_ACCESSES = 64 };                                     /* to an array; each gets a branch */

static void offer(Variant *code, WordArray array, ValueList accesses) {
    unsigned spread = MAX(BANK / array.unit, 1);
    uint64_t bytes = array.length * spread * array.unit;
    if (code->local_bytes + bytes > MOST_PER_CELL) return;
    code->local_bytes += (uint32_t)bytes;
    Value number = ir_i32((int64_t)code->arrays.count);
    PUSH(code->arrays, (WordArray){true, .unit = array.unit, .length = array.length * spread, .is_per_cell = true});
    EACH(access, accesses) {
        insert_before(*access);
        Value trait = ir_and(ir_call_to(INTRINSIC_TRAITS, NO_VALUES), ir_i32(NAM_TRAIT_LOCALS_IN_TILE));
        Value index = operand(address_of(*access), 1), in_tile = fork_instruction(*access, ir_is_nonzero(trait));
        insert_before(in_tile);
        Value row = ir_mul(index, build_tile_cells()), place = ir_mul(ir_add(row, build_cell_index()), ir_i32(spread));
        LLVMSetOperand(in_tile, address_index(in_tile), ir_call_to(INTRINSIC_ELEMENT, VALUES(number, place)));
    }
}

void offer_tile_memory(Kernel *nam) {
    Variant *code = variant_of(nam);
    if (!(code->assumes & NAM_ASSUMES_SHORT_SLOTS) || code->tile_bytes > MOST_OTHER_BYTES || code->stack_bytes) return;
    size_t count = code->arrays.count;
    ValueList *accesses = NEW_ARRAY(ValueList, count);
    bool *is_indexed = NEW_ARRAY(bool, count);
    EACH_IN_MODULE(access, nam->module) {
        if (!is_access(access) || !is_call_to(address_of(access), INTRINSIC_ELEMENT)) continue;
        size_t number = constant_operand(address_of(access), 0);
        PUSH(accesses[number], access);
        is_indexed[number] |= !LLVMIsAConstant(operand(address_of(access), 1));
    }
    for (size_t i = 0; i < count; i++)
        if (is_indexed[i] && !code->arrays.at[i].is_tile && accesses[i].count <= MOST_ACCESSES)
            offer(code, code->arrays.at[i], accesses[i]);
}
