/* namcc-device, to which namcc hands each command that may have nams to compile.
 *
 * A build is the user's own command, run by clang. Before that, namcc compiles the nams of each source, and tells clang
 * to read the source with generated C appended, which embeds their code. So outputs, their names, diagnostics and
 * linking are all clang's, and nothing is written until every nam has compiled. A nam that needs other objects is left
 * pending until namcc links; see finish/finish.c. */
#include "driver/finish/finish.h"

#include "pass_manager.h"
#include "support/bug.h"

#include <string.h>

static void check_disabled_passes(StringList names) {
    EACH(name, names) {
        const PassInfo *pass = pass_named(*name);
        if (!pass || !pass->is_optional)
            fail("--disable-passes takes the names of optional passes, and '%s' is none", *name);
    }
}

/* What NAM leaves in preprocessed text is enough to see that there was a nam, but not to compile it. */
static void reject_preprocessed_nams(StringList paths) {
    EACH(path, paths) {
        Buffer text = {0};
        if (read_file(*path, &text) && strstr(text.at, "section(\"nam_text\")"))
            fail("%s has nams, and was preprocessed for the host alone; compile the source itself", *path);
    }
}

/* Whether any nam is pending, or may have to call another function than it was compiled with. */
static bool needs_finishing(Build *build) {
    LinkInputs inputs = survey_link_inputs(build->options, has_own_functions);
    EACH(file, build->sources)
        if (file->pending.count || ((file->nams.count || file->offload.regions.count) && may_outdate_nams(inputs)))
            return true;
    if (inputs.has_pending_nams || !inputs.has_nams) return inputs.has_pending_nams;
    disable_builtins_of_sources(build, NULL, NULL);
    return may_outdate_nams(inputs) || build->builtin_flags.count;
}

static int build_objects(Options *o) {
    reject_preprocessed_nams(o->preprocessed);
    Build *build = load_sources(o);
    start_bitcode_early(build);
    EACH(file, build->sources)
        if (file->is_input && !compile_nams(file)) return 1;
    EACH(file, build->sources)
        if (file->is_input && !add_host_code(file)) return 1;
    int status;
    if (finish_early_library(build, &status)) return status;
    if (!o->runs_linker || !(o->is_relocatable || needs_finishing(build))) return run_user_command(build);

    Options link;
    status = compile_for_link(build, &link);
    if (status) return status;
    return o->is_relocatable ? run_child(user_command(&link, (StringList){0}), (Streams){0}) : finish_and_link(&link);
}

/* --emit */
static int build_module(Options *o) {
    if (o->sources.count != 1) fail("--emit takes one C source; name the sources of its helpers with --with");
    Build *build = load_sources(o);
    Source *file = build->sources.count && build->sources.at[0].is_input ? build->sources.at : NULL;
    if (file && !compile_nams(file)) return 1;
    StringList flags = {0};
    if (file) add_dependencies(&flags, file->dependencies);
    int status = run_child(syntax_check_command(o, flags), (Streams){.input = build->standard_input});
    if (status) return status;
    if (!file || !file->nams.count) fail("%s defines no nam", o->sources.at[0]);
    const char *named = default_output(file->path, o->format == EMIT_SPIRV ? "spv" : "spvasm");
    save_file(o->output ?: equal(file->path, "-") ? "-" : named, file->code.module);
    return 0;
}

int main(int argc, char **argv) {
    install_cleanup();
    set_crash_cleanup(clean_up);
    static Options o; /* an exit handler reads it */
    o = parse_options(expand_arguments(argc, argv));
    check_disabled_passes(o.disabled_passes);
    if (o.input_list) list_inputs_at_exit(&o, argv);
    if (!o.compiles) return preprocess(&o);
    return o.format == EMIT_DESCRIPTORS ? build_objects(&o) : build_module(&o);
}
