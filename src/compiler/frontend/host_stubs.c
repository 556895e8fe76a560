/* Generates the host's half of each nam: its descriptor and executors as data, and a stub that has the nam's own
 * parameters and hands their addresses to the runtime. A constructor registers them; see the end of nam/flow.h. */
#include "frontend/frontend.h"

/* Before the first priority that programs may use, so that their constructors and destructors can launch nams. */
enum { REGISTRATION_PRIORITY = 100 };

/* A string parses many times faster than a list of numbers. */
static void write_descriptor(Buffer *code, Buffer bytes, size_t index) {
    buffer_printf(code, "__attribute__((aligned(8), nodebug)) static const char __nam_descriptor_%zu[%zu] = %s;\n",
                  index, bytes.count, string_literal(bytes.at, bytes.count));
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

/* The constructor and the destructor keep their line information. It names the file <namcc>, which has no checksum,
 * and so clang leaves out all checksums. That of the user's file would be wrong, since it covers this code too. */
static void write_registration(Buffer *code, const char *attribute, const char *function, size_t count) {
    buffer_printf(code, "__attribute__((%s(%d), no_profile_instrument_function))\n", attribute, REGISTRATION_PRIORITY);
    buffer_printf(code, "static void __nam_%s(void) { nam_require_library_(); %s(__nam_entries, %zu); }\n", attribute,
                  function, count);
}

/* Returns the initialiser of nam_entry_.executors. */
static const char *write_executors(Buffer *code, const CpuCode *executors) {
    Buffer list = {0};
    for (size_t kind = 0; kind < NAM_EXECUTOR_KINDS; kind++) {
        const char *symbol = executors->symbols[kind];
        Buffer assembly = executors->assembly[kind];
        if (assembly.count) buffer_printf(code, "__asm__(%s);\n", string_literal(assembly.at, assembly.count));
        if (symbol) buffer_printf(code, "extern __attribute__((visibility(\"hidden\"))) const char %s[];\n", symbol);
        buffer_printf(&list, "%s, ", symbol ?: "0");
    }
    return list.at;
}

/* Returns the initialisers of nam_entry_.globals and .initial_pointers. */
static const char *write_globals(Buffer *code, const Signature *nam, size_t index, const Hash *file_hashes) {
    Buffer list = {0};
    EACH(use, nam->globals) {
        const char *name = format("__nam_global_%zu_%zu", index, (size_t)(use - nam->globals.at));
        if (use->variable->is_sent)
            buffer_printf(&list, "%s, ", write_accessor(code, use->variable, name, file_hashes));
    }
    if (!list.count) return "0, 0";
    buffer_printf(code, "__attribute__((nodebug)) static void *(*const __nam_globals_%zu[])(void) = {%s};\n", index,
                  list.at);
    buffer_printf(code, "__attribute__((nodebug)) static uintptr_t __nam_initial_%zu[%zu];\n", index,
                  nam->slots.count + 1);
    return format("__nam_globals_%zu, __nam_initial_%zu", index, index);
}

const char *generate_host_stubs(SignatureList nams, const DeviceCode *device, const Hash *file_hashes) {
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
        const char *executors = write_executors(&code, &device->executors[i]);
        buffer_printf(&entries,
                      "    {(nam_function_)%s, (nam_function_)__nam_stub_%zu, __nam_descriptor_%zu, {%s}, %s},\n",
                      nam->name, i, i, executors, write_globals(&code, &device->signatures[i], i, file_hashes));
    }
    buffer_printf(&code, "%s = {\n%s};\n", table, entries.at);
    write_registration(&code, "constructor", "nam_register_", nams.count);
    write_registration(&code, "destructor", "nam_unregister_", nams.count);
    return isolate_code(code);
}
