/* Links with the runtime. Every link command names libnam, and the linker takes it only if the inputs use Nam. namcc
 * adds a run path or prints a note only if the linker did take it, so that other outputs are as clang makes them. */
#include "driver/driver.h"

#include "driver/static_mark.h"

#include <elf.h>
#include <link.h>
#include <stdio.h>
#include <string.h>

static const char *output_path(const Options *o) { return o->output ? o->output : "a.out"; }

static bool file_contains(const char *path, const char *text) {
    Mapping file = map_file(path);
    bool found = file.size && memmem(file.at, file.size, text, strlen(text));
    unmap_file(file);
    return found;
}

/* Copies the entry of a table in a file. False if it lies outside. */
static bool read_entry(Mapping file, uint64_t table, uint64_t index, void *entry, size_t size) {
    if (table > file.size || index >= (file.size - table) / size) return false;
    memcpy(entry, file.at + table + index * size, size);
    return true;
}

static bool names_runtime(Mapping file, ElfW(Shdr) dynamic, ElfW(Shdr) strings) {
    static const char runtime[] = "libnam.so";
    char name[sizeof runtime - 1];
    ElfW(Dyn) entry;
    for (size_t i = 0; read_entry(file, dynamic.sh_offset, i, &entry, sizeof entry) && entry.d_tag != DT_NULL; i++)
        if (entry.d_tag == DT_NEEDED && read_entry(file, strings.sh_offset + entry.d_un.d_val, 0, name, sizeof name) &&
            memcmp(name, runtime, sizeof name) == 0)
            return true;
    return false;
}

/* Whether a library needs libnam.so, or `otherwise` if the file is no ELF, as with -o /dev/null. */
static bool needs_runtime(const char *path, bool otherwise) {
    Mapping file = map_file(path);
    ElfW(Ehdr) header;
    ElfW(Shdr) section, strings;
    bool is_elf = read_entry(file, 0, 0, &header, sizeof header) && memcmp(header.e_ident, ELFMAG, SELFMAG) == 0;
    bool needs = otherwise;
    for (size_t i = 0; is_elf && i < header.e_shnum; i++)
        if (read_entry(file, header.e_shoff, i, &section, sizeof section) && section.sh_type == SHT_DYNAMIC &&
            read_entry(file, header.e_shoff, section.sh_link, &strings, sizeof strings))
            needs = names_runtime(file, section, strings);
    unmap_file(file);
    return needs;
}

/* -Xlinker keeps a -x from applying to a library, and a comma in its path from splitting it. */
static StringList with_shared_runtime(StringList plain, bool has_run_path) {
    StringList command = {0};
    add_all(&command, plain);
    ADD(command, "-Wl,--push-state,--as-needed", "-Xlinker", installed("lib/libnam.so"), "-lm", "-ldl", "-lpthread",
        "-Wl,--pop-state");
    if (has_run_path) ADD(command, "-Xlinker", "-rpath", "-Xlinker", installed("lib"));
    return command;
}

static bool any_input_has_nams(const Options *o) {
    EACH(path, o->inputs)
        if (file_contains(*path, "nam_register_")) return true;
    return false;
}

/* A linker cannot add a run path only "as needed". So this guesses, and links once more if it was wrong. */
static int link_shared_library(const Options *o, StringList command, const char *standard_input, bool has_nams) {
    bool guess = has_nams || any_input_has_nams(o);
    int status = run_child(with_shared_runtime(command, guess), (Streams){.input = standard_input});
    if (status || needs_runtime(output_path(o), guess) == guess) return status;
    Streams files = {standard_input, empty_file(), empty_file()};
    status = run_child(with_shared_runtime(command, !guess), files);
    if (status) fputs(load_file(files.errors).at, stderr);
    return status;
}

static int link_program(const Options *o, StringList command, const char *standard_input) {
    if (o->shared_runtime)
        command = with_shared_runtime(command, true);
    else
        ADD(command, "-Xlinker", installed(o->is_static ? "lib/nam/libnam-static.a" : "lib/libnam.a"));
    ADD(command, "-lm", "-ldl", "-lpthread");
    int status = run_child(command, (Streams){.input = standard_input});
    if (!status && o->is_static && file_contains(output_path(o), STATIC_RUNTIME_MARK))
        fprintf(stderr, "namcc: note: %s is static and cannot load a GPU driver, so its nams run on the cpu device\n",
                output_path(o));
    return status;
}

int run_and_link(const Options *o, StringList command, const char *standard_input, bool has_nams) {
    if (o->links && targets_own_machine(o))
        return o->is_library ? link_shared_library(o, command, standard_input, has_nams)
                             : link_program(o, command, standard_input);
    /* For another machine, the user's -L leads to a runtime that was built for it. */
    if (o->links && o->names_runtime) ADD(command, "-lnam");
    if (o->links) ADD(command, "-lm", "-ldl", "-lpthread");
    return run_child(command, (Streams){.input = standard_input});
}
