/* A module's build waits for nothing but its own latency, much of which goes into starting clang's driver and then its
 * compiler. So the last command is started first, and waits for its source on a pipe while the nams are compiled. */
#include "driver/driver.h"

#include <fcntl.h>
#include <signal.h>
#include <stdio.h>
#include <unistd.h>

static struct {
    pid_t child; /* 0 unless one is waiting */
    int pipe;
    const char *errors;
} early;

static int feed_and_finish(Buffer text) {
    void (*before)(int) = signal(SIGPIPE, SIG_IGN); /* clang may have refused its flags */
    FILE *stream = fdopen(early.pipe, "w");
    if (!stream) fail("cannot write to clang");
    fwrite(text.at, 1, text.count, stream);
    fclose(stream);
    signal(SIGPIPE, before);
    pid_t child = early.child;
    early.child = 0;
    return finish_child(child);
}

/* An error lets clang remove its own files, and keeps it from linking. */
static void abandon_early_start(void) {
    static char refusal[] = "#error\n";
    if (early.child) feed_and_finish((Buffer){refusal, sizeof refusal - 1, 0});
}

/* With these, the command may depend on what compiling the nams finds. */
static bool can_start_early(const Options *o) {
    return o->input_list && o->links && o->is_library && o->sources.count == 1 && !o->with.count && !o->offloads &&
           !o->debug_info && !o->lists_dependencies && !o->has_precompiled_header && targets_own_machine(o) &&
           !any_matches(o->clang, "-save-temps* --save-temps*") && !has_pending_nams(o);
}

void start_early(const Build *build) {
    int ends[2];
    if (build->sources.count != 1 || !can_start_early(build->options) || pipe2(ends, O_CLOEXEC)) return;
    StringList flags = {0};
    if (!equal(build->sources.at->path, "-")) remap_source(build->sources.at, "/dev/stdin", &flags);
    early.pipe = ends[1];
    early.errors = empty_file();
    Streams streams = {format("/dev/fd/%d", ends[0]), NULL, early.errors};
    early.child = start_child(with_shared_runtime(user_command(build->options, flags), true), streams);
    close(ends[0]);
    atexit(abandon_early_start);
}

bool finish_early_start(const Build *build, int *status) {
    const Source *file = build->sources.at;
    if (!early.child || !file->nams.count || file->pending.count) return abandon_early_start(), false;
    *status = feed_and_finish(load_file(file->with_host_code));
    fputs(load_file(early.errors).at ?: "", stderr);
    return true;
}
