/* Writes a group's program. An invocation loads its cells' elements of each stream, calls the members' cell functions
 * on them in order, and stores what was written. With a width above 1, the first invocations take that many cells each,
 * and the cells that are left over get one invocation each.
 *
 * Between two members a value is XORed with a zero that the driver cannot see. That keeps it from fusing or folding
 * arithmetic across them, which could change a result. */
#include "group.h"
#include "link.h"

#include <stdlib.h>
#include <string.h>

#define PROGRAM_NAME "fused"

enum { WORD = sizeof(uint32_t), MAX_WORDS = NAM_CELL_MAX_BYTES / WORD };

/* One to four bytes, in the low end of a word whose other bits are zero. */
typedef struct {
    SpirvId word;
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
    SpirvId void_type, bool_type, word_type, address_type;
    SpirvId size[3], hidden_zero;
    SpirvId bases[MAX_STREAMS];
    SpirvId values[MAX_STREAMS][MAX_WIDTH][MAX_WORDS]; /* of each cell's element, so far */
} Composer;

static const nam_descriptor *descriptor_of(const Group *group, uint32_t member) {
    return group->tasks[member].kernel->descriptor;
}

static void statement(Composer *c, SpvOp op, WordList operands) {
    spirv_write(&c->module.builder, SECTION_BODY, op, operands);
}

static SpirvId value(Composer *c, SpvOp op, SpirvId type, WordList operands) {
    return spirv_value(&c->module.builder, op, type, operands);
}
static SpirvId on_words(Composer *c, SpvOp op, SpirvId a, SpirvId b) { return value(c, op, c->word_type, WORDS(a, b)); }
static SpirvId number(Composer *c, uint32_t n) {
    return spirv_constant(&c->module.builder, SpvOpConstant, c->word_type, WORDS(n));
}
static SpirvId long_number(Composer *c, uint32_t n) {
    return spirv_constant(&c->module.builder, SpvOpConstant, c->address_type, WORDS(n, 0));
}
static SpirvId integer_type(Composer *c, uint32_t bits) {
    return spirv_type(&c->module.builder, SpvOpTypeInt, WORDS(bits, 0));
}

static SpirvId pointer_type(Composer *c, SpvStorageClass storage, SpirvId type) {
    return spirv_type(&c->module.builder, SpvOpTypePointer, WORDS(storage, type));
}

static SpirvId member_of(Composer *c, SpirvId whole, SpvStorageClass storage, uint32_t index, SpirvId type) {
    return value(c, SpvOpAccessChain, pointer_type(c, storage, type), WORDS(whole, number(c, index)));
}

/* Every cell function declares the push constants. */
static SpirvId push_constant(Composer *c, uint32_t index) {
    SpirvId type = index == NAM_PUSH_ARGUMENTS ? c->address_type : c->word_type;
    SpirvId block = *push_constants_of(&c->module);
    return value(c, SpvOpLoad, type, WORDS(member_of(c, block, SpvStorageClassPushConstant, index, type)));
}

static SpirvId built_in(Composer *c, SpvBuiltIn which, uint32_t axis) {
    SpirvBuilder *builder = &c->module.builder;
    SpirvId variable = *built_in_of(&c->module, which);
    if (!variable) {
        SpirvId type =
            pointer_type(c, SpvStorageClassInput, spirv_type(builder, SpvOpTypeVector, WORDS(c->word_type, 3)));
        *built_in_of(&c->module, which) = variable = spirv_new_id(builder);
        spirv_write(builder, SECTION_GLOBALS, SpvOpVariable, WORDS(type, variable, SpvStorageClassInput));
        spirv_write(builder, SECTION_DECORATIONS, SpvOpDecorate, WORDS(variable, SpvDecorationBuiltIn, which));
        spirv_append(builder, &c->module.interface, WORDS(variable));
    }
    return value(c, SpvOpLoad, c->word_type, WORDS(member_of(c, variable, SpvStorageClassInput, axis, c->word_type)));
}

/* Memory. */

static SpirvId unit_type(Composer *c, uint32_t unit) {
    if (unit > WORD) return spirv_type(&c->module.builder, SpvOpTypeVector, WORDS(c->word_type, unit / WORD));
    if (unit < WORD)
        spirv_capability(&c->module.builder,
                         unit == 1 ? SpvCapabilityStorageBuffer8BitAccess : SpvCapabilityStorageBuffer16BitAccess);
    return integer_type(c, 8 * unit);
}

