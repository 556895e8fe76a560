/* A build is the user's own command, run by clang once. Before that, each source with nams gets its device code, and
 * clang is told to read the source with that code appended. So outputs, their names, diagnostics and linking are all
 * clang's, and nothing is written until every nam has compiled. */
#include "driver/build.h"

#include "driver/commands.h"
#include "driver/link.h"
#include "driver/preprocess.h"
#include "driver/source.h"
#include "driver/system.h"

#include <string.h>

static int run(StringList command, const char *standard_input) {
    start_child(command, (Streams){.input = standard_input});
    return finish_child();
}

/* What NAM leaves in preprocessed text is enough to see that there was a nam, but not to compile it. */
static void refuse_preprocessed_nams(StringList paths) {
    EACH(path, paths) {
        Buffer text = {0};
        if (read_file(*path, &text) && strstr(text.at, "section(\"nam_text\")"))
            fail("%s has nams, and was preprocessed for the host alone; compile the source itself", *path);
    }
}

/* With this flag each source takes only what it names, and keeps that to itself. */
static void link_bitcode(StringList *flags, Buffer bitcode) {
    if (bitcode.count) ADD(*flags, "-Xclang", "-mlink-builtin-bitcode", "-Xclang", temporary_file(bitcode));
}

static int build_objects(const Options *o) {
    refuse_preprocessed_nams(o->preprocessed);
    Workspace w = load_sources(o);
    StringList flags = {0};
    const char *standard_input = w.standard_input;
    bool has_nams = false;
    SignatureList *nams = NEW_ARRAY(SignatureList, w.sources.count);
    DeviceCode *code = NEW_ARRAY(DeviceCode, w.sources.count);
    for (size_t i = 0; i < w.sources.count; i++)
        if (w.sources.at[i].is_input && !compile_nams(&w, &w.sources.at[i], &nams[i], &code[i])) return 1;
    for (size_t i = 0; i < w.sources.count && w.sources.at[i].is_input; i++) {
        const char *appendix = host_appendix(&w, &w.sources.at[i], nams[i], &code[i]);
        if (!appendix) return 1;
        if (*appendix) append_to_source(&w.sources.at[i], appendix, &flags, &standard_input);
        for (size_t n = 0; n < nams[i].count; n++) link_bitcode(&flags, code[i].executors[n].bitcode);
        has_nams |= nams[i].count > 0;
    }
    add_dependencies(&flags, w.dependencies);
    return run_and_link(o, output_command(o, flags), standard_input, has_nams);
}

static const char *module_path(const Options *o) {
    if (o->output) return o->output;
    const char *path = o->sources.at[0], *slash = strrchr(path, '/');
    const char *name = slash ? slash + 1 : path, *dot = strrchr(name, '.');
    if (equal(path, "-")) return path;
    int stem = (int)(dot ? (size_t)(dot - name) : strlen(name));
    return format("%.*s.%s", stem, name, o->format == EMIT_SPIRV ? "spv" : "spvasm");
}

static int build_module(const Options *o) {
    if (o->sources.count != 1) fail("--emit takes one C source; name the sources of its helpers with --with");
    Workspace w = load_sources(o);
    SignatureList nams = {0};
    DeviceCode code = {0};
    if (w.sources.count && w.sources.at[0].is_input && !compile_nams(&w, w.sources.at, &nams, &code)) return 1;
    StringList flags = {0};
    add_dependencies(&flags, w.dependencies);
    int status = run(check_command(o, flags), w.standard_input);
    if (status) return status;
    if (!nams.count) fail("%s defines no nam", o->sources.at[0]);
    save_file(module_path(o), code.module);
    return 0;
}

int build(const Options *o) {
    if (o->compiles) return o->format == EMIT_DESCRIPTORS ? build_objects(o) : build_module(o);
    if (o->preprocesses) return preprocess(o);
    StringList flags = {0};
    add_dependencies(&flags, o->with);
    return run_and_link(o, output_command(o, flags), NULL, false);
}
