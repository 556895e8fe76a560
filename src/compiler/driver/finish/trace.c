/* Which objects a program has. That depends on search paths, linker scripts, groups and the linker at hand, so a trial
 * link is asked to print it. The trial's command differs from the user's where its list would not say enough:
 *
 *  - A source becomes an object, since the compiler would remove its own before namcc could read it.
 *  - An archive in which members share a name becomes a copy in which each has its number for a name. */
#include "driver/finish/finish.h"

#include <string.h>

struct Trial {
    StringList command;
    Map archives;     /* the MemberList of each, by text_key of its path */
    Map thin_members; /* the archive's path, by text_key of a member's */
    Map originals;    /* the path of what a temporary file stands for, by text_key of its own */
    Map seen;         /* the objects so far, by text_key of their places */
};

/* What a line of the trace names. */
typedef struct {
    const char *file, *member; /* NULL if it names nothing, or no member */
} Place;

/* ---- Sources ---- */

static bool is_text_file(const char *path) {
    Mapping file = map_file(path);
    bool holds_text = is_text(file);
    unmap_file(file);
    return holds_text;
}

/* A linker script counts too, until the compiler has made nothing of it. */
static bool may_be_source(StringList command, size_t at) {
    const char *argument = command.at[at];
    if (!at || takes_value(command.at[at - 1])) return false;
    if (equal(argument, "-"))
        fail("a link that finishes nams cannot compile standard input in another language than C; save it as a file");
    return *argument != '-' && (ends_with(argument, ".bc") || is_text_file(argument));
}

/* The object's path, or NULL. */
static const char *compile_input(StringList command, size_t at) {
    const char *folder = new_temporary_folder(), *object = format("%s/input.o", folder);
    StringList alone = {0};
    for (size_t i = 0; i < command.count; i++)
        if (i == at || !may_be_source(command, i)) PUSH(alone, command.at[i]);
    ADD(alone, "-w", "-c", "-o", object);
    int status = run_child(alone, (Streams){"/dev/null", "/dev/null", "/dev/null"});
    adopt_temporaries(folder);
    return !status && is_regular_file(object) ? object : NULL;
}

static StringList without_output(StringList command) {
    StringList out = {0};
    for (size_t i = 0; i < command.count; i++) {
        const char *argument = command.at[i];
        bool has_value = takes_value(argument) && i + 1 < command.count;
        if (!flag_value(argument, "", "-o", "--output")) add_all(&out, (StringList){command.at + i, 1 + has_value, 0});
        i += has_value;
    }
    return out;
}

Trial *prepare_trial(StringList command) {
    Trial *trial = NEW(Trial);
    command = without_output(command);
    for (size_t i = 0; i < command.count; i++) {
        const char *object = may_be_source(command, i) ? compile_input(command, i) : NULL;
        if (object) map_at(&trial->originals, text_key(object))->pointer = (void *)command.at[i];
        if (object) PUSH(trial->command, "-Xlinker");
        PUSH(trial->command, object ?: command.at[i]);
    }
    if (trial->originals.count) PUSH(trial->command, "-w"); /* of the flags that only the sources needed */
    return trial;
}

/* ---- Lines ---- */

static MemberList archive_at(Trial *trial, const char *path) {
    MapValue *known = map_at(&trial->archives, text_key(path));
    if (known->pointer) return *(MemberList *)known->pointer;
    MemberList *members = known->pointer = NEW(MemberList);
    *members = members_of(path, map_file(path));
    EACH(member, *members)
        if (member->path) map_at(&trial->thin_members, text_key(member->path))->pointer = (void *)path;
    return *members;
}

static bool is_called(const Member *member, const char *name) {
    return equal(member->name, name) || (member->path && equal(member->path, name));
}

static size_t count_members(Trial *trial, Place place) {
    MemberList members = archive_at(trial, place.file);
    size_t count = 0;
    EACH(member, members) count += is_called(member, place.member);
    return count;
}

/* A line is a path, GNU ld's `(archive)member`, or the other linkers' `archive(member)`. Names may hold brackets too.
 */
