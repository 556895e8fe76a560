/* The C that namcc appends to a file with nams. Being C, it leaves the passing of structs to clang; being in the same
 * file, it can name static nams and local types. It must compile whatever came before it, so it turns every warning
 * off and undefines every identifier that it uses. */
#include "frontend/frontend.h"

#include <ctype.h>
#include <inttypes.h>
#include <string.h>

/* Before the first priority that programs may use, so that their constructors and destructors can launch nams. */
enum { REGISTRATION_PRIORITY = 100 };

enum { BYTES_PER_LINE = 64 };

static bool is_identifier_byte(char c) { return isalnum((unsigned char)c) || c == '_' || c == '$' || (c & 0x80); }

static void undefine_identifiers(Buffer *out, const char *code) {
    while (*code) {
        int length = 0;
        while (is_identifier_byte(code[length])) length++;
        bool is_identifier = length && !isdigit((unsigned char)*code);
        if (is_identifier && !equal(format("%.*s", length, code), "defined"))
            buffer_printf(out, "#undef %.*s\n", length, code);
        code += length ? length : 1;
    }
}

/* The blank line ends a last line that has a backslash. The condition holds even if another source includes this one.
 *
 * The #line keeps coverage and debuggers from seeing lines past the end of the user's file. */
static const char *appendix(Buffer code) {
    Buffer out = {0};
    buffer_printf(&out, "\n\n#if __INCLUDE_LEVEL__ == 0\n"
                        "#pragma clang diagnostic ignored \"-Weverything\"\n"
                        "#line 1 \"<namcc>\"\n");
    undefine_identifiers(&out, code.at);
    buffer_printf(&out, "%s#endif\n", code.at);
    return out.at;
}

/* An inline definition alone gives no function to call or to take the address of. */
static void force_definition(Buffer *code, const Signature *nam) {
    if (nam->is_inline && !nam->is_static) buffer_printf(code, "extern __typeof__(%s) %s;\n", nam->name, nam->name);
}

static size_t slot_at(const Signature *nam, uint32_t offset) {
    size_t slot = 0;
    while (nam->slots.at[slot].offset != offset) slot++;
    return slot;
}

static void write_escaped(Buffer *code, unsigned char byte) {
    char escape[] = {'\\', (char)('0' + (byte >> 6)), (char)('0' + (byte >> 3 & 7)), (char)('0' + (byte & 7))};
    buffer_append(code, escape, sizeof escape);
}

static void write_line_directive(Buffer *code, Location at) {
    buffer_printf(code, "#line %u \"", at.line);
    for (const char *c = at.file; *c; c++) write_escaped(code, (unsigned char)*c);
    buffer_printf(code, "\"\n");
}

/* Statements around the call, and the argument. Each cell works on a copy of a writable element, so none can race. */
static const char *pass_per_tile(Buffer *before, Buffer *after, const PointerSlot *slot, const char *place) {
    size_t size = slot->element_size;
    const char *element = format("*(char *const *)%s + nam_tile_index(__nam_space()) * %zu", place, size);
    element = format("__builtin_assume_aligned(%s, %zu)", element, (size_t)slot->element_align);
    if (slot->is_const) return element;
    const char *copy = format("__nam_copy_%u", slot->offset), *if_leader = "if (nam_is_tile_leader(__nam_space()))";
    buffer_printf(before, "char %s[%zu] __attribute__((aligned(%zu))) = {0}; ", copy, size,
                  (size_t)slot->element_align);
    buffer_printf(before, "%s __builtin_memcpy(%s, %s, %zu); ", if_leader, copy, element, size);
    buffer_printf(after, "%s __builtin_memcpy(%s, %s, %zu); ", if_leader, element, copy, size);
    return format("(void *)%s", copy);
}

