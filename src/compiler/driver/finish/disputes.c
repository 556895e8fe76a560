/* Where a linker departs from what the sources say. The device compiler binds each symbol as C does, and check_binding
 * then holds each that a nam reaches against the objects' own symbol tables and the link's command. Of all that can
 * make them differ, a device follows only --wrap.
 *
 * A nam that was finished before the link has had no such check. So if the link redirects any symbol that an object
 * with a snapshot has, it reopens every nam. */
#include "driver/finish/finish.h"

#include <ctype.h>
#include <string.h>

/* ---- What a link redirects ---- */

/* A name, or else one character. It skips spaces and comments, and is empty at the end. */
static const char *next_token(const char **at) {
    while (starts_with(*at += strspn(*at, " \t\r\n\""), "/*") && strstr(*at, "*/")) *at = strstr(*at, "*/") + 2;
    const char *start = *at;
    while (isalnum((unsigned char)**at) || (**at && strchr("_.$", **at))) ++*at;
    *at += *at == start && *start;
    return format("%.*s", (int)(*at - start), start);
}

/* Finds each `NAME = ...` of a script. One within PROVIDE( ) gives way to an object's definition. */
static void add_assignments(Program *program, const char *script) {
    StringList tokens = {0};
    for (const char *token; *(token = next_token(&script));) PUSH(tokens, token);
    for (size_t i = 0; i + 2 < tokens.count; i++) {
        if (!equal(tokens.at[i + 1], "=") || equal(tokens.at[i + 2], "=")) continue;
        const void *name = text_key(tokens.at[i]);
        bool is_default = i > 1 && starts_with(tokens.at[i - 2], "PROVIDE");
        if (!is_default || !set_has(&program->winners, name)) set_add(&program->assigned, name);
    }
}

/* A linker takes a long flag with one dash too. */
static StringList values_of_flag(StringList words, const char *short_name, const char *long_name) {
    StringList values = values_of(words, short_name, long_name);
    add_all(&values, values_of(words, NULL, long_name + 1));
    return values;
}

static void add_script(Program *program, Mapping text) {
    if (is_text(text)) add_assignments(program, format("%.*s", (int)text.size, text.at));
}

void find_redirections(Program *program) {
    StringList words = linker_arguments(program->command), wrapped = values_of_flag(words, NULL, "--wrap");
    EACH(name, wrapped)
        if (!is_allocator(*name)) PUSH(program->wrapped, *name);
    StringList definitions = values_of_flag(words, NULL, "--defsym"), scripts = values_of_flag(words, "-T", "--script");
    EACH(definition, definitions) add_assignments(program, *definition);
    EACH(path, scripts) add_script(program, map_file(*path));
    EACH(object, program->objects) add_script(program, (*object)->bytes);
}

static const Object *winner_of(const Program *program, const char *name) {
    return map_get(&program->winners, text_key(name)).pointer;
}

bool is_wrapped(const Program *program, const char *name) {
    return holds_for_any(equal, name, program->wrapped.at, program->wrapped.count);
}

bool redirects_sources(const Program *program) {
    EACH(object, program->objects) {
        if (!(*object)->snapshots.count) continue;
        EACH(symbol, (*object)->symbols) {
            if (symbol->binding == BINDING_STRONG && winner_of(program, symbol->name) != *object) return true;
            if (set_has(&program->assigned, text_key(symbol->name))) return true;
            if (is_wrapped(program, symbol->name)) return true;
        }
    }
    return false;
}

bool is_defined_by_linker(const Program *program, const char *name) {
    return matches(name, "__start_* __stop_*") || (program && set_has(&program->assigned, text_key(name)));
}

/* ---- Checking a binding ---- */

/* NULL for a source from --with. */
static const Object *object_of(const Program *program, const Source *file) {
    EACH(object, program->objects)
        EACH(each, (*object)->sources)
            if (*each == file) return *object;
    return NULL;
}

/* Of a symbol that the object keeps to itself, though its source does not. */
static const Object *find_rival(const Program *program, const Object *object, const char *name) {
    if (!has_local_symbol(object->bytes, name)) return NULL;
    EACH(other, program->objects)
        if (*other != object && (*other)->snapshots.count && has_local_symbol((*other)->bytes, name)) return *other;
    return winner_of(program, name);
}

/* Why a device cannot follow the linker, or NULL. The host's compiler may have inlined a strong definition that loses,
 * so neither of the two is sure to be right. */
static const char *find_dispute(const Program *program, const Source *file, const char *name, SymbolUse use) {
    if (is_defined_by_linker(program, name)) return "the linker itself defines it";
    if (!program) return NULL;
    const Object *object = object_of(program, file), *winner = winner_of(program, name);
    const Symbol *own = object ? symbol_in(object, name) : NULL;
    if (!object && use == USE_WEAK_DEFINITION && winner && symbol_in(winner, name)->binding == BINDING_STRONG)
        return format("%s overrides it, and holds no source for the device", object_name(winner));
    if (own && own->binding && use == USE_DEFINITION && winner != object)
        return format("%s defines it, but the linker takes it from %s", object_name(object), object_name(winner));
    const Object *rival = object && !own ? find_rival(program, object, name) : NULL;
    return rival ? format("it was made local in %s, and %s has another", object_name(object), object_name(rival))
                 : NULL;
}

void check_binding(const Program *program, const Source *file, const BoundSymbol *symbol) {
    const char *reason = find_dispute(program, file, symbol->name, symbol->use);
    if (!reason) return;
    report_error(symbol->at, symbol->is_function ? E_HOST_FUNCTION : E_WRITTEN_GLOBAL,
                 "`%s` is not defined for the device: %s", symbol->name, reason);
    report_help("give it one definition, in C, or keep it out of device code; a default may be weak");
    exit(1);
}
