#include "kernel/metadata.h"

#include "support/bug.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

typedef struct {
    const char *name;
    uint64_t value;
} NamedNumber;

// clang-format off
#define N(name) {#name, name}
static const NamedNumber kinds[] = {N(NAM_PARAM_CELL), N(NAM_PARAM_SLICE), N(NAM_PARAM_ATOMIC), N(NAM_PARAM_TILE),
    N(NAM_PARAM_PER_TILE), N(NAM_PARAM_GLOBAL), N(NAM_PARAM_VALUE), {0}};
static const NamedNumber extents[] = {N(NAM_EXTENT_CELLS), N(NAM_EXTENT_SLICE), N(NAM_EXTENT_ONE), N(NAM_EXTENT_VECTOR),
    N(NAM_EXTENT_TILES), {0}};
static const NamedNumber slot_flags[] = {N(NAM_SLOT_WRITABLE), N(NAM_SLOT_ATOMIC), N(NAM_SLOT_READ),
    N(NAM_SLOT_WRITTEN), N(NAM_SLOT_ESCAPES), N(NAM_SLOT_CONST), N(NAM_SLOT_IN_GLOBAL), N(NAM_SLOT_PRESET),
    N(NAM_SLOT_UNFOLLOWED), N(NAM_SLOT_COMPARED), N(NAM_SLOT_ARRAY), N(NAM_SLOT_ROWS), N(NAM_SLOT_ALWAYS_FOLLOWED),
    N(NAM_SLOT_HOLDS_POINTERS), N(NAM_SLOT_COMPARED_WITH_GLOBAL),
    {0}};
static const NamedNumber flags[] = {N(NAM_IS_COLLECTIVE), N(NAM_HAS_TILE_MEMORY), N(NAM_GROWS_STACK), N(NAM_MAY_FAULT),
    N(NAM_MAY_PRINT), N(NAM_READS_STORED), N(NAM_WRITES_STORED), N(NAM_NEEDS_UNCHECKED), N(NAM_HAS_DIVERGENT_LOOP),
    N(NAM_STORES_CONSTANTS), N(NAM_CHECKS_LOOP_CAP), N(NAM_CHECKS_LANES), N(NAM_IS_CHECKED), N(NAM_DETECTS_RACES),
    N(NAM_USES_HEAP), N(NAM_IGNORES_TILE), N(NAM_SEES_ORDER), N(NAM_NEEDS_SUBGROUP_ROWS), N(NAM_DIVIDES_OFTEN),
    N(NAM_COMPARES_GLOBALS), {0}};

typedef struct {
    const char *key;
    size_t offset, size; /* the size of a string is 0, and of a bool 1 */
    const NamedNumber *names;
} Field;

typedef struct {
    PointerSlot slot;
    uint32_t effects; /* its entry in Kernel.slot_flags */
} SlotRecord;

typedef struct {
    GlobalUse use;
    const char *symbol;
} UseRecord;

#define AS(key, member, ...) {#key, offsetof(T, member), _Generic(((T *)0)->member, const char *: 0, \
                                                                  default: sizeof ((T *)0)->member), __VA_ARGS__}
#define F(member) AS(member, member, NULL)
#define IN(inner, member) AS(member, inner.member, NULL)
#define AT IN(at, file), IN(at, line), IN(at, column)
#define T Signature
static const Field signature_fields[] = {F(name), AT, F(is_static), F(is_inline), F(is_fast), F(is_region),
    F(argument_bytes), F(argument_align), {0}};
#undef T
#define T Parameter
static const Field parameter_fields[] = {F(name), AT, AS(kind, kind, kinds), F(offset), F(size), F(tile_bytes),
    F(tile_align), F(tile_element_bytes), {0}};
#undef T
#define T SlotRecord
static const Field slot_fields[] = {IN(slot, name), IN(slot, offset), AS(extent, slot.extent, extents),
    IN(slot, element_size), IN(slot, element_align), IN(slot, is_const), IN(slot, is_atomic), IN(slot, holds_pointers),
    IN(slot, is_array), IN(slot, is_rows),
    IN(slot, is_whole_global), AS(global_flags, slot.global_flags, slot_flags), AS(effects, effects, slot_flags), {0}};
#undef T
#define T GlobalVariable
static const Field global_fields[] = {F(symbol), F(name), F(file), F(is_static), F(is_sent), F(is_constant), F(problem),
    F(help), F(is_wrapped), F(has_slots), F(may_hold_functions), {0}};