static void write_entry(Buffer *code, const Signature *nam, size_t index) {
    Buffer arguments = {0}, before = {0}, after = {0};
    buffer_printf(&before, "{ ");
    buffer_printf(&after, "; ");
    buffer_printf(&arguments, "__nam_space()");
    buffer_printf(code, "extern const char __nam_arguments_%zu[%u] __attribute__((aligned(%u)));\n", index,
                  nam->argument_bytes, nam->argument_align);
    for (size_t p = 0; p < nam->parameters.count; p++) {
        const Parameter *param = &nam->parameters.at[p];
        const char *place = format("(__nam_arguments_%zu + %u)", index, param->offset);
        if (param->kind == NAM_PARAM_TILE) {
            buffer_printf(code, "extern char __nam_tile_%zu_%zu[%zu] __attribute__((aligned(%zu)));\n", index, p,
                          (size_t)param->tile_bytes, (size_t)param->tile_align);
            buffer_printf(&arguments, ", (void *)__nam_tile_%zu_%zu", index, p);
        } else if (param->kind == NAM_PARAM_PER_TILE) {
            const PointerSlot *slot = &nam->slots.at[slot_at(nam, param->offset)];
            buffer_printf(&arguments, ", %s", pass_per_tile(&before, &after, slot, place));
        } else if (param->kind == NAM_PARAM_CELL) {
            buffer_printf(&arguments, ", __nam_cell(*(void *const *)%s, %zu)", place, slot_at(nam, param->offset));
        } else {
            buffer_printf(&arguments, ", *(const __typeof__(%s) *)%s", param->type, place);
        }
    }
    write_line_directive(code, nam->at);
    buffer_printf(code, "void __nam_entry_%zu(void) %s%s(%s)%s}\n", index, before.at, nam->name, arguments.at,
                  after.at);
}

const char *device_glue(SignatureList nams) {
    Buffer code = {0};
    buffer_printf(&code, "const struct nam_space *__nam_space(void);\n"
                         "void *__nam_cell(void *, unsigned long);\n");
    for (size_t i = 0; i < nams.count; i++) {
        force_definition(&code, &nams.at[i]);
        write_entry(&code, &nams.at[i], i);
    }
    return appendix(code);
}

/* A string parses many times faster than a list of numbers. Every byte is escaped, so none is read as an identifier. */
static void write_descriptor(Buffer *code, Buffer bytes, size_t index) {
    buffer_printf(code, "__attribute__((aligned(8), nodebug)) static const char __nam_descriptor_%zu[%zu] = \"", index,
                  bytes.count);
    for (size_t i = 0; i < bytes.count; i++) {
        if (i % BYTES_PER_LINE == 0) buffer_append(code, "\"\n\"", 3);
        write_escaped(code, (unsigned char)bytes.at[i]);
    }
    buffer_printf(code, "\";\n");
}

static void write_stub(Buffer *code, const Signature *nam, size_t index) {
    buffer_printf(code, "__attribute__((nodebug, no_profile_instrument_function))\n");
    buffer_printf(code, "static void __nam_stub_%zu(const struct nam_space *__nam_launch", index);
    for (size_t p = 0; p < nam->parameters.count; p++)
        buffer_printf(code, ", __typeof__(%s) __nam_%zu", nam->parameters.at[p].type, p);
    buffer_printf(code, ") {\n    const void *const __nam_arguments[] = {");
    for (size_t p = 0; p < nam->parameters.count; p++) buffer_printf(code, "&__nam_%zu, ", p);
    buffer_printf(code, "0};\n    nam_record_(__nam_launch, &__nam_entries[%zu], __nam_arguments);\n}\n", index);
}

/* These two keep their line information: a file without a checksum makes clang leave out all checksums, and that of
 * the user's file would be wrong, since it covers this text too. */
static void write_registration(Buffer *code, const char *attribute, const char *function, size_t count) {
    buffer_printf(code, "__attribute__((%s(%d), no_profile_instrument_function))\n", attribute, REGISTRATION_PRIORITY);
    buffer_printf(code, "static void __nam_%s(void) { %s(__nam_entries, %zu); }\n", attribute, function, count);
}

/* Returns the initialiser of nam_entry_.executors. */
static const char *declare_executors(Buffer *code, const CpuCode *executors) {
    Buffer list = {0};
    for (size_t kind = 0; kind < NAM_EXECUTOR_KINDS; kind++) {
        const char *symbol = executors->symbols[kind];
        if (symbol) buffer_printf(code, "extern __attribute__((visibility(\"hidden\"))) const char %s[];\n", symbol);
        buffer_printf(&list, "%s, ", symbol ? symbol : "0");
    }
    return list.at;
}

