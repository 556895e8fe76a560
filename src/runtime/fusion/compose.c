/* Writes a group's program. An invocation loads its cells' elements of each stream, calls the members' cell functions
 * on them in order, and stores what was written. With a width above 1, the first invocations take that many cells each,
 * and the cells that are left over get one invocation each.
 *
 * Between two members a value is XORed with a zero that the driver cannot see. That keeps it from fusing or folding
 * arithmetic across them, which could change a result. */
#include "group.h"
#include "module.h"

#include <stdlib.h>
#include <string.h>

#define PROGRAM_NAME "fused"

enum { WORD = sizeof(uint32_t), MAX_WORDS = NAM_CELL_MAX_BYTES / WORD };

/* The members of the push constants, as namcc declares them. */
enum { PUSH_ARENA, PUSH_SIZE_X, PUSH_SIZE_Y, PUSH_SIZE_Z, PUSH_PADDING };

/* One to four bytes, in the low end of a word whose other bits are zero. */
typedef struct {
    Id word;
    uint32_t bytes;
} Chunk;

/* Consecutive bytes. */
typedef struct {
    Chunk at[MAX_SPAN];
    uint32_t count;
} Chunks;

typedef struct {
    Module module;
    const Group *group;
    Linked linked[MAX_MEMBERS];
    Id void_type, bool_type, word_type, address_type;
    Id size[3], hidden_zero;
    Id bases[MAX_STREAMS];
    Id values[MAX_STREAMS][MAX_WIDTH][MAX_WORDS]; /* of each cell's element, so far */
} Composer;

static const nam_descriptor *descriptor_of(const Group *group, uint32_t member) {
    return group->tasks[member].kernel->descriptor;
}

static void statement(Composer *c, SpvOp op, Words operands) {
    module_write(&c->module, SECTION_FUNCTIONS, op, operands);
}

static Id value(Composer *c, SpvOp op, Id type, Words operands) { return module_value(&c->module, op, type, operands); }
static Id on_words(Composer *c, SpvOp op, Id a, Id b) { return value(c, op, c->word_type, WORDS(a, b)); }
static Id number(Composer *c, uint32_t n) { return module_constant(&c->module, c->word_type, WORDS(n)); }
static Id long_number(Composer *c, uint32_t n) { return module_constant(&c->module, c->address_type, WORDS(n, 0)); }
static Id integer_type(Composer *c, uint32_t bits) { return module_type(&c->module, SpvOpTypeInt, WORDS(bits, 0)); }

static Id pointer_type(Composer *c, SpvStorageClass storage, Id type) {
    return module_type(&c->module, SpvOpTypePointer, WORDS(storage, type));
}

static Id member_of(Composer *c, Id whole, SpvStorageClass storage, uint32_t index, Id type) {
    return value(c, SpvOpAccessChain, pointer_type(c, storage, type), WORDS(whole, number(c, index)));
}

/* Every cell function declares the push constants. */
static Id push_constant(Composer *c, uint32_t index) {
    Id type = index == PUSH_ARENA ? c->address_type : c->word_type;
    Id block = module_shared(&c->module, SHARED_PUSH_CONSTANTS, 0);
    return value(c, SpvOpLoad, type, WORDS(member_of(c, block, SpvStorageClassPushConstant, index, type)));
}

static Id built_in(Composer *c, SpvBuiltIn which, uint32_t axis) {
    Module *module = &c->module;
    Id variable = module_shared(module, SHARED_BUILT_IN, which);
    if (!variable) {
        Id type = pointer_type(c, SpvStorageClassInput, module_type(module, SpvOpTypeVector, WORDS(c->word_type, 3)));
        module_share(module, SHARED_BUILT_IN, which, variable = module_new_id(module));
        module_write(module, SECTION_GLOBALS, SpvOpVariable, WORDS(type, variable, SpvStorageClassInput));
        module_write(module, SECTION_DECORATIONS, SpvOpDecorate, WORDS(variable, SpvDecorationBuiltIn, which));
        module_append(module, &module->variables, WORDS(variable));
    }
    return value(c, SpvOpLoad, c->word_type, WORDS(member_of(c, variable, SpvStorageClassInput, axis, c->word_type)));
}

