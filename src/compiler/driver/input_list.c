/* --list-inputs: the files whose contents, or whose absence, decide a build's result. libnam keys its cache of modules
 * on them, and watches them for a reload. Unlike a dependency file, the list covers every source and the link, and is
 * written after an error too. abi/inputs.h has its format. */
#include "abi/inputs.h"
#include "driver/driver.h"

#include <stdio.h>
#include <string.h>
#include <unistd.h>

static struct {
    const Options *options; /* NULL unless the list is wanted */
    StringList files;       /* that were read */
    StringList missing;     /* headers, as the source spells them */
    const char *of_linker;  /* its dependency file */
    Buffer list;
    Map listed;
} inputs;

void note_inputs(StringList files) {
    if (inputs.options) add_all(&inputs.files, files);
}

void note_missing_header(const char *errors) {
    const char *end = errors ? strstr(errors, "' file not found") : NULL, *start = end;
    while (end && start > errors && start[-1] != '\'') start--;
    if (end) PUSH(inputs.missing, format("%.*s", (int)(end - start), start));
}

static void add(char mark, const char *path) {
    if (!set_add(&inputs.listed, text_key(path))) return;
    buffer_printf(&inputs.list, "%c%s", mark, path);
    buffer_append(&inputs.list, "", 1);
}

static bool is_installed_file(const char *path) {
    return is_system_file(path) || starts_with(path, installed("lib/libnam")) || matches(path, "/lib/* /lib64/*");
}

/* GNU ld and lld both write one name on each line, and then a rule for each. */
static StringList files_of_linker(void) {
    StringList files = {0};
    Buffer rule = {0};
    char *end = read_file(inputs.of_linker, &rule) && rule.count ? strstr(rule.at, "\n\n") : NULL;
    if (end) *end = 0;
    StringList lines = split_text(end ? rule.at : "", "\n");
    for (size_t i = 1; i < lines.count; i++) {
        const char *name = lines.at[i] + strspn(lines.at[i], " ");
        PUSH(files, format("%.*s", (int)(strlen(name) - (ends_with(name, " \\") ? 2 : 0)), name));
    }
    return files;
}

/* Each is empty, or ends with a slash. */
static StringList search_folders(void) {
    static const char *const flags[] = {"-I", "-iquote", "-isystem", "-idirafter"};
    StringList folders = {0};
    EACH(flag, inputs.options->flags)
        for (size_t i = 0; i < COUNT_OF(flags); i++) {
            const char *folder = flag_value(flag->name, flag->value, flags[i], "--include-directory");
            if (folder) add_once(&folders, format("%s%s", folder, ends_with(folder, "/") ? "" : "/"));
        }
    add_once(&folders, "");
    EACH(path, inputs.files) {
        const char *slash = strrchr(*path, '/');
        if (slash && !is_system_file(*path)) add_once(&folders, format("%.*s", (int)(slash + 1 - *path), *path));
    }
    return folders;
}

static void add_in_folders(char mark, StringList folders, const char *name) {
    EACH(folder, folders) add(mark, format("%s%s", *name == '/' ? "" : *folder, name));
}

/* The files that might take a header's place, if they came to exist. */
static void add_rivals(StringList folders, const char *header) {
    static const char system[] = "/include/";
    const char *inside = is_system_file(header) ? strstr(header, system) : NULL;
    if (inside) add_in_folders(NAM_INPUT_STATUS, folders, inside + strlen(system));
    EACH(folder, folders)
        if (**folder ? starts_with(header, *folder) : *header != '/')
            add_in_folders(NAM_INPUT_STATUS, folders, header + strlen(*folder));
}

static void write_list(void) {
    StringList linked = files_of_linker(), folders = search_folders();
    clean_up(); /* so that the temporary objects are gone */
    EACH(path, inputs.files) add(is_installed_file(*path) ? NAM_INPUT_STATUS : NAM_INPUT_CONTENTS, *path);
    EACH(path, linked)
        if (is_regular_file(*path)) add(is_installed_file(*path) ? NAM_INPUT_STATUS : NAM_INPUT_CONTENTS, *path);
    EACH(name, inputs.missing) add_in_folders(NAM_INPUT_CONTENTS, folders, *name);
    EACH(path, inputs.files) add_rivals(folders, *path);
    FILE *file = fopen(inputs.options->input_list, "w");
    if (!file) return;
    bool is_whole = fwrite(inputs.list.at, 1, inputs.list.count, file) == inputs.list.count;
    if (fclose(file) || !is_whole) unlink(inputs.options->input_list);
}

/* The program that waits for this build need not wait for LLVM's destructors. */
static void finish(int status, void *unused) {
    (void)unused;
    write_list();
    fflush(NULL);
    _exit(status);
}

void list_inputs_at_exit(Options *o, char **argv) {
    inputs.options = o;
    const char *const tools[] = {installed("bin/namcc"), installed(DEVICE_PROGRAM), installed("lib/nam/device.bc"),
                                 NAM_CLANG};
    for (size_t i = 0; i < COUNT_OF(tools); i++) add(NAM_INPUT_STATUS, tools[i]);
    for (argv++; *argv; argv++)
        if (**argv == '@') add(NAM_INPUT_CONTENTS, *argv + 1);
    EACH(path, o->inputs)
        if (!equal(*path, "-")) add(NAM_INPUT_CONTENTS, *path);
    EACH(path, o->with) add(NAM_INPUT_CONTENTS, *path);
    inputs.of_linker = empty_file();
    if (o->runs_linker) ADD(o->clang, "-Xlinker", format("--dependency-file=%s", inputs.of_linker));
    on_exit(finish, NULL);
}