/* This is too long to search for identifiers, and has none but the keyword. */
static const char *executor_assembly(SignatureList nams, const CpuCode *executors) {
    Buffer code = {0};
    buffer_printf(&code, "#if __INCLUDE_LEVEL__ == 0\n__asm__(\"");
    for (size_t i = 0; i < nams.count; i++) {
        for (size_t kind = 0; kind < NAM_EXECUTOR_KINDS; kind++) {
            EACH(byte, executors[i].assembly[kind]) {
                if (*byte >= ' ' && *byte <= '~' && !strchr("\"\\?", *byte))
                    buffer_append(&code, byte, 1);
                else
                    write_escaped(&code, (unsigned char)*byte);
            }
        }
    }
    buffer_printf(&code, "\");\n#endif\n");
    return code.at;
}

/* C cannot name a function's static from outside, but an assembler name can. clang emits a static last that is used
 * last, so by the time that it comes to this pointer, it has made every variable that the name could mean. */
static void write_accessor(Buffer *code, const char *specifiers, const char *accessor, const char *name) {
    buffer_printf(code, "extern char %s_variable[] __asm__(\"", accessor);
    for (const char *c = name; *c; c++) write_escaped(code, (unsigned char)*c);
    buffer_printf(code, "\");\n__attribute__((nodebug)) static void *volatile %s_pointer = %s_variable;\n", accessor,
                  accessor);
    buffer_printf(code, "__attribute__((nodebug, no_profile_instrument_function)) %s void *%s(void) ", specifiers,
                  accessor);
    buffer_printf(code, "{ return %s_pointer; }\n", accessor);
}

#define EXPORTED "__attribute__((weak, visibility(\"hidden\")))"

static const char *exported_accessor(uint64_t file_hash, const char *name) {
    return format("__nam_static_%016" PRIx64, hash_bytes(file_hash, name, strlen(name)));
}

const char *export_glue(StringList statics, uint64_t file_hash) {
    Buffer code = {0};
    EACH(name, statics) write_accessor(&code, EXPORTED, exported_accessor(file_hash, *name), *name);
    return statics.count ? appendix(code) : "";
}

/* Returns the initialisers of nam_entry_.globals and .initial_pointers. */
static const char *write_globals(Buffer *code, const Signature *nam, size_t index, const uint64_t *file_hashes) {
    Buffer list = {0};
    EACH(use, nam->globals) {
        const GlobalVariable *variable = use->variable;
        if (!variable->is_sent) continue;
        bool is_foreign = variable->file && variable->is_static;
        const char *accessor = is_foreign ? exported_accessor(file_hashes[variable->file], variable->name)
                                          : format("__nam_global_%zu_%zu", index, (size_t)(use - nam->globals.at));
        if (is_foreign)
            buffer_printf(code, EXPORTED " void *%s(void);\n", accessor);
        else
            write_accessor(code, "static", accessor, variable->name);
        buffer_printf(&list, "%s, ", accessor);
    }
    if (!list.count) return "0, 0";
    buffer_printf(code, "__attribute__((nodebug)) static void *(*const __nam_globals_%zu[])(void) = {%s};\n", index,
                  list.at);
    buffer_printf(code, "__attribute__((nodebug)) static uintptr_t __nam_initial_%zu[%zu];\n", index,
                  nam->slots.count + 1);
    return format("__nam_globals_%zu, __nam_initial_%zu", index, index);
}

const char *host_glue(SignatureList nams, const DeviceCode *device, const uint64_t *file_hashes) {
    Buffer code = {0}, entries = {0};
    const char *table = format("__attribute__((nodebug)) static const nam_entry_ __nam_entries[%zu]", nams.count);
    buffer_printf(&code, "%s;\n", table);
    for (size_t i = 0; i < nams.count; i++) {
        const Signature *nam = &nams.at[i];
        /* Each file that includes an inline nam's header defines it. */
        if (nam->is_inline && !nam->is_static) buffer_printf(&code, "#pragma weak %s\n", nam->name);
        force_definition(&code, nam);
        write_descriptor(&code, device->descriptors[i], i);
        write_stub(&code, nam, i);
        const char *executors = declare_executors(&code, &device->executors[i]);
        buffer_printf(&entries,
                      "    {(nam_function_)%s, (nam_function_)__nam_stub_%zu, __nam_descriptor_%zu, {%s}, %s},\n",
                      nam->name, i, i, executors, write_globals(&code, &device->signatures[i], i, file_hashes));
    }
    buffer_printf(&code, "%s = {\n%s};\n", table, entries.at);
    write_registration(&code, "constructor", "nam_register_", nams.count);
    write_registration(&code, "destructor", "nam_unregister_", nams.count);
    return format("%s%s", appendix(code), executor_assembly(nams, device->executors));
}