/* Memory. */

static Id unit_type(Composer *c, uint32_t unit) {
    if (unit > WORD) return module_type(&c->module, SpvOpTypeVector, WORDS(c->word_type, unit / WORD));
    if (unit < WORD)
        module_write_once(
            &c->module, SECTION_CAPABILITIES, SpvOpCapability,
            WORDS(unit == 1 ? SpvCapabilityStorageBuffer8BitAccess : SpvCapabilityStorageBuffer16BitAccess));
    return integer_type(c, 8 * unit);
}

/* Only a member of a block can be marked read only. */
static Id pointer_at(Composer *c, Id base, uint32_t offset, Id type, bool is_read_only) {
    const SpvStorageClass storage = SpvStorageClassPhysicalStorageBuffer;
    Module *module = &c->module;
    Id block = module_new_id(module);
    module_write(module, SECTION_GLOBALS, SpvOpTypeStruct, WORDS(block, type));
    module_write(module, SECTION_DECORATIONS, SpvOpDecorate, WORDS(block, SpvDecorationBlock));
    module_write(module, SECTION_DECORATIONS, SpvOpMemberDecorate, WORDS(block, 0, SpvDecorationOffset, 0));
    if (is_read_only)
        module_write(module, SECTION_DECORATIONS, SpvOpMemberDecorate, WORDS(block, 0, SpvDecorationNonWritable));
    Id address = value(c, SpvOpIAdd, c->address_type, WORDS(base, long_number(c, offset)));
    return member_of(c, value(c, SpvOpConvertUToPtr, pointer_type(c, storage, block), WORDS(address)), storage, 0,
                     type);
}

static Id load(Composer *c, Id base, uint32_t offset, Id type, uint32_t align, bool is_read_only) {
    Id pointer = pointer_at(c, base, offset, type, is_read_only);
    return value(c, SpvOpLoad, type, WORDS(pointer, SpvMemoryAccessAlignedMask, align));
}

/* Bytes [offset, offset + bytes) of the chunks, as a chunk's word. */
static Id take(Composer *c, const Chunks *from, uint32_t offset, uint32_t bytes) {
    Id word = 0;
    for (uint32_t i = 0, start = 0; i < from->count; start += from->at[i++].bytes) {
        uint32_t begin = (uint32_t)most(start, offset),
                 end = (uint32_t)least(start + from->at[i].bytes, offset + bytes);
        if (begin >= end) continue;
        Id part = from->at[i].word;
        if (begin > start) part = on_words(c, SpvOpShiftRightLogical, part, number(c, 8 * (begin - start)));
        if (end < start + from->at[i].bytes)
            part = on_words(c, SpvOpBitwiseAnd, part, number(c, (1u << 8 * (end - begin)) - 1));
        if (begin > offset) part = on_words(c, SpvOpShiftLeftLogical, part, number(c, 8 * (begin - offset)));
        word = word ? on_words(c, SpvOpBitwiseOr, word, part) : part;
    }
    return word;
}

static uint32_t words_in(const Stream *stream) { return (uint32_t)divide_up(stream->size, WORD); }
static uint32_t bytes_in_word(const Stream *stream, uint32_t word) {
    return (uint32_t)least(WORD, stream->size - WORD * word);
}

static uint32_t unit_in(const Group *group, uint32_t stream, uint32_t cells) {
    return cells == 1 ? group->recipe.units[stream] : unit_for((uint64_t)cells * group->streams[stream].size);
}