static Place read_line(Trial *trial, const char *line) {
    const char *thin = map_get(&trial->thin_members, text_key(line)).pointer;
    if (thin) return (Place){thin, line};
    if (is_regular_file(line)) return (Place){archive_at(trial, line).count ? NULL : line, NULL};
    for (const char *c = line + 1; *c; c++) {
        int before = (int)(c - line), after = (int)strlen(c + 1);
        Place place = {0};
        if (*c == ')' && *line == '(') place = (Place){format("%.*s", before - 1, line + 1), c + 1};
        if (*c == '(' && after) place = (Place){format("%.*s", before, line), format("%.*s", after - 1, c + 1)};
        if (place.file && count_members(trial, place)) return place;
    }
    return (Place){0};
}

/* ---- Members of one name ---- */

/* An archive that only a linker script or the compiler names cannot be exchanged. All its namesakes then count as
 * taken, which at worst refuses a nam, so long as none has a source to offer. Returns whether the command is new. */
static bool tell_apart(Trial *trial, Place place) {
    MemberList members = archive_at(trial, place.file);
    if (members.at[0].path) return false; /* namesakes in a thin one are one file */
    if (names_file(trial->command, place.file)) {
        const char *copy = write_numbered_archive(place.file);
        map_at(&trial->originals, text_key(copy))->pointer = (void *)place.file;
        StringList words = {0};
        PUSH(words, copy);
        while (names_file(trial->command, place.file)) trial->command = replace_file(trial->command, place.file, words);
        return true;
    }
    EACH(member, members)
        if (is_called(member, place.member) && snapshots_in(member->bytes).count)
            fail("%s has several members called %s, and namcc cannot tell which the linker takes; name that archive in "
                 "the command itself",
                 place.file, place.member);
    return false;
}

/* Returns whether the trial must be run again. */
static bool tell_namesakes_apart(Trial *trial, StringList lines) {
    Map times = {0};
    EACH(line, lines) map_at(&times, text_key(*line))->number++;
    EACH(line, lines) {
        Place place = read_line(trial, *line);
        bool is_doubtful = place.member && map_get(&times, text_key(*line)).number < count_members(trial, place);
        if (is_doubtful && tell_apart(trial, place)) return true;
    }
    return false;
}

/* ---- Objects ---- */

/* `number` counts an archive's members from 1. */
static void add_object(Program *program, const char *file, size_t number, const char *member, Mapping bytes) {
    if (!set_add(&program->trial->seen, text_key(format("%zu %s", number, file)))) return;
    Object *object = NEW(Object);
    *object = (Object){file, member, bytes, .snapshots = snapshots_in(bytes)};
    if (elf_type(bytes) != ET_DYN) object->symbols = symbols_of(bytes);
    ObjectList *list = elf_type(bytes) == ET_DYN ? &program->shared_libraries : &program->objects;
    PUSH(*list, object);
}

static void add_place(Program *program, Place place) {
    Trial *trial = program->trial;
    const char *file = map_get(&trial->originals, text_key(place.file)).pointer ?: place.file;
    if (!place.member) return add_object(program, file, 0, NULL, map_file(place.file));
    MemberList listed = archive_at(trial, place.file), members = archive_at(trial, file);
    for (size_t i = 0; i < listed.count; i++)
        if (is_called(&listed.at[i], place.member))
            add_object(program, file, i + 1, members.at[i].name, members.at[i].bytes);
}

/* GNU ld lists members only when asked twice. gold does not list the objects of link-time optimisation. */
static StringList trial_command(const Program *program) {
    StringList command = {0};
    add_all(&command, program->trial->command);
    EACH(symbol, program->extracted) ADD(command, "-u", *symbol);
    ADD(command, "-Wl,-t,-t,-S,--noinhibit-exec,--unresolved-symbols=ignore-all", "-o", empty_file());
    if (!any_matches(command, "-flto*")) return command;
    if (any_matches(command, "-fuse-ld=gold")) ADD(command, "-fuse-ld=bfd");
    if (equal(command.at[0], NAM_CLANG)) ADD(command, "-Wl,-plugin-opt=O0");
    return command;
}

bool run_trial(Program *program) {
    Streams files = {"/dev/null", empty_file(), empty_file()};
    if (run_child(trial_command(program), files) && !strstr(load_file(files.errors).at, FINISHER_MARK)) return false;
    StringList lines = split_text(load_file(files.output).at, "\n");
    if (tell_namesakes_apart(program->trial, lines)) return run_trial(program);
    EACH(line, lines) {
        Place place = read_line(program->trial, *line);
        if (place.file) add_place(program, place);
    }
    return true;
}
