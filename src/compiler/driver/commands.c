/* Builds the command lines for clang and libclang. Only the user's own command shows warnings, so that each appears
 * once. */
#include "driver/driver.h"

void add_nam_headers(StringList *command) {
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

/* The sanitizers stay on for __has_feature, and check nothing. A device cannot run their checks, and in the host's
 * bitcode they would make the addresses of variables seem to escape. */
static void disable_sanitizer_checks(StringList *command) {
    ADD(*command, "-fno-sanitize=cfi,kcfi,fuzzer,fuzzer-no-link", "-fno-sanitize-ignorelist",
        format("-fsanitize-ignorelist=%s", installed("lib/nam/overlay/unsanitized.txt")));
}

/* The last flag about contraction decides, as in clang. `on` fuses only within an expression, so host and device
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
    ADD(*command, contraction_flag(o->host_flags));
    /* The flag itself would turn the built-in functions off; see own_functions.c. */
    if (any_matches(o->host_flags, "-ffreestanding")) ADD(*command, "-U__STDC_HOSTED__", "-D__STDC_HOSTED__=0");
}

StringList silent_command(const Options *o, Mode mode) {
    StringList flags = mode == FOR_HOST ? o->host_flags : o->device_flags;
    StringList command = {0};
    ADD(command, NAM_CLANG, "-isystem", installed("lib/nam/overlay"));
    add_all(&command, flags);
    add_nam_headers(&command);
    add_exact_arithmetic(&command, flags);
    /* -w spares the warnings that are errors by default, which the user may have turned off. */
    ADD(command, "-w", "-Wno-everything", "-Qunused-arguments");
    if (any_matches(flags, "-fsanitize=*")) disable_sanitizer_checks(&command);
    if (mode != FOR_HOST) add_device_flags(&command, o);
    add_macro_flags(&command, o, mode);
    ADD(command, "-x", "c");
    return command;
}

StringList ast_command(const Options *o, Mode mode) {
    StringList command = silent_command(o, mode);
    ADD(command, "-D__NAM_SIGNATURES__");
    return command;
}

/* The host's code then calls the runtime for each region, and embeds no image for it. */
static void add_offload_flags(StringList *command, const Options *o) {
    if (o->offloads) ADD(*command, "-Xclang", format("-fopenmp-targets=%s", target_triple(o)));
}

StringList bitcode_command(const Options *o, Mode mode, Detail detail) {
    StringList command = silent_command(o, mode);
    ADD(command, "-c", "-emit-llvm", "-o", "-", "-Xclang", "-disable-llvm-passes", "-Xclang",
        "-disable-lifetime-markers", "-fconvergent-functions", "-fno-stack-protector");
    /* The sanitizer is for the C types of calls; see transform/callbacks.c. */
    if (mode == FOR_HOST) ADD(command, "-Xclang", "-disable-O0-optnone", "-Xclang", "-fsanitize=kcfi");
    if (mode == FOR_HOST) add_offload_flags(&command, o);
    /* The device has the host's triple, so that every type has the host's layout. */
    if (mode == FOR_REGIONS)
        ADD(command, "-Xclang", "-fopenmp-is-target-device", "-Xclang", "-aux-triple", "-Xclang", target_triple(o));
    /* DWARF 5 would add a checksum of the source with its generated code, which has the path in it. */
    ADD(command, "-gdwarf-4", detail.has_variables ? "-g" : "-gline-tables-only");
    if (detail.has_names || mode == FOR_REGIONS) ADD(command, "-fno-discard-value-names");
    /* Paths then stay as the user wrote them, and the current folder stays out of the output. */
    ADD(command, "-fdebug-compilation-dir=.");
    return command;
}

StringList user_command(const Options *o, StringList extra) {
    StringList command = {0};
    ADD(command, o->linker ?: NAM_CLANG);
    add_all(&command, o->clang);
    if (o->linker) return command;
    ADD(command, "--start-no-unused-arguments");
    add_nam_headers(&command);
    add_exact_arithmetic(&command, o->clang);
    add_offload_flags(&command, o);
    /* Asking for any remark makes clang keep lines, and so give the runtime the places and names for its errors. */
    if (o->offloads && !any_matches(o->clang, "-Rpass=*")) ADD(command, "-Rpass=^$");
    /* It warns of the host's copy of a region's `simd` loop, which seldom runs. */
    if (o->offloads && !any_matches(o->clang, "-W*pass-failed")) ADD(command, "-Wno-pass-failed");
    add_all(&command, extra);
    ADD(command, "--end-no-unused-arguments");
    return command;
}

StringList syntax_check_command(const Options *o, StringList extra) {
    StringList command = user_command(o, extra);
    ADD(command, "-fsyntax-only", "-Qunused-arguments");
    return command;
}
