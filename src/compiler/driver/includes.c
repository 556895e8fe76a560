/* Tells from the text of its directives whether a source could include more files under other macros. Asking clang
 * takes as long as compiling a small file, and the answer is nearly always no. */
#include "driver/driver.h"

#include <string.h>

typedef struct {
    StringList folders; /* that the flags name */
    Map known;          /* the files that the host has read, by file_key */
} Search;

static bool is_other_file(const Search *search, const char *folder, const char *name) {
    const char *path = *name == '/' ? name : format("%s/%s", folder, name);
    return is_regular_file(path) && !is_system_file(path) && !set_has(&search->known, file_key(path));
}

/* `at` is just after the directive's own name. A macro there may stand for any file. */
static bool may_name_other_file(const Search *search, const char *includer, const char *at) {
    at += strspn(at, " \t");
    if (*at != '"' && *at != '<') return true;
    const char *name = format("%.*s", (int)strcspn(at + 1, "\">\n"), at + 1), *slash = strrchr(includer, '/');
    EACH(folder, search->folders)
        if (is_other_file(search, *folder, name)) return true;
    return is_other_file(search, slash ? format("%.*s", (int)(slash - includer), includer) : ".", name);
}

static bool may_include_other_file(const Search *search, const char *path, Buffer text) {
    static const char *const directives[] = {"include_next", "include", "import", "embed"};
    for (const char *at = text.at; at && (at = memchr(at, '#', (size_t)(text.at + text.count - at)));) {
        at += 1 + strspn(at + 1, " \t");
        size_t i = 0;
        while (i < COUNT_OF(directives) && !starts_with(at, directives[i])) i++;
        if (i < COUNT_OF(directives) && may_name_other_file(search, path, at + strlen(directives[i]))) return true;
    }
    return text.at && strstr(text.at, "__has_include");
}

bool may_include_more(const Source *file, StringList files) {
    static const char *const flags[] = {"-I", "-iquote", "-isystem", "-idirafter", "--embed-dir="};
    StringList arguments = file->build->options->clang;
    if (getenv("CPATH") || getenv("C_INCLUDE_PATH") || any_matches(arguments, "-Wp,-[Ii]* -iwith* --sysroot*"))
        return true;
    Search search = {0};
    for (size_t i = 0; i < COUNT_OF(flags); i++)
        add_all(&search.folders, values_of(arguments, flags[i], "--include-directory"));
    EACH(path, files) set_add(&search.known, file_key(*path));
    EACH(path, files) {
        Buffer text = {0};
        bool is_read = !is_system_file(*path) && is_regular_file(*path) && read_file(*path, &text);
        if (is_read && may_include_other_file(&search, *path, text)) return true;
    }
    return may_include_other_file(&search, file->path, file->text);
}
