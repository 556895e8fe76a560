/* Generates the host's half of each nam: its descriptor and executors as data, and a stub that has the nam's own
 * parameters and hands their addresses to the runtime. A constructor registers them; see the end of nam/flow.h.
 *
 * For a nam that is not finished, the constructor first calls its finisher, which namcc adds when it links, and which
 * puts the code in the nam's entry. A provisional nam refers to its finisher weakly, so that any compiler can link it.
 */
#include "frontend/frontend.h"

#include <inttypes.h>
#include <string.h>

/* A string parses many times faster than a list of numbers. */
static void write_block(Buffer *code, const char *name, Buffer bytes, size_t index) {
    buffer_printf(code, "__attribute__((aligned(8), nodebug)) static const char __nam_%s_%zu[%zu] = %s;\n", name, index,
                  bytes.count, string_literal(bytes.at, bytes.count));
}

/* It is called through the nam's own type, which differs in the types of arrays. */
static void write_stub(Buffer *code, const Signature *nam, size_t index) {
    buffer_printf(code, "__attribute__((nodebug, no_profile_instrument_function, no_sanitize(\"function\")))\n");
    buffer_printf(code, "static void __nam_stub_%zu(const struct nam_space *__nam_launch", index);
    for (size_t p = 0; p < nam->parameters.count; p++)
        buffer_printf(code, ", __typeof__(%s) __nam_%zu", nam->parameters.at[p].type, p);
    buffer_printf(code, ") {\n    const void *const __nam_arguments[] = {");
    for (size_t p = 0; p < nam->parameters.count; p++) {
        const char *length = nam->parameters.at[p].length;
        if (length) /* a nam_variable_array */
            buffer_printf(code, "(const size_t[]){(size_t)__nam_%zu, %s, %s}, ", p, length, length);
        else
            buffer_printf(code, "&__nam_%zu, ", p);
    }
    buffer_printf(code, "0};\n    nam_record_(__nam_launch, &__nam_entries[%zu], __nam_arguments);\n}\n", index);
}

/* Writes nam_entry_.measure, if the nam needs it, and returns its initialiser. */
static const char *write_measure(Buffer *code, const Signature *nam, size_t index) {
    Buffer body = {0};
    bool has_lengths = false;
    for (size_t p = 0; p < nam->parameters.count; p++) {
        const Parameter *param = &nam->parameters.at[p];
        buffer_printf(&body, "    __auto_type __nam_%zu = *(__typeof__(%s) const *)__nam_given[%zu];\n", p, param->type,
                      p);
        if (param->length) buffer_printf(&body, "    __nam_lengths[%zu] = %s;\n", p, param->length);
        has_lengths |= param->length != NULL;
    }
    if (!has_lengths) return "0";
    buffer_printf(code, "__attribute__((nodebug, no_profile_instrument_function))\n");
    buffer_printf(code, "static void __nam_measure_%zu(const struct nam_space *__nam_launch, ", index);
    buffer_printf(code, "const void *const *__nam_given, size_t *__nam_lengths) {\n%s}\n", body.at);
    return format("__nam_measure_%zu", index);
}

/* The constructor and the destructor keep their line information. It names the file <namcc>, which has no checksum,
 * and so clang leaves out all checksums. That of the user's file would be wrong, since it covers this code too. */
static void write_registration(Buffer *code, const char *attribute, const char *first, const char *function,
                               size_t count) {
    buffer_printf(code, "__attribute__((%s(%d), no_profile_instrument_function))\n", attribute, REGISTRATION_PRIORITY);
    buffer_printf(code, "static void __nam_%s(void) { nam_require_library_(); %s%s(__nam_entries, %zu); }\n", attribute,
                  first, function, count);
}

