/* Corrects clang's predefined macros for namcc's own compilations of a source. */
#include "driver/driver.h"

#include <ctype.h>
#include <string.h>

/* Device code lacks these, so that libraries take their plain C paths. The target's features stay on, so that host code
 * in the same file which uses intrinsics still compiles. */
static const char simd_macros[] =
    "__MMX__ __SSE__ __SSE2__ __SSE3__ __SSSE3__ __SSE4_1__ __SSE4_2__ __SSE4A__ __SSE_MATH__ __SSE2_MATH__ "
    "__AVX__ __AVX2__ __AVXVNNI__ __AVXIFMA__ __FMA__ __FMA4__ __XOP__ __F16C__ "
    "__AVX512F__ __AVX512BW__ __AVX512CD__ __AVX512DQ__ __AVX512VL__ __AVX512IFMA__ __AVX512VBMI__ __AVX512VBMI2__ "
    "__AVX512VNNI__ __AVX512BITALG__ __AVX512VPOPCNTDQ__ __AVX512BF16__ __AVX512FP16__ "
    "__AES__ __VAES__ __PCLMUL__ __VPCLMULQDQ__ __GFNI__ __SHA__ __CRC32__ "
    "__BMI__ __BMI2__ __ADX__ __LZCNT__ __POPCNT__ __RDRND__ __RDSEED__ "
    "__ARM_NEON __ARM_NEON__ __ARM_NEON_FP __ARM_FEATURE_SVE __ARM_FEATURE_SVE2 __ARM_FEATURE_DOTPROD "
    "__ARM_FEATURE_FP16_VECTOR_ARITHMETIC __ARM_FEATURE_CRC32 __ARM_FEATURE_CRYPTO __ARM_FEATURE_AES "
    "__ARM_FEATURE_SHA2 "
    "__ALTIVEC__ __VSX__ __riscv_vector";

/* These come from flags such as -O, which must not apply to device code, and yet they must have the host's values. */
static const char host_macros[] = "__OPTIMIZE__ __OPTIMIZE_SIZE__ __NO_INLINE__ __EXCEPTIONS __SSP__ __SSP_STRONG__ "
                                  "__SSP_ALL__ __LLVM_INSTR_PROFILE_GENERATE __LLVM_INSTR_PROFILE_USE";

typedef struct {
    pid_t child; /* 0 once it has ended */
    const char *output;
} Query;

/* clang must be asked for the values, since they follow from its defaults and from the order of the flags. -include is
 * left out, since what such a file defines is no predefined macro. Returns NULL if the flags leave the defaults, for
 * which the build has asked. */
static Query *query_for(const Options *o) {
    StringList command = {0};
    ADD(command, NAM_CLANG, "-dM", "-E", "-w", "-Qunused-arguments");
    bool are_defaults = true;
    EACH(flag, o->flags) {
        if (!matches(flag->name, "-O* --optimize* -[DUf]* --target* -target --config*")) continue;
        if (matches(flag->name, "-fsyntax-only -ftime-* -fproc-stat-report* -fopenmp-targets=* -f*-prefix-map=*"))
            continue;
        are_defaults &= matches(flag->name, "-fPIC -fpic -[DU][!_]*");
        ADD(command, flag->name);
        if (flag->value) ADD(command, flag->value);
    }
    if (are_defaults) return NULL;
    ADD(command, "-x", "c", "/dev/null");

    static Map known; /* the Query for each command */
    Hash key = HASH_START;
    EACH(argument, command) key = hash_text(key, *argument);
    MapValue *entry = map_at(&known, (const void *)(uintptr_t)(fold_hash(key) | 1));
    if (entry->pointer) return entry->pointer;
    Query *query = entry->pointer = NEW(Query);
    query->output = empty_file();
    query->child = start_child(command, (Streams){"/dev/null", query->output, "/dev/null"});
    return query;
}

void ask_for_macros(const Options *o) { query_for(o); }

StringList host_definitions(const Options *o) {
    Query *query = query_for(o);
    if (!query) return split_text(NAM_DEFAULT_MACROS, ",");
    if (query->child && finish_child(query->child)) query->output = empty_file();
    query->child = 0;
    return split_text(load_file(query->output).at, "\n#");
}

void add_macro_flags(StringList *command, const Options *o, Mode mode) {
    /* Options.host_flags has all the flags behind host_macros, except those for profiles. */
    if (mode == FOR_HOST && !any_matches(o->clang, "-f*profile-*")) return;
    StringList definitions = host_definitions(o);
    StringList absent = split_text(mode != FOR_HOST ? simd_macros : "", " "), copied = split_text(host_macros, " ");
    EACH(name, absent) ADD(*command, format("-U%s", *name));
    EACH(name, copied) {
        const char *start = format("define %s ", *name);
        ADD(*command, format("-U%s", *name));
        EACH(line, definitions)
            if (starts_with(*line, start)) ADD(*command, format("-D%s=%s", *name, *line + strlen(start)));
    }
}

static bool is_in_word(char c) { return isalnum((unsigned char)c) || c == '_'; }

/* Moves `at` to the next word that starts with `start`, and returns its length, or 0 if there is none. */
static size_t find_word(Buffer text, const char *start, const char **at) {
    for (; (*at = memmem(*at, (size_t)(text.at + text.count - *at), start, strlen(start))); ++*at) {
        size_t length = 0;
        while (is_in_word((*at)[length])) length++;
        if (*at == text.at || !is_in_word((*at)[-1])) return length;
    }
    return 0;
}

bool has_word(Buffer text, const char *word) {
    size_t length;
    for (const char *at = text.at; (length = find_word(text, word, &at)); at += length)
        if (length == strlen(word)) return true;
    return false;
}

static bool names_device_macro(Buffer text) {
    static Map macros;
    StringList names =
        macros.count ? (StringList){0} : split_text(format("__NAM_DEVICE__ __FAST_MATH__ %s", simd_macros), " ");
    EACH(name, names) set_add(&macros, text_key(*name));
    size_t length;
    for (const char *at = text.at; (length = find_word(text, "__", &at)); at += length)
        if (set_has(&macros, text_key(format("%.*s", (int)length, at)))) return true;
    return has_word(text, "NAM_TILE");
}

bool may_differ_on_device(const Source *file, StringList files) {
    Buffer text = {0};
    EACH(flag, file->build->options->clang) buffer_printf(&text, "%s\n", *flag);
    EACH(path, files)
        if (!is_system_file(*path) && is_regular_file(*path)) read_file(*path, &text);
    return names_device_macro(file->text) || names_device_macro(text);
}