#undef T
#define T UseRecord
static const Field use_fields[] = {F(symbol), IN(use, may_be_written), IN(use.sent, offset), IN(use.sent, size),
    IN(use.sent, length), IN(use.sent, is_constant), IN(use.sent, is_named), IN(use.sent, is_pinned), {0}};
#undef T
#define T Kernel
static const Field kernel_fields[] = {AS(flags, flags, flags), F(scratch_bytes), F(is_fusible),
    F(is_over_unroll_budget), F(space_reads),
    IN(coarsening, tiles), IN(coarsening, axis), IN(coarsening, privatizes), F(has_long_stack_objects),
    F(unroll_threshold), {0}};
#undef T
#define T Coarsening
static const Field coarsening_fields[] = {F(tiles), F(axis), F(is_trial_only), F(privatizes), {0}};
#undef T
#define T FaultSite
static const Field site_fields[] = {F(code), AT, F(text), {0}};
#undef T
#define T DeferredError
static const Field error_fields[] = {F(code), F(message), F(help), {0}};
#undef T
#define T CheckedObject
static const Field object_fields[] = {F(name), F(element_size), {0}};
// clang-format on

typedef LIST(LLVMMetadataRef) NodeList;

/* A number's own name, or else the names of its bits and what is left, with `|` between them. */
static const char *spell(uint64_t number, const NamedNumber *names) {
    Buffer text = {0};
    for (const NamedNumber *each = names; each && each->name; each++)
        if (each->value == number) return each->name;
    for (; names && names->name; names++)
        if (names->value & number) buffer_printf(&text, "%s|", names->name), number &= ~names->value;
    buffer_printf(&text, "%" PRIu64, number);
    return number ? text.at : format("%.*s", (int)text.count - 2, text.at);
}

static LLVMMetadataRef string_node(const char *text) { return LLVMMDStringInContext2(context, text, strlen(text)); }

static void write_record(NodeList *records, const char *kind, const Field *fields, const void *from) {
    NodeList strings = {0};
    PUSH(strings, string_node(kind));
    for (const Field *field = fields; field->key; field++) {
        union {
            uint64_t number;
            const char *text;
        } value = {0};
        memcpy(&value, (const char *)from + field->offset, field->size ?: sizeof value.text);
        if (!value.number) continue;
        const char *text = field->size ? spell(value.number, field->names) : value.text;
        PUSH(strings, string_node(field->size == 1 ? field->key : format("%s=%s", field->key, text)));
    }
    if (strings.count > 1 || fields != kernel_fields)
        PUSH(*records, LLVMMDNodeInContext2(context, strings.at, strings.count));
}

void write_metadata(Value entry, const Kernel *nam) {
    const Signature *of = nam->signature;
    NodeList all = {0};
    write_record(&all, "signature", signature_fields, of);
    EACH(parameter, of->parameters) write_record(&all, "parameter", parameter_fields, parameter);
    EACH(slot, of->slots)
        write_record(&all, "slot", slot_fields,
                     &(SlotRecord){*slot, nam->slot_flags ? nam->slot_flags[slot - of->slots.at] : 0});
    EACH(variable, nam->globals) {
        write_record(&all, "global", global_fields, variable);
        EACH(slot, variable->slots) write_record(&all, "global_slot", slot_fields, &(SlotRecord){*slot, 0});
    }
    EACH(use, of->globals) write_record(&all, "use", use_fields, &(UseRecord){*use, use->variable->symbol});
    write_record(&all, "kernel", kernel_fields, nam);
    EACH(how, nam->coarsenings) write_record(&all, "coarsening", coarsening_fields, how);
    EACH(site, nam->sites) write_record(&all, "site", site_fields, site);
    EACH(error, nam->errors) write_record(&all, "error", error_fields, error);
    EACH(object, nam->objects) write_record(&all, "object", object_fields, object);
    LLVMGlobalSetMetadata(entry, metadata_kind("nam"), LLVMMDNodeInContext2(context, all.at, all.count));
}

static uint64_t read_number(const char *text, const NamedNumber *names) {
    uint64_t number = 0;
    for (char *rest = format("%s", text), *term, *end; (term = strsep(&rest, "|"));) {
        const NamedNumber *known = names;
        while (known && known->name && !equal(known->name, term)) known++;
        bool is_named = known && known->name;
        number |= is_named ? known->value : strtoull(term, &end, 0);
        if (!is_named && (*end || end == term)) bug("its metadata has `%s` in place of a number", term);
    }
    return number;
}