/* Returns the initialiser of nam_entry_.executors. */
static const char *write_executors(Buffer *code, const CpuCode *executors) {
    Buffer list = {0};
    for (size_t kind = 0; kind < NAM_EXECUTOR_KINDS; kind++) {
        const char *symbol = executors->symbols[kind];
        Buffer assembly = executors->assembly[kind];
        if (assembly.count) buffer_printf(code, "__asm__(%s);\n", string_literal(assembly.at, assembly.count));
        if (symbol) buffer_printf(code, "extern " HIDDEN " const char %s[];\n", symbol);
        buffer_printf(&list, "%s, ", symbol ?: "0");
    }
    return list.at;
}

/* Returns the initialisers of nam_entry_.globals and .initial_pointers. */
static const char *write_globals(Buffer *code, const CompiledNam *nam, size_t index) {
    Buffer list = {0};
    EACH(variable, nam->sent) {
        const char *name = format("__nam_global_%zu_%zu", index, (size_t)(variable - nam->sent.at));
        buffer_printf(&list, "%s, ", write_accessor(code, variable, name));
    }
    if (!list.count) return "0, 0";
    buffer_printf(code, "__attribute__((nodebug)) static void *(*const __nam_globals_%zu[])(void) = {%s};\n", index,
                  list.at);
    buffer_printf(code, "__attribute__((nodebug)) static __typeof__(sizeof 0) __nam_initial_%zu[%u];\n", index,
                  ((const nam_descriptor *)nam->descriptor.at)->slots.count + 1);
    return format("__nam_globals_%zu, __nam_initial_%zu", index, index);
}

const char *write_nam_code(Buffer *code, const CompiledNam *nam, const CpuCode *cpu, size_t index) {
    if (nam->state == NAM_UNFINISHED) return "0";
    write_block(code, "descriptor", nam->descriptor, index);
    const char *executors = write_executors(code, cpu);
    return format("__nam_descriptor_%zu, {%s}, %s", index, executors, write_globals(code, nam, index));
}

const char *finisher_name(const char *nam, Hash id) {
    return format("nam_%s" FINISHER_MARK "%016" PRIx64, nam, fold_hash(id));
}

/* Returns a statement that notes it in an entry, if the program has another definition than this file's weak one. An
 * alias stays with the file's own. */
static const char *write_override_test(Buffer *code, WeakSymbol weak, size_t entry, size_t index) {
    const char *name = format("__nam_weak_%zu_%zu", entry, index),
               *symbol = string_literal(weak.name, strlen(weak.name));
    const char *type = weak.is_function ? "__typeof__(void (void))" : "__typeof__(char)";
    buffer_printf(code, "extern %s %s __asm__(%s);\n", type, name, symbol);
    buffer_printf(code, "static %s %s_own __attribute__((alias(%s)));\n", type, name, symbol);
    buffer_printf(code, "__attribute__((nodebug)) static void *volatile %s_pair[] = {(void *)&%s, (void *)&%s_own};\n",
                  name, name, name);
    return format("if (%s_pair[0] != %s_pair[1]) __nam_entries[%zu].overridden = %s; ", name, name, entry, symbol);
}

static void write_guess_tests(Buffer *code, Buffer *start, ExportList guessed, size_t entry) {
    EACH(each, guessed) {
        buffer_printf(code, HIDDEN " __attribute__((weak)) void *%s(void);\n", each->accessor);
        buffer_printf(start, "if (!%s) __nam_entries[%zu].overridden = %s; ", each->accessor, entry,
                      string_literal(each->symbol, strlen(each->symbol)));
    }
}

/* Adds the constructor's statements to `start`. */
static void write_finishing(Buffer *code, Buffer *start, const CompiledNam *nam, const char *finisher, size_t index) {
    bool is_weak = nam->state == NAM_PROVISIONAL;
    buffer_printf(code, HIDDEN " %s void %s(nam_entry_ *);\n", is_weak ? "__attribute__((weak))" : "", finisher);
    for (size_t i = 0; is_weak && i < nam->own_weak.count; i++)
        buffer_printf(start, "%s", write_override_test(code, nam->own_weak.at[i], index, i));
    buffer_printf(start, "if (%s) %s(&__nam_entries[%zu]); ", finisher, finisher, index);
}

