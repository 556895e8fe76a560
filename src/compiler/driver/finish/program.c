/* Which objects a program has, and which of them defines each symbol. The first depends on search paths, linker
 * scripts, groups and the linker at hand, so a trial link is asked to print it. The second is the same for all linkers:
 * the first strong definition wins, and else the first weak one. */
#include "driver/finish/finish.h"

#include <string.h>

typedef struct {
    Program *program;
    Map archives;        /* the MemberList of each, by text_key of its path */
    Map thin_members;    /* the archive's path, by text_key of a member's */
    Map times;           /* how often each line has come, by text_key */
    ObjectList doubtful; /* members that share their name with another, and that the linker may not have taken */
} Trace;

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

/* ---- The trace ---- */

static Object *read_object(const char *file, const char *member, Mapping bytes) {
    Object *object = NEW(Object);
    *object = (Object){file, member, bytes, .snapshots = snapshots_in(bytes)};
    if (elf_type(bytes) != ET_DYN) object->symbols = symbols_of(bytes);
    return object;
}

static bool is_new(Program *program, const char *file, size_t member) {
    return set_add(&program->seen, text_key(format("%zu %s", member, file)));
}

static MemberList archive_at(Trace *trace, const char *path) {
    MapValue *known = map_at(&trace->archives, text_key(path));
    if (known->pointer) return *(MemberList *)known->pointer;
    MemberList *members = known->pointer = NEW(MemberList);
    *members = members_of(path, map_file(path));
    EACH(member, *members)
        if (member->path) map_at(&trace->thin_members, text_key(member->path))->pointer = (void *)path;
    return *members;
}

static bool is_called(const Member *member, const char *name) {
    return equal(member->name, name) || (member->path && equal(member->path, name));
}

/* Returns whether the archive has such a member. */
static bool add_member(Trace *trace, const char *archive, const char *name, size_t times) {
    MemberList members = archive_at(trace, archive);
    size_t namesakes = 0;
    EACH(member, members) namesakes += is_called(member, name);
    EACH(member, members) {
        if (!is_called(member, name) || !is_new(trace->program, archive, (size_t)(member - members.at) + 1)) continue;
        Object *object = read_object(archive, member->name, member->bytes);
        PUSH(trace->program->objects, object);
        if (times < namesakes) PUSH(trace->doubtful, object);
    }
    return namesakes;
}

static void add_file(Trace *trace, const char *path) {
    const char *archive = map_get(&trace->thin_members, text_key(path)).pointer;
    if (archive) return (void)add_member(trace, archive, path, 1);
    if (archive_at(trace, path).count || !is_new(trace->program, path, 0)) return;
    Object *object = read_object(path, NULL, map_file(path));
    ObjectList *list = elf_type(object->bytes) == ET_DYN ? &trace->program->shared_libraries : &trace->program->objects;
    PUSH(*list, object);
}

/* A line is a path, GNU ld's `(archive)member`, or the other linkers' `archive(member)`. Names may hold brackets too.
 */
static void add_line(Trace *trace, const char *line) {
    if (is_regular_file(line)) return add_file(trace, line);
    size_t times = map_get(&trace->times, text_key(line)).number;
    for (const char *c = line + 1; *c; c++) {
        int before = (int)(c - line), after = (int)strlen(c + 1);
        if (*c == ')' && *line == '(' && add_member(trace, format("%.*s", before - 1, line + 1), c + 1, times)) return;
        if (*c == '(' && after &&
            add_member(trace, format("%.*s", before, line), format("%.*s", after - 1, c + 1), times))
            return;
    }
}

/* A linker takes a member for a symbol that is needed, and that no other object defines. */
static void drop_doubtful(const Trace *trace) {
    ObjectList *objects = &trace->program->objects, kept = {0};
    Map doubtful = {0}, needed = {0}, defined = {0};
    EACH(object, trace->doubtful) set_add(&doubtful, *object);
    EACH(object, *objects)
        EACH(symbol, (*object)->symbols)
            if (!symbol->binding || !set_has(&doubtful, *object))
                set_add(symbol->binding ? &defined : &needed, text_key(symbol->name));
    EACH(name, trace->program->extracted) set_add(&needed, text_key(*name));
    EACH(object, *objects) {
        bool is_taken = !set_has(&doubtful, *object);
        EACH(symbol, (*object)->symbols)
            is_taken = is_taken || (symbol->binding && set_has(&needed, text_key(symbol->name)) &&
                                    !set_has(&defined, text_key(symbol->name)));
        if (is_taken) PUSH(kept, *object);
    }
    *objects = kept;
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

/* GNU ld lists members only when asked twice. gold does not list the objects of link-time optimisation. */
static StringList trial_command(const Program *program) {
    StringList command = {0};
    add_all(&command, program->command);
    EACH(symbol, program->extracted) ADD(command, "-u", *symbol);
    ADD(command, "-Wl,-t,-t,-S,--noinhibit-exec,--unresolved-symbols=ignore-all", "-o", empty_file());
    if (!any_matches(command, "-flto*")) return command;
    if (any_matches(command, "-fuse-ld=gold")) ADD(command, "-fuse-ld=bfd");
    if (equal(command.at[0], NAM_CLANG)) ADD(command, "-Wl,-plugin-opt=O0");
    return command;
}

static bool run_trial(Program *program) {
    Streams files = {"/dev/null", empty_file(), empty_file()};
    if (run_child(trial_command(program), files) && !strstr(load_file(files.errors).at, FINISHER_MARK)) return false;
    StringList lines = split_text(load_file(files.output).at, "\n");
    Trace trace = {.program = program};
    EACH(line, lines) map_at(&trace.times, text_key(*line))->number++;
    EACH(line, lines) add_line(&trace, *line);
    if (trace.doubtful.count) drop_doubtful(&trace);
    choose_winners(program);
    return true;
}

Program *trace_link(StringList command) {
    Program *program = NEW(Program);
    program->command = command;
    return run_trial(program) ? program : NULL;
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

static Object *extract(Program *program, const char *symbol) {
    PUSH(program->extracted, symbol);
    Object *winner = run_trial(program) ? map_get(&program->winners, text_key(symbol)).pointer : NULL;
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

StringList wrapped_symbols(const Program *program) {
    StringList words = linker_arguments(program->command), symbols = values_of(words, NULL, "--wrap");
    add_all(&symbols, values_of(words, NULL, "-wrap"));
    return symbols;
}