/* Only a member of a block can be marked read only. */
static SpirvId pointer_at(Composer *c, SpirvId base, uint32_t offset, SpirvId type, bool is_read_only) {
    const SpvStorageClass storage = SpvStorageClassPhysicalStorageBuffer;
    SpirvBuilder *builder = &c->module.builder;
    SpirvId block = spirv_new_id(builder);
    spirv_write(builder, SECTION_GLOBALS, SpvOpTypeStruct, WORDS(block, type));
    spirv_write(builder, SECTION_DECORATIONS, SpvOpDecorate, WORDS(block, SpvDecorationBlock));
    spirv_write(builder, SECTION_DECORATIONS, SpvOpMemberDecorate, WORDS(block, 0, SpvDecorationOffset, 0));
    if (is_read_only)
        spirv_write(builder, SECTION_DECORATIONS, SpvOpMemberDecorate, WORDS(block, 0, SpvDecorationNonWritable));
    SpirvId address = value(c, SpvOpIAdd, c->address_type, WORDS(base, long_number(c, offset)));
    return member_of(c, value(c, SpvOpConvertUToPtr, pointer_type(c, storage, block), WORDS(address)), storage, 0,
                     type);
}

static SpirvId load(Composer *c, SpirvId base, uint32_t offset, SpirvId type, uint32_t align, bool is_read_only) {
    SpirvId pointer = pointer_at(c, base, offset, type, is_read_only);
    return value(c, SpvOpLoad, type, WORDS(pointer, SpvMemoryAccessAlignedMask, align));
}

