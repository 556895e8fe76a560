/* Generates the host's half of a file's `target` regions: the tables of abi/openmp.h, the code of each form, and a
 * constructor that registers them. The user's source need not include any header, so the types are spelt out here.
 *
 * The regions' code is behind one function, which the link adds if they need other objects. */
#include "frontend/frontend.h"

#include "abi/openmp.h"
#include "support/map.h"

#include <inttypes.h>
#include <string.h>

#define DATA "__attribute__((nodebug)) static "
#define FUNCTION "__attribute__((nodebug, no_profile_instrument_function)) "

/* The forms' symbols count from here, clear of those of the file's nams. */
enum { FIRST_FORM = 1000000 };

static const char types[] =
    "typedef unsigned long long __nam_word;\n"
    "struct __nam_variable;\n"
    "struct __nam_relocation { __nam_word offset; const struct __nam_variable *target; long long addend; };\n"
    "struct __nam_variable { const char *key, *name; __nam_word size; const void *initial;\n"
    "                        const struct __nam_relocation *relocations; __nam_word count; };\n"
    "struct __nam_twin { void *host; const struct __nam_variable *device; };\n"
    "struct __nam_parameter { const char *name; _Bool is_pointer; unsigned char copy; unsigned count;\n"
    "    const long long *members; };\n"
    "struct __nam_entry { const void *function, *stub, *descriptor, *executors[5], *globals, *initial, *weak,\n"
    "                     *reflection, *measure; };\n"
    "struct __nam_form { const void *entry; unsigned kind, flags; __nam_word known, read_early;\n"
    "                    void (*measure)(const __nam_word *, __nam_word, __nam_word *); };\n"
    "struct __nam_region { const char *name, *file; unsigned line, counts[3]; const struct __nam_parameter "
    "*parameters;\n"
    "                      const struct __nam_variable *const *variables; const struct __nam_form *forms; };\n"
    "struct __nam_file { unsigned fingerprint, counts[2]; const void *const *ids; const struct __nam_region *regions;\n"
    "                    const struct __nam_twin *twins; };\n";

/* The words of openmp/launch_values.c. */
static const char macros[] = "#define ARG(i) arguments[(i) * stride]\n"
                             "#define LOW(x, bits) ((__nam_word)(x) << (64 - bits) >> (64 - bits))\n"
                             "#define SIGNED(x, bits) ((long long)((x) << (64 - bits)) >> (64 - bits))\n"
                             "#define SDIV(a, b) ((b) == -1 ? -(__nam_word)(a) : (__nam_word)((a) / ((b) ?: 1)))\n";

static void write_types(Buffer *code) {
    buffer_printf(code, "%s", types);
#define CHECK_SIZE(own, T) \
    buffer_printf(code, "_Static_assert(sizeof(struct __nam_" own ") == %zu, \"\");\n", sizeof(T))
    CHECK_SIZE("relocation", nam_omp_relocation), CHECK_SIZE("variable", nam_omp_variable);
    CHECK_SIZE("twin", nam_omp_twin), CHECK_SIZE("parameter", nam_omp_parameter), CHECK_SIZE("entry", nam_entry_);
    CHECK_SIZE("form", nam_omp_form), CHECK_SIZE("region", nam_omp_region), CHECK_SIZE("file", nam_omp_file);
}

static const char *quote(const char *text) { return string_literal(text, strlen(text)); }

/* Returns the name of an array with these items, or a null pointer if there are none. */
static const char *write_array(Buffer *code, const char *type, Buffer items) {
    static unsigned count;
    if (!items.count) return "0";
    const char *name = format("__nam_table_%u", count++);
    buffer_printf(code, DATA "%s const %s[] = {%s};\n", type, name, items.at);
    return name;
}

/* Returns the address of the variable's record. It is weak, since each file that knows the variable has one. */
static const char *write_variable(Buffer *code, const DeviceVariable *variable, Map *written) {
    const char *name = format("__nam_variable_%016" PRIx64, fold_hash(hash_text(HASH_START, variable->key)));
    if (!set_add(written, text_key(name))) return format("&%s", name);
    buffer_printf(code, "extern const struct __nam_variable %s;\n", name);
    if (variable->is_undefined) return format("&%s", name);
    Buffer items = {0};
    EACH(each, variable->relocations)
        buffer_printf(&items, "{%" PRIu64 ", %s, %" PRId64 "}, ", each->offset,
                      write_variable(code, each->target, written), each->addend);
    const char *relocations = write_array(code, "struct __nam_relocation", items);
    buffer_printf(
        code, "__attribute__((nodebug, weak)) const struct __nam_variable %s = {%s, %s, %" PRIu64 ", %s, %s, %zu};\n",
        name, quote(variable->key), quote(variable->name), variable->size,
        variable->initial.count ? string_literal(variable->initial.at, variable->initial.count) : "0", relocations,
        variable->relocations.count);
    return format("&%s", name);
}

/* Returns the initialiser of a nam_omp_form. */
static const char *write_form(Buffer *code, const FormPlan *form, size_t index) {
    uint64_t known = 0;
    buffer_printf(code, FUNCTION "static void __nam_measure_%zu(const __nam_word *arguments, __nam_word stride,\n",
                  index);
    buffer_printf(code, "        __nam_word *facts) {\n    __nam_word value;\n");
    EACH(each, form->measurements) {
        const char *fact = format("facts[%d]", each->fact);
        buffer_printf(code, "    value = %s;\n", each->expression);
        if (known >> each->fact & 1) buffer_printf(code, "    if (value > %s)\n", fact);
        buffer_printf(code, "    %s = value;\n", fact);
        known |= UINT64_C(1) << each->fact;
    }
    buffer_printf(code, "}\n");
    return format("{&__nam_forms[%zu], %d, %u, %" PRIu64 ", %" PRIu64 "u, __nam_measure_%zu}", index, form->kind,
                  form->flags, known, form->read_early, index);
}

