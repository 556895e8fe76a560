/* Puts recompiled objects into a link command. An archive with one becomes the members that the linker took from it. */
#include "driver/finish/finish.h"

#include <string.h>

static StringList replacements_for(const Program *program, const char *file) {
    StringList paths = {0};
    EACH(each, program->objects) {
        const Object *object = *each;
        if (!equal(object->file, file)) continue;
        PUSH(paths, object->replacement ?: temporary_file((Buffer){(char *)object->bytes.at, object->bytes.size, 0}));
    }
    return paths;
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

static bool names(const char *argument, const char *file) {
    const char *library = flag_value(argument, "", "-l", "--library");
    return library ? ends_with(file, format("/%s", archive_name(library))) : same_file(argument, file);
}

/* If a linker script names the file, the objects go first, and so leave nothing to take from it. */
static StringList replace_file(StringList command, const char *file, StringList objects) {
    size_t at = 1;
    while (at < command.count && !names(command.at[at], file)) at++;
    size_t begin = at == command.count ? 1 : at - equal(command.at[at - 1], "-Xlinker"),
           end = at == command.count ? 1 : at + 1;
    StringList out = {0};
    add_all(&out, (StringList){command.at, begin, 0});
    EACH(object, objects) ADD(out, "-Xlinker", *object);
    add_all(&out, (StringList){command.at + end, command.count - end, 0});
    return out;
}

StringList with_replacements(const Program *program) {
    StringList command = program->command, replaced = {0};
    EACH(object, program->objects) {
        const char *file = (*object)->file;
        if ((*object)->replacement && add_once(&replaced, file))
            command = replace_file(separate_arguments(command), file, replacements_for(program, file));
    }
    return command;
}
