/* namcc: a C compiler that also compiles the functions marked NAM for the device.
 *
 * Loading LLVM takes as long as compiling a small file. So this program has none of it, and runs only the commands in
 * which no nam is to be compiled. It hands the others to namcc-device; see device_main.c. */
#include "driver/driver.h"

#include <errno.h>
#include <nam/base.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

/* clang's own lines come first: build tools tell which flags a compiler takes from the first version that they see. */
static int print_version(void) {
    StringList command = {0};
    ADD(command, NAM_CLANG, "--version");
    int status = run_child(command, (Streams){0});
    puts("namcc " NAM_VERSION);
    return status;
}

static _Noreturn void hand_over(char **argv) {
    const char *program = installed(DEVICE_PROGRAM);
    clean_up();
    execv(program, argv);
    fail("cannot run %s: %s", program, strerror(errno));
}

static bool needs_device_program(const Options *o) {
    if (!o->compiles) return o->preprocesses;
    if (o->format != EMIT_DESCRIPTORS || o->with.count || o->disabled_passes.count || o->preprocessed.count)
        return true;
    if (o->input_list || (o->offloads && o->sources.count)) return true;
    /* Standard input cannot be read twice, and a precompiled header has its own NAM. */
    if (any_matches(o->sources, "-") || (o->sources.count && o->has_precompiled_header)) return true;
    if (!o->runs_linker || o->is_relocatable) return o->runs_linker && o->sources.count;
    LinkInputs inputs = survey_link_inputs(o, NULL);
    return inputs.has_pending_nams || (inputs.has_nams && (may_outdate_nams(inputs) || o->sources.count));
}

/* The mark may be behind a macro, but a nam's first parameter rarely is. */
static bool mentions_nams(const Build *build) {
    static const char parameter[] = "(const nam_space *";
    EACH(file, build->sources) {
        if (has_word(file->text, "NAM") || has_word(file->text, "NAM_FAST")) return true;
        if (file->text.count && memmem(file->text.at, file->text.count, parameter, strlen(parameter))) return true;
    }
    return false;
}

/* clang would see that its diagnostics go to a file. */
static void keep_colours(const Options *o, StringList *flags) {
    bool has_colours = isatty(STDERR_FILENO) && !equal(getenv("TERM") ?: "dumb", "dumb") && !getenv("NO_COLOR");
    if (has_colours && !any_matches(o->clang, "-f*color*")) ADD(*flags, "-fcolor-diagnostics");
}

/* A nam may still come from a header or a macro. With this flag, nam/mark.h makes that an error of its own, and then
 * this returns false and shows nothing. */
static bool build_without_nams(Build *build, int *status) {
    ADD(build->flags, "-D__NAMCC_EXPECTS_NO_NAM__");
    keep_colours(build->options, &build->flags);
    build->errors = empty_file();
    *status = run_user_command(build);
    Buffer errors = load_file(build->errors);
    if (*status && strstr(errors.at, "namcc expects no nam")) return false;
    fwrite(errors.at, 1, errors.count, stderr);
    return true;
}

int main(int argc, char **argv) {
    install_cleanup();
    Options o = parse_options(expand_arguments(argc, argv));
    if (o.wants_version) return print_version();
    if (o.wants_help) return print_usage(), 0;
    if (o.explain) return explain(o.explain), 0;
    if (access(NAM_CLANG, X_OK))
        fail("%s is missing; on Debian and Ubuntu, install the packages clang-%d, libclang1-%d and libllvm%d",
             NAM_CLANG, NAM_LLVM_MAJOR, NAM_LLVM_MAJOR, NAM_LLVM_MAJOR);
    if (needs_device_program(&o)) hand_over(argv);
    if (!o.compiles || !o.sources.count)
        return run_and_link(&o, user_command(&o, (StringList){0}), (Streams){0}, false);
    Build *build = load_sources(&o);
    int status;
    if (mentions_nams(build) || !build_without_nams(build, &status)) hand_over(argv);
    return status;
}