static void load_stream(Composer *c, uint32_t index, Id address, uint32_t cells) {
    const Stream *stream = &c->group->streams[index];
    uint32_t unit = unit_in(c->group, index, cells);
    Chunks loaded = {.count = 0};
    for (uint32_t offset = 0; stream->is_loaded && offset < cells * stream->size; offset += unit) {
        Id whole = load(c, address, offset, unit_type(c, unit), unit, !stream->written);
        if (unit < WORD) whole = value(c, SpvOpUConvert, c->word_type, WORDS(whole));
        if (unit <= WORD) loaded.at[loaded.count++] = (Chunk){whole, unit};
        for (uint32_t lane = 0; unit > WORD && lane < unit / WORD; lane++)
            loaded.at[loaded.count++] = (Chunk){on_words(c, SpvOpCompositeExtract, whole, lane), WORD};
    }
    for (uint32_t cell = 0; cell < cells; cell++)
        for (uint32_t word = 0; word < words_in(stream); word++)
            c->values[index][cell][word] =
                stream->is_loaded ? take(c, &loaded, cell * stream->size + WORD * word, bytes_in_word(stream, word))
                                  : number(c, 0);
}

static bool is_written(const Stream *stream, uint32_t offset, uint32_t bytes) {
    for (uint32_t at = offset; at < offset + bytes; at++)
        if (stream->written >> at % stream->size & 1) return true;
    return false;
}

static void store_stream(Composer *c, uint32_t index, Id address, uint32_t cells) {
    const Stream *stream = &c->group->streams[index];
    uint32_t unit = unit_in(c->group, index, cells), lane_count = (uint32_t)divide_up(unit, WORD);
    Chunks results = {.count = 0};
    for (uint32_t cell = 0; cell < cells; cell++)
        for (uint32_t word = 0; word < words_in(stream); word++)
            results.at[results.count++] = (Chunk){c->values[index][cell][word], bytes_in_word(stream, word)};
    for (uint32_t offset = 0; offset < cells * stream->size; offset += unit) {
        if (!is_written(stream, offset, unit)) continue;
        Id type = unit_type(c, unit), lanes[WIDEST_ACCESS / WORD] = {0};
        for (uint32_t lane = 0; lane < lane_count; lane++)
            lanes[lane] = take(c, &results, offset + WORD * lane, (uint32_t)least(unit, WORD));
        Id whole = unit == WORD ? lanes[0]
                                : value(c, unit < WORD ? SpvOpUConvert : SpvOpCompositeConstruct, type,
                                        (Words){lanes, lane_count, 0});
        Id pointer = pointer_at(c, address, offset, type, false);
        statement(c, SpvOpStore, WORDS(pointer, whole, SpvMemoryAccessAlignedMask, unit));
    }
}

/* Cells. */

static Id port(Composer *c, uint32_t member, uint32_t index) {
    return member_of(c, c->linked[member].ports, SpvStorageClassPrivate, index, c->word_type);
}

static void set_port(Composer *c, uint32_t member, uint32_t index, Id word) {
    statement(c, SpvOpStore, WORDS(port(c, member, index), word));
}

static void take_output(Composer *c, uint32_t member, uint32_t first_port, const Stream *stream, Id *words) {
    for (uint32_t i = 0; i < words_in(stream); i++) {
        words[i] = value(c, SpvOpLoad, c->word_type, WORDS(port(c, member, first_port + i)));
        if (member + 1 < c->group->recipe.member_count)
            words[i] = on_words(c, SpvOpBitwiseXor, words[i], c->hidden_zero);
    }
}