/* clang's code for the host calls these to round to __bf16, and libgcc has them only from version 13 on. The result
 * goes in the low bits of a float's register. A double is first rounded to odd. */
static const char bfloat_rounding[] =
    "#define __NAM_ROUNDING " HIDDEN " __attribute__((weak, used, nodebug)) float\n"
    "__NAM_ROUNDING __truncsfbf2(float __x) {\n"
    "    unsigned __b = __builtin_bit_cast(unsigned, __x);\n"
    "    __b = __b << 1 > 0xFF000000u ? __b | 0x400000u : __b + 0x7FFFu + (__b >> 16 & 1u);\n"
    "    return __builtin_bit_cast(float, __b >> 16);\n"
    "}\n"
    "__NAM_ROUNDING __truncdfbf2(double __x) {\n"
    "    float __f = (float)__x;\n"
    "    unsigned __b = __builtin_bit_cast(unsigned, __f) - (__builtin_fabs(__f) > __builtin_fabs(__x));\n"
    "    return __truncsfbf2(__builtin_bit_cast(float, __b | (__f != __x)));\n"
    "}\n";

const char *generate_host_stubs(SignatureList nams, const DeviceCode *device, Hash id, ExportList guessed) {
    Buffer code = {0}, entries = {0}, start = {0};
    bool is_constant = true;
    for (size_t i = 0; i < nams.count; i++) is_constant &= device->nams[i].state == NAM_FINISHED;
    const char *table = format("__attribute__((nodebug)) static %s nam_entry_ __nam_entries[%zu]",
                               is_constant ? "const" : "", nams.count);
    buffer_printf(&code, "%s;\n", table);
    for (size_t i = 0; i < nams.count; i++) {
        const Signature *nam = &nams.at[i];
        /* Each file that includes an inline nam's header defines it. */
        if (nam->is_inline && !nam->is_static) buffer_printf(&code, "#pragma weak %s\n", nam->name);
        force_definition(&code, nam);
        write_stub(&code, nam, i);
        write_block(&code, "reflection", nam->reflection, i);
        buffer_printf(&entries, "    {(nam_function_)%s, (nam_function_)__nam_stub_%zu, %s, ", nam->name, i,
                      write_nam_code(&code, &device->nams[i], &device->executors[i], i));
        buffer_printf(&entries, ".reflection = __nam_reflection_%zu, .measure = %s},\n", i,
                      write_measure(&code, nam, i));
        if (device->nams[i].state == NAM_PROVISIONAL) write_guess_tests(&code, &start, guessed, i);
        if (device->nams[i].state != NAM_FINISHED)
            write_finishing(&code, &start, &device->nams[i], finisher_name(nam->name, id), i);
    }
    buffer_printf(&code, "%s = {\n%s};\n", table, entries.at);
    write_registration(&code, "constructor", start.at ?: "", "nam_register_", nams.count);
    write_registration(&code, "destructor", "", "nam_unregister_", nams.count);
    if (device->uses_bfloat) buffer_printf(&code, "%s", bfloat_rounding);
    return isolate_code(code);
}

const char *generate_finishers(SignatureList nams, const DeviceCode *device, Hash id) {
    Buffer code = {0};
    buffer_printf(&code, "#include <nam/flow.h>\n#line 1 \"<namcc>\"\n");
    for (size_t i = 0; i < nams.count; i++) {
        const char *rest = write_nam_code(&code, &device->nams[i], &device->executors[i], i);
        buffer_printf(&code, HIDDEN " void %s(nam_entry_ *entry) {\n", finisher_name(nams.at[i].name, id));
        buffer_printf(&code, "    *entry = (nam_entry_){entry->function, entry->stub, %s, ", rest);
        buffer_printf(&code, ".reflection = entry->reflection, .measure = entry->measure};\n}\n");
    }
    return code.at;
}
