/* namcc: a C compiler that also compiles the functions marked NAM for the device.
 *
 * A build is the user's own command, run by clang once. Before that, namcc compiles the nams of each source, and tells
 * clang to read the source with generated C appended, which embeds their code. So outputs, their names, diagnostics and
 * linking are all clang's, and nothing is written until every nam has compiled. */
#include "driver/driver.h"

#include <nam/base.h>
#include <stdio.h>
#include <string.h>

/* What NAM leaves in preprocessed text is enough to see that there was a nam, but not to compile it. */
static void reject_preprocessed_nams(StringList paths) {
    EACH(path, paths) {
        Buffer text = {0};
        if (read_file(*path, &text) && strstr(text.at, "section(\"nam_text\")"))
            fail("%s has nams, and was preprocessed for the host alone; compile the source itself", *path);
    }
}

/* With this flag, each source links in only the functions that it refers to, and makes them internal. */
static void link_bitcode(StringList *flags, Buffer bitcode) {
    if (bitcode.count) ADD(*flags, "-Xclang", "-mlink-builtin-bitcode", "-Xclang", temporary_file(bitcode));
}

static int build_objects(Options *o) {
    reject_preprocessed_nams(o->preprocessed);
    Build build = load_sources(o);
    EACH(file, build.sources)
        if (file->is_input && !compile_nams(&build, file)) return 1;

    StringList flags = {0};
    const char *standard_input = build.standard_input;
    bool has_nams = false;
    EACH(file, build.sources) {
        const char *code = file->is_input ? generate_host_code(&build, file) : "";
        if (!code) return 1;
        if (*code) append_to_source(file, code, &flags, &standard_input);
        for (size_t i = 0; i < file->nams.count; i++) link_bitcode(&flags, file->code.executors[i].bitcode);
        has_nams |= file->nams.count > 0;
    }
    add_dependencies(&flags, build.dependencies);
    return run_and_link(o, user_command(o, flags), standard_input, has_nams);
}

static const char *module_path(const Options *o) {
    if (o->output) return o->output;
    const char *path = o->sources.at[0], *slash = strrchr(path, '/');
    const char *name = slash ? slash + 1 : path, *dot = strrchr(name, '.');
    if (equal(path, "-")) return path;
    int stem = (int)(dot ? (size_t)(dot - name) : strlen(name));
    return format("%.*s.%s", stem, name, o->format == EMIT_SPIRV ? "spv" : "spvasm");
}

/* --emit */
static int build_module(Options *o) {
    if (o->sources.count != 1) fail("--emit takes one C source; name the sources of its helpers with --with");
    Build build = load_sources(o);
    Source *file = build.sources.count && build.sources.at[0].is_input ? build.sources.at : NULL;
    if (file && !compile_nams(&build, file)) return 1;
    StringList flags = {0};
    add_dependencies(&flags, build.dependencies);
    int status = run_child(syntax_check_command(o, flags), (Streams){.input = build.standard_input});
    if (status) return status;
    if (!file || !file->nams.count) fail("%s defines no nam", o->sources.at[0]);
    save_file(module_path(o), file->code.module);
    return 0;
}

/* clang's own lines come first: build tools tell which flags a compiler takes from the first version that they see. */
static int print_version(void) {
    StringList command = {0};
    ADD(command, NAM_CLANG, "--version");
    int status = run_child(command, (Streams){0});
    puts("namcc " NAM_VERSION);
    return status;
}

int main(int argc, char **argv) {
    install_cleanup();
    Options o = parse_options(expand_arguments(argc, argv));
    if (o.wants_version) return print_version();
    if (o.wants_help) return print_usage(), 0;
    if (o.explain) return explain(o.explain), 0;
    if (o.compiles) return o.format == EMIT_DESCRIPTORS ? build_objects(&o) : build_module(&o);
    if (o.preprocesses) return preprocess(&o);
    StringList flags = {0};
    add_dependencies(&flags, o.with);
    return run_and_link(&o, user_command(&o, flags), NULL, false);
}
