/* The text of a source's `target` constructs, for what their clauses say and clang's IR does not. It is read from the
 * preprocessor's output, in which each directive is one line, with its macros expanded. */
#include "driver/driver.h"

#include <stdlib.h>
#include <string.h>

static Buffer preprocessed_text(const Source *file) {
    unpack_snapshot(file->build);
    StringList command = silent_command(file->build->options, FOR_REGIONS);
    Streams streams = {file->build->standard_input, empty_file(), empty_file()};
    append_to_source(file, NULL, &command, &streams.input);
    ADD(command, "-E", "-o", "-", file->path);
    run_child(command, streams);
    return load_file(streams.output);
}

static bool starts_region(const char *line) {
    static const char *const others[] = {"data", "enter", "exit", "update"};
    StringList words = starts_with(line, "#pragma") ? split_text(line, " \t(") : (StringList){0};
    return words.count >= 3 && equal(words.at[1], "omp") && equal(words.at[2], "target") &&
           (words.count == 3 || !ANY_OF(equal, words.at[3], others));
}

/* A line marker, as in `# 12 "solve.c"`, gives the place of the line after it. */
static void read_directives(Source *file) {
    Buffer text = preprocessed_text(file);
    Location at = {"", 1, 1};
    for (char *rest = text.at, *line; (line = strsep(&rest, "\n"));) {
        char *name = starts_with(line, "# ") ? strchr(line, '"') : NULL;
        if (starts_region(line)) PUSH(file->directives, {at, line});
        at.line++;
        if (!name) continue;
        *strrchr(name, '"') = 0;
        at = (Location){name + 1, (unsigned)strtoul(line + 2, NULL, 10), 1};
    }
}

StringList directives_at(Source *file, Location at) {
    if (!file->directives.count) read_directives(file);
    StringList found = {0};
    /* Folders are left out, since -ffile-prefix-map changes those of the IR alone. */
    EACH(each, file->directives)
        if (each->at.line == at.line && equal(base_name(each->at.file), base_name(at.file))) PUSH(found, each->text);
    return found;
}
