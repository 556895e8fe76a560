/* A program may define its own `round` or `abs`. clang takes such a name for a built-in function all the same, and
 * makes some of its calls instructions or constants: not the same ones for the host as for the device. So both
 * compilations lose the built-in functions that the program defines. Under -fno-builtin the device loses no others.
 *
 * A nam that was finished before the link knew nothing of other objects' definitions. If it may call one, the link
 * reopens its source; see finish/finish.c. */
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

void disable_builtins_of_sources(Build *build, const Source *parsed, const Ast *host) {
    if (build->has_disabled_builtins) return;
    build->has_disabled_builtins = true;
    if (parsed) disable_those_of_source(build, host);
    EACH(file, build->sources) {
        if (file == parsed) continue;
        Ast other = parse_source(file, FOR_HOST, false);
        disable_those_of_source(build, &other);
        dispose_ast(&other);
    }
}

/* A function that --wrap names is the program's too. An object without a snapshot has nothing for a device to call. */
void disable_builtins_of_program(Build *build, const Program *program) {
    if (build->has_disabled_builtins) return;
    build->has_disabled_builtins = true;
    EACH(name, program->wrapped) disable_builtin(build, *name);
    EACH(object, program->objects)
        EACH(symbol, (*object)->symbols)
            if (symbol->binding && symbol->is_function && (*object)->snapshots.count)
                disable_builtin(build, symbol->name);
}

bool has_own_functions(Mapping object) {
    SymbolList symbols = symbols_of(object);
    EACH(symbol, symbols)
        if (symbol->binding && symbol->is_function && is_replaceable(symbol->name)) return true;
    return false;
}

bool is_defined_elsewhere(const Program *program, const Object *object, const char *name) {
    const Object *winner = map_get(&program->winners, text_key(name)).pointer;
    return winner && winner != object && winner->snapshots.count && is_replaceable(name);
}

/* A call that is an instruction on the host leaves no symbol. A finished nam has the built-in function there too, but a
 * pending one is about to lose it, and link-time bitcode has yet to choose. */
bool may_call_own_functions(const Program *program, const Object *object) {
    bool may_call_any = object->snapshots.at[0].has_pending_nams || is_bitcode(object->bytes);
    EACH(other, program->objects) {
        if (!(*other)->snapshots.count || (*other != object && !may_call_any)) continue;
        EACH(symbol, (*other)->symbols)
            if (is_defined_elsewhere(program, object, symbol->name)) return true;
    }
    return false;
}
