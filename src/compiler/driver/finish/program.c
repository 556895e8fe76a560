/* Which of a program's objects defines each symbol. The rule is the same for all linkers: the first strong definition
 * wins, and else the first weak one. disputes.c has the exceptions. */
#include "driver/finish/finish.h"

const char *object_name(const Object *object) {
    return object->member ? format("%s(%s)", object->file, object->member) : object->file;
}

SourceList sources_of(Object *object) {
    if (object->sources.count) return object->sources;
    EACH(snapshot, object->snapshots) {
        if (snapshot->has_pending_nams && snapshot->is_of_other_release)
            fail("%s has nams that another release of Nam compiled; compile it again", object_name(object));
        Build *build = open_snapshot(*snapshot);
        if (!build) fail("the copy of its source in %s is damaged; compile it again", object_name(object));
        PUSH(object->sources, build->sources.at);
    }
    return object->sources;
}

static void choose_winners(Program *program) {
    program->winners = (Map){0};
    for (Binding binding = BINDING_STRONG; binding; binding--)
        EACH(object, program->objects)
            EACH(symbol, (*object)->symbols) {
                MapValue *winner =
                    symbol->binding == binding ? map_at(&program->winners, text_key(symbol->name)) : NULL;
                if (winner && !winner->pointer) winner->pointer = *object;
            }
}

Program *trace_link(StringList command) {
    Program *program = NEW(Program);
    *program = (Program){command, .trial = prepare_trial(command)};
    if (!run_trial(program)) return NULL;
    choose_winners(program);
    find_redirections(program);
    return program;
}

const Symbol *symbol_in(const Object *object, const char *name) {
    EACH(symbol, object->symbols)
        if (equal(symbol->name, name)) return symbol;
    return NULL;
}

/* ---- Definitions ---- */

static const Object *shared_library_with(const Program *program, const char *name) {
    EACH(library, program->shared_libraries) {
        if (!(*library)->symbols.count) (*library)->symbols = symbols_of((*library)->bytes);
        EACH(symbol, (*library)->symbols)
            if (symbol->binding && equal(symbol->name, name)) return *library;
    }
    return NULL;
}

/* The linker has passed over any member that defines a symbol which the host's code names, as it does for a weak
 * reference. Taking that member would change the host's program. */
static Object *extract(Program *program, const char *symbol) {
    EACH(object, program->objects)
        if (symbol_in(*object, symbol)) return NULL;
    PUSH(program->extracted, symbol);
    if (run_trial(program)) choose_winners(program);
    Object *winner = map_get(&program->winners, text_key(symbol)).pointer;
    if (!winner) program->extracted.count--;
    return winner;
}

static const char *help_for(const Object *winner) {
    const char *name = object_name(winner);
    if (winner->snapshots.count)
        return format("%s defines it for the host alone; define it under __NAM_DEVICE__ too", name);
    return format("%s defines it, but holds no source for the device; compile that file as C, with namcc", name);
}

Definition find_definition(Program *program, const char *symbol, bool looks_further) {
    if (is_defined_by_linker(program, symbol)) return (Definition){0};
    Object *winner = map_get(&program->winners, text_key(symbol)).pointer;
    const Object *library = winner ? NULL : shared_library_with(program, symbol);
    if (library)
        return (Definition){.help = format("only the shared library %s defines it; link an object or a static library "
                                           "that namcc compiled",
                                           library->file)};
    if (!winner && looks_further) winner = extract(program, symbol);
    if (winner) return (Definition){sources_of(winner), help_for(winner), false};
    return (Definition){looks_further ? all_sources(program) : (SourceList){0},
                        "nothing in this link defines it; add its object or static library, compiled with namcc", true};
}

SourceList all_sources(const Program *program) {
    SourceList all = {0};
    EACH(object, program->objects) {
        SourceList sources = sources_of(*object);
        EACH(file, sources) PUSH(all, *file);
    }
    return all;
}
