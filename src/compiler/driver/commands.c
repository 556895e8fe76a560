/* Building command lines. The views and the bitcode are made in silence: only the user's own command shows warnings,
 * so that each appears once. */
#include "driver/commands.h"

#include "driver/flags.h"
#include "driver/host_macros.h"
#include "driver/system.h"

#include <limits.h>
#include <stdlib.h>
#include <string.h>
#include <sys/auxv.h>

/* Without these, libraries take their plain C paths. The target's features stay on, so that host code in the same file
 * which uses intrinsics still compiles. */
static const char *const simd_macros[] = {
    "__MMX__",
    "__SSE__",
    "__SSE2__",
    "__SSE3__",
    "__SSSE3__",
    "__SSE4_1__",
    "__SSE4_2__",
    "__SSE4A__",
    "__SSE_MATH__",
    "__SSE2_MATH__",
    "__AVX__",
    "__AVX2__",
    "__AVXVNNI__",
    "__AVXIFMA__",
    "__AVX512F__",
    "__AVX512BW__",
    "__AVX512CD__",
    "__AVX512DQ__",
    "__AVX512VL__",
    "__AVX512IFMA__",
    "__AVX512VBMI__",
    "__AVX512VBMI2__",
    "__AVX512VNNI__",
    "__AVX512BITALG__",
    "__AVX512VPOPCNTDQ__",
    "__AVX512BF16__",
    "__AVX512FP16__",
    "__FMA__",
    "__FMA4__",
    "__XOP__",
    "__F16C__",
    "__AES__",
    "__VAES__",
    "__PCLMUL__",
    "__VPCLMULQDQ__",
    "__GFNI__",
    "__SHA__",
    "__CRC32__",
    "__BMI__",
    "__BMI2__",
    "__ADX__",
    "__LZCNT__",
    "__POPCNT__",
    "__RDRND__",
    "__RDSEED__",
    "__ARM_NEON",
    "__ARM_NEON__",
    "__ARM_NEON_FP",
    "__ARM_FEATURE_SVE",
    "__ARM_FEATURE_SVE2",
    "__ARM_FEATURE_CRC32",
    "__ARM_FEATURE_CRYPTO",
    "__ARM_FEATURE_AES",
    "__ARM_FEATURE_SHA2",
    "__ARM_FEATURE_DOTPROD",
    "__ARM_FEATURE_FP16_VECTOR_ARITHMETIC",
    "__ALTIVEC__",
    "__VSX__",
    "__riscv_vector",
};

void add_strings(StringList *to, const char *const *strings, size_t count) {
    for (size_t i = 0; i < count; i++) PUSH(*to, strings[i]);
}

const char *own_path(void) {
    static char path[PATH_MAX];
    /* A chroot may have no /proc. */
    if (!*path && !realpath("/proc/self/exe", path) && !realpath((const char *)getauxval(AT_EXECFN), path))
        fail("cannot find where namcc is installed");
    return path;
}

const char *installed(const char *relative) {
    char *root = format("%s", own_path());
    for (int level = 0; level < 2; level++) {
        char *slash = strrchr(root, '/');
        if (slash) *slash = 0;
    }
    return format("%s/%s", root, relative);
}

static void add_nam_headers(StringList *command) {
    const char *folder = installed("include");
    ADD(*command, "-D__NAMCC__");
    /* Naming a standard folder would move it ahead of the headers that wrap it with #include_next. */
    if (!equal(folder, "/usr/include")) ADD(*command, "-isystem", folder);
}

/* The arithmetic that devices have, unless `flags` ask for another. */
static void add_exact_arithmetic(StringList *command, StringList flags) {
    if (!any_matches(flags, "-ffp-contract=* -ffp-model=* -ffast-math -Ofast")) ADD(*command, "-ffp-contract=off");
    if (!any_matches(flags, "-fexcess-precision=*")) ADD(*command, "-Xclang", "-ffloat16-excess-precision=none");
}

/* The sanitizers stay on for __has_feature, and check nothing. Checks have no place on a device, and would make it look
 * as if the host let the addresses of its variables out. */
