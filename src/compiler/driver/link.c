/* Links with the runtime. Every link command names libnam, and the linker takes it only if the inputs use Nam. namcc
 * adds a run path or prints a note only if the linker did take it, so that other outputs are as clang makes them. */
#include "driver/driver.h"

#include "driver/object_files.h"
#include "driver/static_mark.h"

#include <stdio.h>
#include <string.h>

static const char *output_path(const Options *o) { return o->output ? o->output : "a.out"; }

static bool file_contains(const char *path, const char *text) {
    Mapping file = map_file(path);
    bool found = file.size && memmem(file.at, file.size, text, strlen(text));
    unmap_file(file);
    return found;
}

/* Whether a library needs libnam.so, or `otherwise` if the file is no ELF, as with -o /dev/null. */
static bool needs_runtime(const char *path, bool otherwise) {
    Mapping file = map_file(path);
    SectionList sections = sections_of(file);
    bool needs = !sections.count && otherwise;
    EACH(section, sections) {
        if (section->header.sh_type != SHT_DYNAMIC || section->header.sh_link >= sections.count) continue;
        Mapping names = sections.at[section->header.sh_link].bytes;
        Elf64_Dyn entry;
        for (size_t i = 0; read_entry(section->bytes, 0, i, &entry, sizeof entry) && entry.d_tag != DT_NULL; i++)
            needs |= entry.d_tag == DT_NEEDED && starts_with(string_at(names, entry.d_un.d_val), "libnam.so");
    }
    unmap_file(file);
    return needs;
}

/* -Xlinker keeps a -x from applying to a library, and a comma in its path from splitting it. */
StringList with_shared_runtime(StringList plain, bool has_run_path) {
    StringList command = {0};
    add_all(&command, plain);
    ADD(command, "-Wl,--push-state,--as-needed", "-Xlinker", installed("lib/libnam.so"), "-lm", "-ldl", "-lpthread",
        "-Wl,--pop-state");
    if (has_run_path) ADD(command, "-Xlinker", "-rpath", "-Xlinker", installed("lib"));
    return command;
}

/* It comes before libnam, which it needs, and before libomp, some of whose routines it replaces. It wraps the clocks,
 * so that a program's timers wait for the regions that it has put off. */
static StringList with_offload_runtime(const Options *o, StringList plain) {
    StringList command = {0};
    add_all(&command, plain);
    bool is_shared = o->is_library || o->shared_runtime;
    ADD(command, "-Wl,-u,__tgt_target_kernel",
        "-Wl,--wrap=clock_gettime,--wrap=gettimeofday,--wrap=timespec_get,--wrap=clock,--wrap=time,--wrap=MPI_Wtime",
        "-Xlinker", installed(is_shared ? "lib/libnam-openmp.so" : "lib/libnam-openmp.a"));
    if (is_shared) ADD(command, "-Xlinker", "-rpath", "-Xlinker", installed("lib"));
    /* The host's copy of a reduction over a complex type needs it. */
    ADD(command, "-Wl,--push-state,--as-needed", "-latomic", "-Wl,--pop-state");
    return command;
}

static bool any_input_has_nams(const Options *o) {
    EACH(path, o->inputs)
        if (file_contains(*path, "nam_register_")) return true;
    return false;
}

/* A linker cannot add a run path only "as needed". So this guesses, and links once more if it was wrong. */
static int link_shared_library(const Options *o, StringList command, Streams streams, bool has_nams) {
    bool guess = has_nams || any_input_has_nams(o);
    int status = run_child(with_shared_runtime(command, guess), streams);
    if (status || needs_runtime(output_path(o), guess) == guess) return status;
    Streams files = {streams.input, empty_file(), empty_file()};
    status = run_child(with_shared_runtime(command, !guess), files);
    if (status) fputs(load_file(files.errors).at, stderr);
    return status;
}

static int link_program(const Options *o, StringList command, Streams streams) {
    if (o->shared_runtime)
        command = with_shared_runtime(command, true);
    else
        ADD(command, "-Xlinker", installed(o->is_static ? "lib/nam/libnam-static.a" : "lib/libnam.a"));
    ADD(command, "-lm", "-ldl", "-lpthread");
    int status = run_child(command, streams);
    if (!status && o->is_static && file_contains(output_path(o), STATIC_RUNTIME_MARK))
        fprintf(stderr, "namcc: note: %s is static and cannot load a GPU driver, so its nams run on the cpu device\n",
                output_path(o));
    return status;
}

int run_and_link(const Options *o, StringList command, Streams streams, bool has_nams) {
    if (o->links && o->offloads && targets_own_machine(o)) command = with_offload_runtime(o, command);
    if (o->links && targets_own_machine(o))
        return o->is_library ? link_shared_library(o, command, streams, has_nams) : link_program(o, command, streams);
    /* For another machine, the user's -L leads to a runtime that was built for it. */
    if (o->links && o->names_runtime) ADD(command, "-lnam");
    if (o->links) ADD(command, "-lm", "-ldl", "-lpthread");
    return run_child(command, streams);
}
