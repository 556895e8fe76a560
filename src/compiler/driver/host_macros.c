/* clang is asked once for the host's values, since they follow from its defaults and from the order of the flags. */
#include "driver/host_macros.h"

#include "driver/arguments.h"
#include "driver/commands.h"
#include "driver/flags.h"
#include "driver/system.h"

#include <string.h>

static const char *const mirrored[] = {
    "__OPTIMIZE__",
    "__OPTIMIZE_SIZE__",
    "__NO_INLINE__",
    "__EXCEPTIONS",
    "__SSP__",
    "__SSP_STRONG__",
    "__SSP_ALL__",
    "__LLVM_INSTR_PROFILE_GENERATE",
    "__LLVM_INSTR_PROFILE_USE",
};

/* Files that are included by a flag would be read for nothing, and what they define is no predefined macro. */
static StringList predefinitions(const Options *o) {
    StringList command = {0};
    ADD(command, NAM_CLANG, "-dM", "-E", "-w", "-Qunused-arguments");
    for (size_t i = 0; i < o->flags.count; i++) {
        const Flag *flag = &o->flags.at[i];
        if (!matches(flag->name, "-O* --optimize* -[DUf]* --target* -target --config*")) continue;
        if (matches(flag->name, "-fsyntax-only -ftime-* -fproc-stat-report* -fopenmp-targets=*")) continue;
        ADD(command, flag->name);
        if (flag->value) ADD(command, flag->value);
    }
    ADD(command, "-x", "c", "/dev/null");
    return split_lines(output_of(command));
}

StringList host_macro_flags(const Options *o) {
    static StringList flags;
    if (flags.count) return flags;
    StringList lines = predefinitions(o);
    for (size_t i = 0; i < COUNT_OF(mirrored); i++) {
        const char *start = format("#define %s ", mirrored[i]);
        ADD(flags, format("-U%s", mirrored[i]));
        EACH(line, lines)
            if (starts_with(*line, start)) ADD(flags, format("-D%s=%s", mirrored[i], *line + strlen(start)));
    }
    return flags;
}
