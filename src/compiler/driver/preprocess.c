/* Compiler caches take the output of -E to stand for the object, but that is the host's side alone. So a source with
 * nams gets an appendix: a declaration whose name is a digest of all else that goes into its object, and a linemarker
 * for each further file, from which ccache's direct mode learns what to watch.
 *
 * Nothing is compiled here, so every helper source counts, needed or not. An error on the device's side is left for the
 * compilation to report. */
#include "driver/preprocess.h"

#include "driver/commands.h"
#include "driver/dependencies.h"
#include "driver/link.h"
#include "driver/source.h"
#include "driver/system.h"
#include "driver/target.h"
#include "frontend/view.h"

#include <inttypes.h>
#include <string.h>
#include <unistd.h>

/* FNV-1a of 128 bits. */
typedef unsigned __int128 Digest;
#define DIGEST_START ((Digest)0x6C62272E07BB0142 << 64 | 0x62B821756295C58D)
#define DIGEST_PRIME ((Digest)1 << 88 | 0x13B)

typedef struct {
    Digest digest;
    StringList host_files;
    StringList files;        /* that only device code reads */
    StringList dependencies; /* those of them that the user's kind of dependency file lists */
} Inputs;

static void add_bytes(Inputs *in, const char *bytes, size_t count) {
    for (size_t i = 0; i < count; i++) in->digest = (in->digest ^ (unsigned char)bytes[i]) * DIGEST_PRIME;
    in->digest = (in->digest ^ count) * DIGEST_PRIME;
}

static void add_text(Inputs *in, const char *text) { add_bytes(in, text, strlen(text)); }

static void add_contents(Inputs *in, const char *path) {
    Mapping file = map_file(path);
    add_bytes(in, file.at, file.size);
    unmap_file(file);
}

static void add_file(const Inputs *in, StringList *to, const char *path) {
    if (!lists_path(in->host_files, path) && !lists_path(*to, path)) PUSH(*to, path);
}

/* Returns the files that were read. */
static StringList add_preprocessed(Inputs *in, const Workspace *w, const Source *file, StringList command,
                                   bool with_system_headers) {
    Streams files = {w->standard_input, temporary_file((Buffer){0}), temporary_file((Buffer){0})};
    const char *list = request_dependencies(&command, with_system_headers);
    ADD(command, "-E", file->path);
    start_child(command, files);
    add_text(in, finish_child() ? "failed" : "passed");
    add_contents(in, files.output);
    return read_dependencies(list);
}

static void add_device_side(Inputs *in, const Workspace *w, const Source *file) {
    const Options *o = w->options;
    StringList files = add_preprocessed(in, w, file, silent_command(o, SIDE_DEVICE), true);
    EACH(path, files) add_file(in, &in->files, *path);
    if (!o->lists_dependencies) return;
    if (!o->lists_system_headers)
        files = add_preprocessed(&(Inputs){0}, w, file, silent_command(o, SIDE_DEVICE), false);
    EACH(path, files) add_file(in, &in->dependencies, *path);
}

static void add_compiler(Inputs *in, const Options *o, const char *library) {
    add_contents(in, library);
    add_text(in, take_string(clang_getClangVersion()));
    EACH(flag, o->own) add_text(in, *flag);
    add_file(in, &in->files, library);
    add_file(in, &in->dependencies, library);
}

/* Each byte of a name is escaped, so that it stays text. */
static const char *appendix(const Inputs *in) {
    Buffer out = {0};
    buffer_printf(&out, "\n\n#if __INCLUDE_LEVEL__ == 0\n");
    EACH(path, in->files) {
        buffer_printf(&out, "#line 1 \"");
        for (const char *c = *path; *c; c++) buffer_printf(&out, "\\%03o", (unsigned char)*c);
        buffer_printf(&out, "\"\n");
    }
    buffer_printf(&out, "#line 1 \"<namcc>\"\nextern char nam_device_code_%016" PRIx64 "%016" PRIx64 "_;\n#endif\n",
                  (uint64_t)(in->digest >> 64), (uint64_t)in->digest);
    return out.at;
}

/* False for a source whose object is all clang's. */
static bool find_inputs(const Workspace *w, const Source *file, Inputs *in) {
    View host = open_side(w, file, SIDE_HOST);
    const char *library = host.nams.count ? find_device_library(&host, file->path) : NULL;
    *in = (Inputs){DIGEST_START, .host_files = library ? included_files(&host) : (StringList){0}};
    close_view(&host);
    if (!library && !file->is_named_helper) return false;
    add_contents(in, own_path());
    /* The statics of a helper source are found by a hash of its text, comments and all. */
    EACH(source, w->sources)
        if (source->is_named_helper) add_bytes(in, source->text.at, source->text.count);
    if (!library) return true;
    /* Only this view tells NAM from NAM_FAST, and tile memory from a pointer. */
    add_preprocessed(in, w, file, view_command(w->options, SIDE_HOST), false);
    EACH(source, w->sources) add_device_side(in, w, source);
    add_compiler(in, w->options, library);
    return true;
}

/* Dependencies are often listed before a generated helper source exists. */
static Options without_missing_helpers(Options o) {
    StringList named = o.with;
    o.with = (StringList){0};
    EACH(path, named)
        if (access(*path, R_OK) == 0) PUSH(o.with, *path);
    return o;
}

int preprocess(const Options *o) {
    Options present = without_missing_helpers(*o);
    Workspace w = load_sources(&present);
    StringList flags = {0};
    const char *standard_input = w.standard_input;
    EACH(file, w.sources) {
        Inputs in;
        if (!file->is_input || !find_inputs(&w, file, &in)) continue;
        append_to_source(file, appendix(&in), &flags, &standard_input);
        add_dependencies(&flags, in.dependencies);
    }
    add_dependencies(&flags, o->with);
    return run_and_link(o, output_command(o, flags), standard_input, false);
}