static const char *string_at(Value record, unsigned index) {
    unsigned length;
    const char *text = index < operand_count(record) ? LLVMGetMDString(operand(record, index), &length) : NULL;
    if (!text) bug("a record of its metadata is no tuple of strings");
    return format("%.*s", (int)length, text);
}

static void *read_record(Value record, const Field *fields, void *to) {
    for (unsigned i = 1; i < operand_count(record); i++) {
        const char *text = string_at(record, i), *key = format("%.*s", (int)strcspn(text, "="), text);
        const char *value = text[strlen(key)] ? text + strlen(key) + 1 : "1";
        const Field *field = fields;
        while (field->key && !equal(field->key, key)) field++;
        if (!field->key) bug("a `%s` in its metadata has the unknown field `%s`", string_at(record, 0), key);
        uint64_t number = field->size ? read_number(value, field->names) : 0;
        memcpy((char *)to + field->offset, field->size ? (const void *)&number : &value, field->size ?: sizeof value);
    }
    return to;
}

#define READ(T, fields) (*(T *)read_record(record, fields, NEW(T)))

static GlobalUse read_use(Value record, const Kernel *nam) {
    UseRecord read = READ(UseRecord, use_fields);
    EACH(variable, nam->globals)
        if (equal(variable->symbol, read.symbol ?: "")) read.use.variable = variable;
    if (!read.use.variable) bug("a `use` in its metadata names no earlier `global`");
    return read.use;
}

void take_metadata(Value entry, Kernel *nam) {
    Value records = get_function_metadata(entry, "nam");
    Signature *of = NEW(Signature);
    *of = (Signature){"nam", {.file = ""}, .argument_align = 16};
    LIST(uint32_t) effects = {0};
    for (unsigned i = 0; records && i < operand_count(records); i++) {
        Value record = operand(records, i);
        const char *kind = string_at(record, 0);
        // clang-format off
        if (equal(kind, "signature")) read_record(record, signature_fields, of);
        else if (equal(kind, "parameter")) PUSH(of->parameters, READ(Parameter, parameter_fields));
        else if (equal(kind, "slot")) {
            SlotRecord read = READ(SlotRecord, slot_fields);
            PUSH(of->slots, read.slot);
            PUSH(effects, read.effects);
        }
        else if (equal(kind, "global")) PUSH(nam->globals, READ(GlobalVariable, global_fields));
        else if (equal(kind, "global_slot") && nam->globals.count)
            PUSH(nam->globals.at[nam->globals.count - 1].slots, READ(SlotRecord, slot_fields).slot);
        else if (equal(kind, "use")) PUSH(of->globals, read_use(record, nam));
        else if (equal(kind, "kernel")) read_record(record, kernel_fields, nam);
        else if (equal(kind, "coarsening")) PUSH(nam->coarsenings, READ(Coarsening, coarsening_fields));
        else if (equal(kind, "site")) PUSH(nam->sites, READ(FaultSite, site_fields));
        else if (equal(kind, "error")) PUSH(nam->errors, READ(DeferredError, error_fields));
        else if (equal(kind, "object")) PUSH(nam->objects, READ(CheckedObject, object_fields));
        else bug("its metadata has the unknown record `%s`", kind);
        // clang-format on
    }
    nam->signature = of;
    if (nam->properties & PROPERTY_BIT(EFFECTS)) nam->slot_flags = effects.at;
    LLVMGlobalEraseMetadata(entry, metadata_kind("nam"));
}

/* In a whole file, each wrapper has its signature already, and gains the file's globals. */
const char *print_kernel(const Kernel *nam) {
    Kernel copy = clone_kernel(nam, NULL);
    EACH_FUNCTION(function, copy.module) {
        Kernel own = copy;
        bool gains_globals = is_entry_wrapper(function) && nam->globals.count;
        if (gains_globals) take_metadata(function, &own);
        if (gains_globals || (own.signature && function == entry_of(&copy))) write_metadata(function, &own);
    }
    char *text = LLVMPrintModuleToString(copy.module), *kept = format("%s", text);
    LLVMDisposeMessage(text);
    LLVMDisposeModule(copy.module);
    return kept;
}
