/* The list is a Makefile rule. Unlike clang's list of headers, it has the files of #embed and __has_include too. */
#include "driver/dependencies.h"

#include "driver/commands.h"
#include "driver/system.h"

#include <string.h>

#define TARGET "object"

const char *request_dependencies(StringList *command, bool with_system_headers) {
    const char *list = temporary_file((Buffer){0});
    ADD(*command, "-Xclang", "-dependency-file", "-Xclang", list, "-Xclang", "-MT", "-Xclang", TARGET);
    if (with_system_headers) ADD(*command, "-Xclang", "-sys-header-deps");
    return list;
}

static bool is_escape(const char *text) {
    return starts_with(text, "\\ ") || starts_with(text, "\\#") || starts_with(text, "$$");
}

StringList read_dependencies(const char *list) {
    StringList files = {0};
    Buffer rule = {0}, name = {0};
    if (!read_file(list, &rule) || !rule.count) return files; /* clang removes it if a header is missing */
    for (const char *c = rule.at + strlen(TARGET ":"); *c; c++) {
        if (starts_with(c, "\\\n")) continue;
        if (*c != ' ' && *c != '\n') {
            c += is_escape(c);
            buffer_append(&name, c, 1);
        } else if (name.count) {
            PUSH(files, name.at);
            name = (Buffer){0};
        }
    }
    return files;
}

static const char *without_dot(const char *path) {
    while (starts_with(path, "./")) path += 1 + strspn(path + 1, "/");
    return path;
}

bool lists_path(StringList paths, const char *path) {
    path = without_dot(path);
    EACH(other, paths)
        if (equal(without_dot(*other), path)) return true;
    return false;
}
