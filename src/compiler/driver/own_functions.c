/* A program may define its own `round` or `abs`. clang takes such a name for a built-in function all the same, and
 * makes some of its calls instructions or constants: not the same ones for the host as for the device. So both
 * compilations lose the built-in functions that the program defines. Under -fno-builtin the device loses no others. */
#include "driver/finish/finish.h"

static void disable_builtin(Build *build, const char *name) {
    const char *flag = is_in_c_library(name) ? format("-fno-builtin-%s", name) : NULL;
    if (flag && add_once(&build->builtin_flags, flag)) ADD(build->options->device_flags, flag);
}

/* The C library's headers have inline definitions of its own functions. */
static void disable_those_of_source(Build *build, const Ast *host) {
    EACH(function, host->functions) {
        bool is_librarys = clang_Cursor_isFunctionInlined(*function) &&
                           clang_Location_isInSystemHeader(clang_getCursorLocation(*function));
        if (!is_librarys && clang_getCursorLinkage(*function) == CXLinkage_External)
            disable_builtin(build, cursor_name(*function));
    }
}

void disable_builtins_of_sources(const Source *parsed, const Ast *host) {
    Build *build = parsed->build;
    if (build->has_disabled_builtins) return;
    build->has_disabled_builtins = true;
    disable_those_of_source(build, host);
    EACH(file, build->sources) {
        if (file == parsed) continue;
        Ast other = parse_source(file, FOR_HOST, false);
        disable_those_of_source(build, &other);
        dispose_ast(&other);
    }
}

/* An object without a snapshot has nothing for a device to call. */
void disable_builtins_of_program(Build *build, const Program *program) {
    if (build->has_disabled_builtins) return;
    build->has_disabled_builtins = true;
    EACH(object, program->objects)
        EACH(symbol, (*object)->symbols)
            if (symbol->binding && symbol->is_function && (*object)->snapshots.count)
                disable_builtin(build, symbol->name);
}
