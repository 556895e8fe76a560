/* The C sources of a run: loading them, and showing them to clang with more code. */
#include "driver/driver.h"

#include "driver/pragmas/pragmas.h"

#include <string.h>
#include <unistd.h>

static bool is_standard_input(const Source *file) { return equal(file->path, "-"); }

static Source *find_loaded(const Build *build, const char *path) {
    EACH(file, build->sources)
        if (equal(file->path, path) || same_file(file->path, path)) return file;
    return NULL;
}

Build *load_sources(Options *o) {
    Build *build = NEW(Build);
    build->options = o;
    EACH(path, o->sources) {
        Source file = {build, *path, .is_input = true};
        if (find_loaded(build, *path)) continue;
        if (is_standard_input(&file)) {
            if (!read_to_end(STDIN_FILENO, &file.text)) fail("cannot read standard input");
            copy_of_standard_input = build->standard_input = temporary_file(file.text);
        } else if (!is_regular_file(*path) || !read_file(*path, &file.text)) {
            continue;
        }
        PUSH(build->sources, file);
    }
    EACH(path, o->with) {
        if (!find_loaded(build, *path)) PUSH(build->sources, {build, *path, .text = load_file(*path)});
        find_loaded(build, *path)->is_named_helper = true;
    }
    return build;
}

Buffer text_for_clang(const Source *file) {
    const Options *o = file->build->options;
    if (!o->offloads) return file->text;
    return rewrite_pragmas(&(PragmaSource){file->text, .hides_all = any_matches(o->clang, "-fvisibility=hidden"),
                                           .is_before_openmp_5 = any_matches(o->clang, "-fopenmp-version=[34]*")});
}

/* The flag cannot quote a semicolon, but it takes any path that leads to the file. */
void remap_source(const Source *file, const char *other, StringList *flags) {
    const char *original = strchr(file->path, ';') ? temporary_link(file->path) : file->path;
    ADD(*flags, "-Xclang", "-remap-file", "-Xclang", format("%s;%s", original, other));
}

/* The blank line ends a last line that has a backslash. The #if is for another source that includes this one. */
Buffer text_with_code(const Source *file, const char *code) {
    Buffer own = text_for_clang(file), text = {0};
    buffer_append(&text, own.at, own.count);
    buffer_printf(&text, "\n\n#if __INCLUDE_LEVEL__ == 0\n%s#endif\n", code ?: "");
    return text;
}

void append_to_source(const Source *file, const char *code, StringList *flags, const char **standard_input) {
    if (!code && text_for_clang(file).at == file->text.at) return;
    const char *copy = temporary_file(text_with_code(file, code));
    if (is_standard_input(file))
        *standard_input = copy;
    else
        remap_source(file, copy, flags);
}