static void call_member(Composer *c, uint32_t member, uint32_t cell, const Id position[3]) {
    const Group *group = c->group;
    const nam_descriptor *descriptor = descriptor_of(group, member);
    const nam_cell_element *elements = elements_of(descriptor);
    const uint8_t *stream_of = group->recipe.members[member].stream_of;
    for (uint32_t axis = 0; axis < 3; axis++) set_port(c, member, NAM_PORT_X + axis, position[axis]);
    set_port(c, member, NAM_PORT_ARGUMENTS, number(c, group->offsets[member]));
    for (uint32_t slot = 0; slot < descriptor->slots.count; slot++)
        for (uint32_t i = 0; stream_of[slot] != NO_STREAM && i < words_in(&group->streams[stream_of[slot]]); i++)
            set_port(c, member, elements[slot].input + i, c->values[stream_of[slot]][cell][i]);
    value(c, SpvOpFunctionCall, c->void_type, WORDS(c->linked[member].function));
    for (uint32_t slot = 0; slot < descriptor->slots.count; slot++)
        if (elements[slot].written)
            take_output(c, member, elements[slot].output, &group->streams[stream_of[slot]],
                        c->values[stream_of[slot]][cell]);
}

static void locate(Composer *c, Id index, Id position[3]) {
    bool is_flat_z = c->group->recipe.traits & NAM_TRAIT_FLAT_Z;
    bool is_row = is_flat_z && (c->group->recipe.traits & NAM_TRAIT_FLAT_Y);
    Id row = is_row ? number(c, 0) : on_words(c, SpvOpUDiv, index, c->size[0]);
    position[0] = is_row ? index : on_words(c, SpvOpUMod, index, c->size[0]);
    position[1] = is_flat_z ? row : on_words(c, SpvOpUMod, row, c->size[1]);
    position[2] = is_flat_z ? number(c, 0) : on_words(c, SpvOpUDiv, row, c->size[1]);
}

static void write_cells(Composer *c, Id first, uint32_t cells) {
    const Group *group = c->group;
    Id addresses[MAX_STREAMS], position[3], long_first = value(c, SpvOpUConvert, c->address_type, WORDS(first));
    for (uint32_t i = 0; i < group->stream_count; i++) {
        Id offset = value(c, SpvOpIMul, c->address_type, WORDS(long_first, long_number(c, group->streams[i].size)));
        addresses[i] = value(c, SpvOpIAdd, c->address_type, WORDS(c->bases[i], offset));
        load_stream(c, i, addresses[i], cells);
    }
    for (uint32_t cell = 0; cell < cells; cell++) {
        locate(c, on_words(c, SpvOpIAdd, first, number(c, cell)), position);
        for (uint32_t member = 0; member < group->recipe.member_count; member++) call_member(c, member, cell, position);
    }
    for (uint32_t i = 0; i < group->stream_count; i++) store_stream(c, i, addresses[i], cells);
}

/* `if (index < limit) { cells from index * cells; return; }` */
static void write_path(Composer *c, Id index, Id limit, uint32_t cells) {
    Id is_taken = value(c, SpvOpULessThan, c->bool_type, WORDS(index, limit));
    Id taken = module_new_id(&c->module), rest = module_new_id(&c->module);
    statement(c, SpvOpSelectionMerge, WORDS(rest, SpvSelectionControlMaskNone));
    statement(c, SpvOpBranchConditional, WORDS(is_taken, taken, rest));
    statement(c, SpvOpLabel, WORDS(taken));
    write_cells(c, on_words(c, SpvOpIMul, index, number(c, cells)), cells);
    statement(c, SpvOpReturn, NO_WORDS);
    statement(c, SpvOpLabel, WORDS(rest));
}

/* Tiles are dispatched in rows, since an axis may hold as few as 65535. */
static Id invocation_index(Composer *c) {
    Id before = on_words(c, SpvOpIMul, built_in(c, SpvBuiltInWorkgroupId, 1), built_in(c, SpvBuiltInNumWorkgroups, 0));
    Id tile = on_words(c, SpvOpIAdd, before, built_in(c, SpvBuiltInWorkgroupId, 0));
    Id first = on_words(c, SpvOpIMul, tile, number(c, c->group->tile));
    return on_words(c, SpvOpIAdd, first, built_in(c, SpvBuiltInLocalInvocationId, 0));
}

