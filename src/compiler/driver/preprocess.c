/* -E and -M. Compiler caches take the output of -E to stand for the object, but it shows the host's code alone. So to a
 * source with nams this appends a declaration whose name is a hash of all else that goes into the object, and a
 * linemarker for each further file, from which ccache's direct mode learns what the object depends on.
 *
 * A source without nams may be a nam's helper. If it may differ on the device, it gets the hash in a linemarker, which
 * is harmless also where the input is not really C.
 *
 * Nothing is compiled here, so every helper source counts, needed or not. An error in device code is left for the
 * compilation to report. */
#include "driver/driver.h"

#include <inttypes.h>
#include <string.h>
#include <unistd.h>

/* What goes into one object. */
typedef struct {
    Hash hash;
    bool has_generated_code;
    StringList host_files;
    StringList files;        /* that only device code reads */
    StringList dependencies; /* those of them that the user's kind of dependency file lists */
} Inputs;

/* The count keeps one input apart from the next. */
static void add_bytes(Inputs *in, const char *bytes, size_t count) {
    in->hash = hash_bytes(hash_bytes(in->hash, bytes, count), &count, sizeof count);
}

static void add_text(Inputs *in, const char *text) { add_bytes(in, text, strlen(text)); }

static void add_contents(Inputs *in, const char *path) {
    Mapping file = map_file(path);
    add_bytes(in, file.at, file.size);
    unmap_file(file);
}

/* Returns the files that were read. */
static StringList add_preprocessed(Inputs *in, const Build *build, const Source *file, StringList command,
                                   bool with_system_headers) {
    Streams files = {build->standard_input, empty_file(), empty_file()};
    const char *list = request_dependencies(&command, with_system_headers);
    ADD(command, "-E", file->path);
    add_text(in, run_child(command, files) ? "failed" : "passed");
    add_contents(in, files.output);
    return read_dependencies(list);
}

static void add_device_code(Inputs *in, const Build *build, const Source *file) {
    const Options *o = build->options;
    StringList files = add_preprocessed(in, build, file, silent_command(o, FOR_DEVICE), true);
    EACH(path, files) add_new_path(&in->files, *path, in->host_files);
    if (!o->lists_dependencies) return;
    if (!o->lists_system_headers)
        files = add_preprocessed(&(Inputs){0}, build, file, silent_command(o, FOR_DEVICE), false);
    EACH(path, files) add_new_path(&in->dependencies, *path, in->host_files);
}

static void add_compiler(Inputs *in, const Options *o, const char *library) {
    add_contents(in, library);
    add_text(in, take_string(clang_getClangVersion()));
    EACH(flag, o->own) add_text(in, *flag);
    add_new_path(&in->files, library, in->host_files);
    add_new_path(&in->dependencies, library, in->host_files);
}

static const char *generate_cache_key(const Inputs *in) {
    Buffer out = {0};
    EACH(path, in->files) buffer_printf(&out, "#line 1 %s\n", string_literal(*path, strlen(*path)));
    const char *hash = format("%016" PRIx64 "%016" PRIx64, (uint64_t)(in->hash >> 64), (uint64_t)in->hash);
    buffer_printf(&out, "#line 1 \"<namcc %s>\"\n", hash);
    if (in->has_generated_code) buffer_printf(&out, "extern char nam_device_code_%s_;\n", hash);
    return out.at;
}

/* False for a source of which the host's text says all. */
static bool find_inputs(const Build *build, const Source *file, Inputs *in) {
    Ast host = parse_source(file, FOR_HOST, false);
    const char *library = host.nams.count ? find_device_library(&host, file->path) : NULL;
    *in = (Inputs){HASH_START, library || file->is_named_helper,
                   .host_files = host.unit ? included_files(&host) : (StringList){0}};
    dispose_ast(&host);
    bool differs = !library && may_differ_on_device(file, in->host_files);
    if (differs) add_device_code(in, build, file);
    if (!in->has_generated_code) return differs;
    add_contents(in, installed(DEVICE_PROGRAM));
    /* The statics of a helper source are found by a hash of its text, comments and all. */
    EACH(source, build->sources)
        if (source->is_named_helper) add_bytes(in, source->text.at, source->text.count);
    if (!library) return true;
    /* Only the host's AST tells NAM from NAM_FAST, and tile memory from a pointer. */
    add_preprocessed(in, build, file, ast_command(build->options, FOR_HOST), false);
    EACH(source, build->sources) add_device_code(in, build, source);
    add_compiler(in, build->options, library);
    return true;
}

int preprocess(const Options *o) {
    /* Dependencies are often listed before a generated helper source exists. */
    Options present = *o;
    present.with = (StringList){0};
    EACH(path, o->with)
        if (access(*path, R_OK) == 0) PUSH(present.with, *path);
    const Build *build = load_sources(&present);
    StringList flags = {0};
    const char *standard_input = build->standard_input;
    EACH(file, build->sources) {
        Inputs in;
        if (!file->is_input || !find_inputs(build, file, &in)) continue;
        append_to_source(file, generate_cache_key(&in), &flags, &standard_input);
        add_dependencies(&flags, in.dependencies);
    }
    add_dependencies(&flags, o->with);
    return run_and_link(o, user_command(o, flags), (Streams){.input = standard_input}, false);
}