/* Bytes [offset, offset + bytes) of the chunks, as a chunk's word. */
static SpirvId take(Composer *c, const Chunks *from, uint32_t offset, uint32_t bytes) {
    SpirvId word = 0;
    for (uint32_t i = 0, start = 0; i < from->count; start += from->at[i++].bytes) {
        uint32_t begin = (uint32_t)max(start, offset), end = (uint32_t)min(start + from->at[i].bytes, offset + bytes);
        if (begin >= end) continue;
        SpirvId part = from->at[i].word;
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
    return (uint32_t)min(WORD, stream->size - WORD * word);
}

static uint32_t unit_in(const Group *group, uint32_t stream, uint32_t cells) {
    return cells == 1 ? group->recipe.units[stream] : unit_for((uint64_t)cells * group->streams[stream].size);
}

static void load_stream(Composer *c, uint32_t index, SpirvId address, uint32_t cells) {
    const Stream *stream = &c->group->streams[index];
    uint32_t unit = unit_in(c->group, index, cells);
    Chunks loaded = {.count = 0};
    for (uint32_t offset = 0; stream->is_loaded && offset < cells * stream->size; offset += unit) {
        SpirvId whole = load(c, address, offset, unit_type(c, unit), unit, !stream->written);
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

static void store_stream(Composer *c, uint32_t index, SpirvId address, uint32_t cells) {
    const Stream *stream = &c->group->streams[index];
    uint32_t unit = unit_in(c->group, index, cells), lane_count = (uint32_t)divide_up(unit, WORD);
    Chunks results = {.count = 0};
    for (uint32_t cell = 0; cell < cells; cell++)
        for (uint32_t word = 0; word < words_in(stream); word++)
            results.at[results.count++] = (Chunk){c->values[index][cell][word], bytes_in_word(stream, word)};
    for (uint32_t offset = 0; offset < cells * stream->size; offset += unit) {
        if (!is_written(stream, offset, unit)) continue;
        SpirvId type = unit_type(c, unit), lanes[WIDEST_ACCESS / WORD] = {0};
        for (uint32_t lane = 0; lane < lane_count; lane++)
            lanes[lane] = take(c, &results, offset + WORD * lane, (uint32_t)min(unit, WORD));
        SpirvId whole = unit == WORD ? lanes[0]
                                     : value(c, unit < WORD ? SpvOpUConvert : SpvOpCompositeConstruct, type,
                                             (WordList){lanes, lane_count, 0});
        SpirvId pointer = pointer_at(c, address, offset, type, false);
        statement(c, SpvOpStore, WORDS(pointer, whole, SpvMemoryAccessAlignedMask, unit));
    }
}

/* Cells. */

static SpirvId port(Composer *c, uint32_t member, uint32_t index) {
    return member_of(c, c->linked[member].ports, SpvStorageClassPrivate, index, c->word_type);
}

static void set_port(Composer *c, uint32_t member, uint32_t index, SpirvId word) {
    statement(c, SpvOpStore, WORDS(port(c, member, index), word));
}

static void take_output(Composer *c, uint32_t member, uint32_t first_port, const Stream *stream, SpirvId *words) {
    for (uint32_t i = 0; i < words_in(stream); i++) {
        words[i] = value(c, SpvOpLoad, c->word_type, WORDS(port(c, member, first_port + i)));
        if (member + 1 < c->group->recipe.member_count)
            words[i] = on_words(c, SpvOpBitwiseXor, words[i], c->hidden_zero);
    }
}

static void call_member(Composer *c, uint32_t member, uint32_t cell, const SpirvId position[3]) {
    const Group *group = c->group;
    const nam_descriptor *descriptor = descriptor_of(group, member);
    const nam_cell_element *elements = elements_of(descriptor);
    const uint8_t *stream_of = group->recipe.members[member].stream_of;
    for (uint32_t axis = 0; axis < 3; axis++) set_port(c, member, NAM_PORT_X + axis, position[axis]);
    set_port(c, member, NAM_PORT_ARGUMENTS, number(c, group->layout.offsets[member]));
    for (uint32_t slot = 0; slot < descriptor->slots.count; slot++)
        for (uint32_t i = 0; stream_of[slot] != NO_STREAM && i < words_in(&group->streams[stream_of[slot]]); i++)
            set_port(c, member, elements[slot].input + i, c->values[stream_of[slot]][cell][i]);
    value(c, SpvOpFunctionCall, c->void_type, WORDS(c->linked[member].function));
    for (uint32_t slot = 0; slot < descriptor->slots.count; slot++)
        if (elements[slot].written)
            take_output(c, member, elements[slot].output, &group->streams[stream_of[slot]],
                        c->values[stream_of[slot]][cell]);
}

static void locate(Composer *c, SpirvId index, SpirvId position[3]) {
    bool is_flat_z = c->group->recipe.traits & NAM_TRAIT_FLAT_Z;
    bool is_row = is_flat_z && (c->group->recipe.traits & NAM_TRAIT_FLAT_Y);
    SpirvId row = is_row ? number(c, 0) : on_words(c, SpvOpUDiv, index, c->size[0]);
    position[0] = is_row ? index : on_words(c, SpvOpUMod, index, c->size[0]);
    position[1] = is_flat_z ? row : on_words(c, SpvOpUMod, row, c->size[1]);
    position[2] = is_flat_z ? number(c, 0) : on_words(c, SpvOpUDiv, row, c->size[1]);
}

static void write_cells(Composer *c, SpirvId first, uint32_t cells) {
    const Group *group = c->group;
    SpirvId addresses[MAX_STREAMS], position[3], long_first = value(c, SpvOpUConvert, c->address_type, WORDS(first));
    for (uint32_t i = 0; i < group->stream_count; i++) {
        SpirvId offset =
            value(c, SpvOpIMul, c->address_type, WORDS(long_first, long_number(c, group->streams[i].size)));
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
static void write_path(Composer *c, SpirvId index, SpirvId limit, uint32_t cells) {
    SpirvId is_taken = value(c, SpvOpULessThan, c->bool_type, WORDS(index, limit));
    SpirvId taken = spirv_new_id(&c->module.builder), rest = spirv_new_id(&c->module.builder);
    statement(c, SpvOpSelectionMerge, WORDS(rest, SpvSelectionControlMaskNone));
    statement(c, SpvOpBranchConditional, WORDS(is_taken, taken, rest));
    statement(c, SpvOpLabel, WORDS(taken));
    write_cells(c, on_words(c, SpvOpIMul, index, number(c, cells)), cells);
    statement(c, SpvOpReturn, NO_WORDS);
    statement(c, SpvOpLabel, WORDS(rest));
}

/* Tiles are dispatched in rows, since an axis may hold as few as 65535. */
static SpirvId invocation_index(Composer *c) {
    SpirvId before =
        on_words(c, SpvOpIMul, built_in(c, SpvBuiltInWorkgroupId, 1), built_in(c, SpvBuiltInNumWorkgroups, 0));
    SpirvId tile = on_words(c, SpvOpIAdd, before, built_in(c, SpvBuiltInWorkgroupId, 0));
    SpirvId first = on_words(c, SpvOpIMul, tile, number(c, c->group->layout.tile));
    return on_words(c, SpvOpIAdd, first, built_in(c, SpvBuiltInLocalInvocationId, 0));
}

static void write_body(Composer *c) {
    const Group *group = c->group;
    SpirvId arguments = push_constant(c, NAM_PUSH_ARGUMENTS), index = invocation_index(c);
    for (uint32_t i = 0; i < group->stream_count; i++)
        c->bases[i] = load(c, arguments, group->streams[i].address_offset, c->address_type, sizeof(uint64_t), true);
    for (uint32_t axis = 0; axis < 3; axis++) c->size[axis] = push_constant(c, NAM_PUSH_SIZE_X + axis);
    c->hidden_zero = push_constant(c, NAM_PUSH_PADDING);
    SpirvId cells = on_words(c, SpvOpIMul, on_words(c, SpvOpIMul, c->size[0], c->size[1]), c->size[2]);
    uint32_t width = group->recipe.width;
    if (width > 1) {
        SpirvId wide = on_words(c, SpvOpUDiv, cells, number(c, width));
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

static void write_entry_point(Composer *c) {
    SpirvBuilder *builder = &c->module.builder;
    WordList operands = {0};
    spirv_append(builder, &operands, WORDS(SpvExecutionModelGLCompute, c->module.entry));
    for (size_t i = 0; i < spirv_string_length(PROGRAM_NAME); i++)
        spirv_append(builder, &operands, WORDS(spirv_string_word(PROGRAM_NAME, i)));
    spirv_append(builder, &operands, c->module.interface);
    spirv_write(builder, SECTION_ENTRY_POINTS, SpvOpEntryPoint, operands);
    free(operands.at);
}

static void write_program(Composer *c) {
    SpirvBuilder *builder = &c->module.builder;
    c->module.entry = spirv_new_id(builder);
    link_members(c);
    c->void_type = spirv_type(builder, SpvOpTypeVoid, NO_WORDS);
    c->bool_type = spirv_type(builder, SpvOpTypeBool, NO_WORDS);
    c->word_type = integer_type(c, 32);
    c->address_type = integer_type(c, 64);
    spirv_write(builder, SECTION_EXECUTION_MODES, SpvOpExecutionMode,
                WORDS(c->module.entry, SpvExecutionModeLocalSize, c->group->layout.tile, 1, 1));
    SpirvId type = spirv_type(builder, SpvOpTypeFunction, WORDS(c->void_type));
    statement(c, SpvOpFunction, WORDS(c->void_type, c->module.entry, SpvFunctionControlMaskNone, type));
    statement(c, SpvOpLabel, WORDS(spirv_new_id(builder)));
    write_body(c);
    spirv_end_function(builder);
    write_entry_point(c);
}

/* A back end takes its code from a descriptor, so the module is written after this minimal one. */
typedef struct {
    nam_descriptor descriptor;
    char name[sizeof PROGRAM_NAME];
} Envelope;

static nam_status create_program(Device *device, const Group *group, WordList block, void **program) {
    Envelope *envelope = (Envelope *)block.at;
    *envelope = (Envelope){{.name = offsetof(Envelope, name)}, PROGRAM_NAME};
    nam_variant variant = {.words = {sizeof *envelope, (uint32_t)(block.count - sizeof *envelope / WORD)}};
    ProgramRequest request = {.descriptor = &envelope->descriptor,
                              .variant = &variant,
                              .constants = {group->layout.tile, 1, 1, group->recipe.traits}};
    return device->backend->create_program(device->state, &request, program);
}

nam_status group_compile(Device *device, const Group *group, void **program) {
    Composer *c = calloc(1, sizeof *c);
    if (!c) return no_host_memory();
    c->group = group;
    write_program(c);
    WordList block = {0}, envelope = {(uint32_t[sizeof(Envelope) / WORD]){0}, sizeof(Envelope) / WORD, 0};
    spirv_append(&c->module.builder, &block, envelope);
    bool has_failed = spirv_assemble(&c->module.builder, &block);
    free(c->module.interface.at);
    free(c);
    nam_status status = has_failed ? no_host_memory() : create_program(device, group, block, program);
    free(block.at);
    return status;
}