static void write_body(Composer *c) {
    const Group *group = c->group;
    Id arena = push_constant(c, PUSH_ARENA), index = invocation_index(c);
    for (uint32_t i = 0; i < group->stream_count; i++)
        c->bases[i] = load(c, arena, group->streams[i].address_offset, c->address_type, sizeof(uint64_t), true);
    for (uint32_t axis = 0; axis < 3; axis++) c->size[axis] = push_constant(c, PUSH_SIZE_X + axis);
    c->hidden_zero = push_constant(c, PUSH_PADDING);
    Id cells = on_words(c, SpvOpIMul, on_words(c, SpvOpIMul, c->size[0], c->size[1]), c->size[2]);
    uint32_t width = group->recipe.width;
    if (width > 1) {
        Id wide = on_words(c, SpvOpUDiv, cells, number(c, width));
        write_path(c, index, wide, width);
        index = on_words(c, SpvOpIAdd, index, on_words(c, SpvOpIMul, wide, number(c, width - 1)));
    }
    write_path(c, index, cells, 1);
    statement(c, SpvOpReturn, NO_WORDS);
}

static void link_members(Composer *c) {
    const Task *tasks = c->group->tasks;
    for (uint32_t member = 0; member < c->group->recipe.member_count; member++) {
        uint32_t first = 0;
        while (tasks[first].kernel != tasks[member].kernel) first++;
        c->linked[member] =
            first < member ? c->linked[first] : module_link(&c->module, descriptor_of(c->group, member));
    }
}

static void write_program(Composer *c) {
    Module *module = &c->module;
    link_members(c);
    c->void_type = module_type(module, SpvOpTypeVoid, NO_WORDS);
    c->bool_type = module_type(module, SpvOpTypeBool, NO_WORDS);
    c->word_type = integer_type(c, 32);
    c->address_type = integer_type(c, 64);
    module_write(module, SECTION_MODES, SpvOpExecutionMode,
                 WORDS(module->entry, SpvExecutionModeLocalSize, c->group->tile, 1, 1));
    Id type = module_type(module, SpvOpTypeFunction, WORDS(c->void_type));
    statement(c, SpvOpFunction, WORDS(c->void_type, module->entry, SpvFunctionControlMaskNone, type));
    statement(c, SpvOpLabel, WORDS(module_new_id(module)));
    write_body(c);
    statement(c, SpvOpFunctionEnd, NO_WORDS);
}

/* A back end takes its code from a descriptor, so the module is written behind one. */
typedef struct {
    nam_descriptor descriptor;
    char name[sizeof PROGRAM_NAME];
} Wrapping;

static nam_status create_program(nam_device *device, const Group *group, Words block, void **program) {
    Wrapping *wrapping = (Wrapping *)block.at;
    *wrapping = (Wrapping){{.name = offsetof(Wrapping, name)}, PROGRAM_NAME};
    nam_variant variant = {.words = {sizeof *wrapping, (uint32_t)(block.count - sizeof *wrapping / WORD)}};
    ProgramRequest request = {.descriptor = &wrapping->descriptor,
                              .variant = &variant,
                              .constants = {group->tile, 1, 1, group->recipe.traits}};
    return device->backend->create_program(device->state, &request, program);
}

nam_status group_compile(nam_device *device, const Group *group, void **program) {
    Composer *c = calloc(1, sizeof *c);
    if (!c) return no_host_memory();
    c->module = EMPTY_MODULE;
    c->group = group;
    write_program(c);
    Words block = {0};
    module_append(&c->module, &block, (Words){(uint32_t[sizeof(Wrapping) / WORD]){0}, sizeof(Wrapping) / WORD, 0});
    nam_status status = module_finish(&c->module, PROGRAM_NAME, &block);
    free(c);
    if (!status) status = create_program(device, group, block, program);
    free(block.at);
    return status;
}