static void disarm_sanitizers(StringList *command) {
    ADD(*command, "-fno-sanitize=cfi,kcfi,fuzzer,fuzzer-no-link", "-fno-sanitize-ignorelist",
        format("-fsanitize-ignorelist=%s", installed("lib/nam/overlay/unsanitized.txt")));
}

/* The last flag that speaks of contraction decides, as in clang. `on` fuses within an expression alone, so both sides
 * choose the same operations. -ffast-math and its kin are for the host alone. */
static const char *contraction_flag(StringList flags) {
    for (size_t i = flags.count; i-- > 0;) {
        if (matches(flags.at[i], "-ffp-contract=*")) return flags.at[i];
        if (matches(flags.at[i], "-ffp-model=precise")) return "-ffp-contract=on";
        if (matches(flags.at[i], "-ffp-model=* -ffast-math -Ofast")) break;
    }
    return "-ffp-contract=off";
}

static void add_device_flags(StringList *command, const Options *o) {
    ADD(*command, "-O2", "-fno-math-errno", "-D__NAM_DEVICE__");
    ADD(*command, contraction_flag(o->host_view));
    /* The flag itself would turn the built-in functions off; see builtins.c. */
    if (any_matches(o->host_view, "-ffreestanding")) ADD(*command, "-U__STDC_HOSTED__", "-D__STDC_HOSTED__=0");
    for (size_t i = 0; i < COUNT_OF(simd_macros); i++) ADD(*command, format("-U%s", simd_macros[i]));
}

StringList silent_command(const Options *o, Side s) {
    StringList flags = s == SIDE_HOST ? o->host_view : o->device;
    StringList command = {0};
    ADD(command, NAM_CLANG, "-isystem", installed("lib/nam/overlay"));
    add_strings(&command, flags.at, flags.count);
    add_nam_headers(&command);
    add_exact_arithmetic(&command, flags);
    /* -w spares the warnings that are errors by default, which the user may have turned off. */
    ADD(command, "-w", "-Wno-everything", "-Qunused-arguments");
    if (any_matches(flags, "-fsanitize=*")) disarm_sanitizers(&command);
    if (s == SIDE_DEVICE) add_device_flags(&command, o);
    /* Of the flags with macros, the host's view lacks only those for profiles. */
    StringList macros =
        s == SIDE_DEVICE || any_matches(o->clang, "-f*profile-*") ? host_macro_flags(o) : (StringList){0};
    add_strings(&command, macros.at, macros.count);
    ADD(command, "-x", "c");
    return command;
}

StringList view_command(const Options *o, Side s) {
    StringList command = silent_command(o, s);
    ADD(command, "-D__NAM_SIGNATURES__");
    return command;
}

StringList bitcode_command(const Options *o, Side s) {
    StringList command = silent_command(o, s);
    ADD(command, "-c", "-emit-llvm", "-o", "-", "-Xclang", "-disable-llvm-passes", "-Xclang",
        "-disable-lifetime-markers", "-fconvergent-functions", "-fno-stack-protector");
    if (s == SIDE_HOST) ADD(command, "-Xclang", "-disable-O0-optnone");
    /* DWARF 5 would add a checksum of the source with its appendix, which has the path in it. */
    ADD(command, o->debug_info && s == SIDE_DEVICE ? "-gdwarf-4" : "-gline-tables-only");
    if (o->checked) ADD(command, "-fno-discard-value-names");
    /* Paths then stay as the user wrote them, and the current folder stays out of the output. */
    ADD(command, "-fdebug-compilation-dir=.");
    return command;
}

void add_dependencies(StringList *flags, StringList files) {
    EACH(file, files) ADD(*flags, "-Xclang", format("-fdepfile-entry=%s", *file));
}

StringList output_command(const Options *o, StringList extra) {
    StringList command = {0};
    ADD(command, NAM_CLANG);
    add_strings(&command, o->clang.at, o->clang.count);
    ADD(command, "--start-no-unused-arguments");
    add_nam_headers(&command);
    add_exact_arithmetic(&command, o->clang);
    add_strings(&command, extra.at, extra.count);
    ADD(command, "--end-no-unused-arguments");
    return command;
}

StringList check_command(const Options *o, StringList extra) {
    StringList command = output_command(o, extra);
    ADD(command, "-fsyntax-only", "-Qunused-arguments");
    return command;
}
