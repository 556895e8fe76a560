/* A module's build is small, and much of its time goes into starting clang. So namcc starts each run of clang ahead of
 * need, while another core is idle. That run waits for its source on a pipe. */
#include "driver/driver.h"

#include <fcntl.h>
#include <signal.h>
#include <stdio.h>
#include <unistd.h>

typedef struct {
    pid_t child; /* 0 unless it is waiting */
    int pipe;
} Waiting;

static Waiting for_bitcode, for_library;
static Bitcode bitcode;
static const char *library_errors;

/* Returns the child. */
static pid_t feed(Waiting *waiting, Buffer text) {
    void (*before)(int) = signal(SIGPIPE, SIG_IGN); /* clang may have refused its flags */
    FILE *stream = fdopen(waiting->pipe, "w");
    if (!stream) fail("cannot write to clang");
    fwrite(text.at, 1, text.count, stream);
    fclose(stream);
    signal(SIGPIPE, before);
    pid_t child = waiting->child;
    waiting->child = 0;
    return child;
}

/* An error lets clang remove its own files, and keeps it from linking. */
static void abandon_all(void) {
    static char refusal[] = "#error\n";
    Waiting *all[] = {&for_bitcode, &for_library};
    for (size_t i = 0; i < COUNT_OF(all); i++)
        if (all[i]->child) finish_child(feed(all[i], (Buffer){refusal, sizeof refusal - 1, 0}));
}

static Waiting start_waiting(StringList command, Streams streams) {
    int ends[2];
    if (pipe2(ends, O_CLOEXEC)) return (Waiting){0};
    fcntl(ends[1], F_SETPIPE_SZ, 1 << 20); /* so that namcc can go on before clang reads */
    streams.input = format("/dev/fd/%d", ends[0]);
    Waiting waiting = {start_child(command, streams), ends[1]};
    close(ends[0]);
    atexit(abandon_all);
    return waiting;
}

static StringList flags_for_pipe(const Source *file) {
    StringList flags = {0};
    if (!equal(file->path, "-")) remap_source(file, "/dev/stdin", &flags);
    return flags;
}

static bool has_part_in_link(LinkInputs inputs) {
    return inputs.has_pending_nams || inputs.has_nams || may_outdate_nams(inputs);
}

/* Otherwise a command may depend on what the steps before it find. */
static bool can_start_early(const Build *build) {
    const Options *o = build->options;
    return o->input_list && !build->snapshot.count && o->links && o->is_library && o->sources.count == 1 &&
           build->sources.count == 1 && !o->offloads && !o->debug_info && !o->lists_dependencies &&
           !o->has_precompiled_header && !any_matches(o->clang, "-*save-temps*") && !build->builtin_flags.count &&
           targets_own_machine(o) && !has_part_in_link(survey_link_inputs(o, NULL));
}

void start_bitcode_early(const Build *build) {
    if (!can_start_early(build)) return;
    bitcode = (Bitcode){empty_file(), empty_file(), .detail = {.has_names = build->options->checked}};
    StringList command = bitcode_command(build->options, FOR_DEVICE, bitcode.detail);
    bitcode.dependencies = request_dependencies(&command, true);
    add_all(&command, flags_for_pipe(build->sources.at));
    ADD(command, build->sources.at->path);
    for_bitcode = start_waiting(command, (Streams){NULL, bitcode.path, bitcode.errors});
}

bool feed_early_bitcode(const Source *file, const char *code, Bitcode *made) {
    if (!for_bitcode.child || file->build->builtin_flags.count) return abandon_all(), false;
    *made = bitcode;
    made->child = feed(&for_bitcode, text_with_code(file, code));
    return true;
}

void start_library_early(const Build *build) {
    if (library_errors || !can_start_early(build)) return;
    library_errors = empty_file();
    StringList command = user_command(build->options, flags_for_pipe(build->sources.at));
    for_library = start_waiting(with_shared_runtime(command, true), (Streams){.errors = library_errors});
}

bool finish_early_library(const Build *build, int *status) {
    const Source *file = build->sources.at;
    if (!for_library.child || file->pending.count) return abandon_all(), false;
    *status = finish_child(feed(&for_library, text_with_code(file, file->host_code)));
    fputs(load_file(library_errors).at ?: "", stderr);
    return true;
}
