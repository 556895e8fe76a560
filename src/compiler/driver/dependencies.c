/* Dependency files: the Makefile rules in which clang lists the files that it has read. Unlike its list of headers,
 * they have the files of #embed and __has_include too. */
#include "driver/driver.h"

#include <string.h>

const char *request_dependencies(StringList *command, bool with_system_headers) {
    const char *list = empty_file();
    ADD(*command, "-Xclang", "-dependency-file", "-Xclang", list, "-Xclang", "-MT", "-Xclang", "object");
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
    const char *colon = strstr(rule.at, ": ");
    for (const char *c = colon ? colon + 1 : ""; *c; c++) {
        if (starts_with(c, "\\\n")) continue;
        if (*c != ' ' && *c != '\n') {
            c += is_escape(c);
            buffer_append(&name, c, 1);
        } else if (name.count) {
            PUSH(files, name.at);
            name = (Buffer){0};
        }
        if (*c == '\n' && c[-1] != '\\') break; /* -MP adds more rules */
    }
    return files;
}

const char *request_include_graph(StringList *command) {
    const char *graph = empty_file();
    ADD(*command, "-Xclang", "-dependency-dot", "-Xclang", graph);
    return graph;
}

/* A file is a line `header_1 [ shape="box", label="a\"b.h"];`. An absolute path lacks its first slash there. */
StringList own_files_in_graph(const char *graph) {
    static const char mark[] = "label=\"";
    StringList files = {0};
    for (const char *c = load_file(graph).at; c && (c = strstr(c, mark));) {
        Buffer path = {0};
        buffer_append(&path, "/", 1);
        for (c += strlen(mark); *c && *c != '"'; c++) buffer_append(&path, c += *c == '\\' && c[1], 1);
        if (!is_system_file(path.at)) PUSH(files, path.at + is_regular_file(path.at + 1));
    }
    return files;
}

void add_dependencies(StringList *flags, StringList files) {
    EACH(file, files) ADD(*flags, "-Xclang", format("-fdepfile-entry=%s", *file));
}

/* clang drops a leading "./" from dependencies. */
static const char *without_dot(const char *path) {
    while (starts_with(path, "./")) path += 1 + strspn(path + 1, "/");
    return path;
}

static bool lists_path(StringList paths, const char *path) {
    EACH(other, paths)
        if (equal(without_dot(*other), without_dot(path))) return true;
    return false;
}

void add_new_path(StringList *paths, const char *path, StringList known) {
    if (!lists_path(known, path) && !lists_path(*paths, path)) PUSH(*paths, path);
}
