/* Puts other files into a link command. An archive with a recompiled object becomes one of just the members that the
 * linker took from it. */
#include "driver/finish/finish.h"

#include <string.h>

static StringList replacement_for(const Program *program, const Object *replaced) {
    StringList words = {0};
    MemberList members = {0};
    if (!replaced->member) return ADD(words, replaced->replacement), words;
    EACH(each, program->objects) {
        const Object *object = *each;
        if (!object->member || !same_file(object->file, replaced->file)) continue;
        PUSH(members, {object->member, .bytes = object->replacement ? map_file(object->replacement) : object->bytes});
    }
    ADD(words, "--push-state", "--whole-archive", write_archive(replaced->file, members), "--pop-state");
    return words;
}

/* Each argument for the linker then stands alone, and each library is one argument. */
static StringList separate_arguments(StringList command) {
    StringList out = {0};
    for (size_t i = 0; i < command.count; i++) {
        const char *argument = command.at[i];
        if (equal(argument, "-l") && i + 1 < command.count) argument = format("-l%s", command.at[++i]);
        StringList words = starts_with(argument, "-Wl,") ? split_text(argument + strlen("-Wl,"), ",") : (StringList){0};
        EACH(word, words) ADD(out, "-Xlinker", *word);
        if (!words.count) PUSH(out, argument);
    }
    return out;
}

static bool has_path_of(StringList command, const char *file) {
    EACH(argument, command)
        if (same_file(*argument, file)) return true;
    return false;
}

/* Beyond the command's own folders, it goes by the name. */
static bool is_library(StringList command, const char *library, const char *file) {
    const char *name = archive_name(library);
    if (!equal(base_name(name), base_name(file))) return false;
    StringList folders = values_of(linker_arguments(command), "-L", "--library-path");
    EACH(folder, folders) {
        const char *found = format("%s/%s", *folder, name);
        if (is_regular_file(found)) return same_file(found, file);
    }
    return !has_path_of(command, file);
}

/* The place of the first argument that names the file, or 0. */
static size_t find_file(StringList command, const char *file) {
    for (size_t at = 1; at < command.count; at++) {
        const char *library = flag_value(command.at[at], "", "-l", "--library");
        if (library ? is_library(command, library, file) : same_file(command.at[at], file)) return at;
    }
    return 0;
}

bool names_file(StringList command, const char *file) { return find_file(separate_arguments(command), file); }

StringList replace_file(StringList command, const char *file, StringList words) {
    command = separate_arguments(command);
    size_t at = find_file(command, file), begin = at ? at - equal(command.at[at - 1], "-Xlinker") : 1;
    StringList out = {0};
    add_all(&out, (StringList){command.at, begin, 0});
    EACH(word, words) ADD(out, "-Xlinker", *word);
    add_all(&out, (StringList){command.at + at + 1, command.count - at - 1, 0});
    return out;
}

StringList with_replacements(const Program *program) {
    StringList command = program->command;
    Map replaced = {0};
    EACH(object, program->objects)
        if ((*object)->replacement && set_add(&replaced, file_key((*object)->file)))
            command = replace_file(command, (*object)->file, replacement_for(program, *object));
    return command;
}