static const char *write_region(Buffer *code, const OffloadCode *offload, const Region *region, Map *written) {
    Buffer parameters = {0}, variables = {0}, forms = {0};
    EACH(each, region->parameters) {
        Buffer members = {0};
        EACH(offset, each->members) buffer_printf(&members, "%lld, ", (long long)*offset);
        buffer_printf(&parameters, "{%s, %d, %d, %zu, %s}, ", quote(each->name), each->is_pointer, (int)each->copy,
                      each->members.count, write_array(code, "long long", members));
    }
    EACH(each, region->variables) buffer_printf(&variables, "%s, ", write_variable(code, *each, written));
    for (size_t i = region->first_form; i < region->first_form + region->form_count; i++)
        buffer_printf(&forms, "%s, ", write_form(code, &offload->forms.at[i], i));
    const char *first = write_array(code, "struct __nam_parameter", parameters);
    const char *second = write_array(code, "const struct __nam_variable *", variables);
    return format("{%s, %s, %u, {%zu, %zu, %zu}, %s, %s, %s}", quote(region->name), quote(region->at.file),
                  region->at.line, region->parameters.count, region->variables.count, region->form_count, first, second,
                  write_array(code, "struct __nam_form", forms));
}

/* Defines a function that registers the forms as nams, or takes them back, and returns the regions. A nam is known by
 * an address, which here is that of its entry. */
static void write_code(Buffer *code, const OffloadCode *offload, const char *specifiers, const char *name,
                       Map *written) {
    Buffer entries = {0}, regions = {0};
    size_t count = offload->forms.count;
    for (size_t i = 0; i < count; i++)
        buffer_printf(&entries, "{&__nam_forms[%zu], 0, %s},\n", i,
                      write_nam_code(code, &offload->code.nams[i], &offload->code.executors[i], FIRST_FORM + i));
    buffer_printf(code, DATA "const struct __nam_entry __nam_forms[%zu] = {\n%s};\n%s", count, entries.at, macros);
    EACH(region, offload->regions) buffer_printf(&regions, "%s,\n", write_region(code, offload, region, written));
    const char *table = write_array(code, "struct __nam_region", regions);
    buffer_printf(code, "void __nam_register(const void *, __nam_word) __asm__(\"nam_register_\");\n"
                        "void __nam_unregister(const void *, __nam_word) __asm__(\"nam_unregister_\");\n");
    buffer_printf(code, FUNCTION "%s const struct __nam_region *%s(int is_loaded) {\n", specifiers, name);
    buffer_printf(code, "    (is_loaded ? __nam_register : __nam_unregister)(__nam_forms, %zu);\n", count);
    buffer_printf(code, "    return %s;\n}\n", table);
}

/* An assembler name reaches what C cannot name; see accessors.c. */
static const char *write_symbol(Buffer *code, const char *symbol) {
    static unsigned count;
    buffer_printf(code, "extern char __nam_symbol_%u[] __asm__(%s);\n", count, quote(symbol));
    return format("__nam_symbol_%u", count++);
}

const char *generate_region_tables(const OffloadCode *offload, Hash id) {
    Buffer code = {0}, ids = {0}, twins = {0};
    Map written = {0};
    const char *loader = offload->is_pending ? finisher_name(PENDING_REGIONS, id) : "__nam_load_regions";
    write_types(&code);
    EACH(twin, offload->twins) {
        const char *host = write_symbol(&code, twin->symbol);
        buffer_printf(&twins, "{%s, %s}, ", host, write_variable(&code, twin->variable, &written));
    }
    EACH(region, offload->regions)
        buffer_printf(&ids, "%s, ", write_symbol(&code, format(".%s.region_id", region->symbol)));
    if (offload->is_pending)
        buffer_printf(&code, HIDDEN " const struct __nam_region *%s(int);\n", loader);
    else if (offload->regions.count)
        write_code(&code, offload, "static", loader, &written);
    const char *id_table = write_array(&code, "const void *", ids);
    const char *twin_table = write_array(&code, "struct __nam_twin", twins);
    buffer_printf(&code, DATA "struct __nam_file __nam_file = {%" PRIu32 "u, {%zu, %zu}, %s, 0, %s};\n",
                  nam_abi_fingerprint, offload->regions.count, offload->twins.count, id_table, twin_table);
    buffer_printf(&code, "void nam_omp_register_(const void *), nam_omp_unregister_(const void *);\n");
    bool has_code = offload->regions.count;
    buffer_printf(&code, "__attribute__((constructor(%d), no_profile_instrument_function))\n", REGISTRATION_PRIORITY);
    buffer_printf(&code, "static void __nam_add_regions(void) { %s nam_omp_register_(&__nam_file); }\n",
                  has_code ? format("__nam_file.regions = %s(1);", loader) : "");
    buffer_printf(&code, "__attribute__((destructor(%d), no_profile_instrument_function))\n", REGISTRATION_PRIORITY);
    buffer_printf(&code, "static void __nam_remove_regions(void) { nam_omp_unregister_(&__nam_file); %s }\n",
                  has_code ? format("%s(0);", loader) : "");
    return isolate_code(code);
}

const char *generate_region_finisher(const OffloadCode *offload, Hash id) {
    Buffer code = {0};
    buffer_printf(&code, "#line 1 \"<namcc>\"\n");
    write_types(&code);
    write_code(&code, offload, HIDDEN, finisher_name(PENDING_REGIONS, id), &(Map){0});
    return code.at;
}
