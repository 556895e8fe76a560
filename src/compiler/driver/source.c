/* From a source to its device code: read the signatures in the host's view; have clang make bitcode, and meanwhile
 * compare the device's view; then call the device compiler, which may ask for more bitcode.
 *
 * These steps show none of clang's diagnostics. When one fails, the user's own command is run for its errors, so that
 * they appear once and as in any compilation. */
#include "driver/source.h"

#include "driver/builtins.h"
#include "driver/dependencies.h"
#include "driver/system.h"
#include "driver/target.h"
#include "frontend/frontend.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

/* The files that one run of clang writes. */
typedef struct {
    const char *bitcode, *errors, *headers;
} BitcodeRun;

typedef LIST(Source *) SourceList;

/* What the device compiler's callbacks work on. */
typedef struct {
    Workspace *w;
    Source *file;
    SourceList numbered;   /* as in GlobalVariable */
    View *with_bodies;     /* of each of those, once a global's type is needed */
    StringList host_files; /* all that the host's view read */
    const char *library;
} Compilation;

static bool is_standard_input(const Source *file) { return equal(file->path, "-"); }

static Buffer read_standard_input(void) {
    Buffer text = {0};
    char chunk[1 << 14];
    size_t count;
    do {
        count = fread(chunk, 1, sizeof chunk, stdin);
        buffer_append(&text, chunk, count);
    } while (count == sizeof chunk);
    if (ferror(stdin)) fail("cannot read standard input");
    return text;
}

static Source *find_loaded(const Workspace *w, const char *path) {
    EACH(file, w->sources)
        if (equal(file->path, path) || same_file(file->path, path)) return file;
    return NULL;
}

/* The file itself, and then the others. */
static SourceList number_sources(const Workspace *w, Source *file) {
    SourceList numbered = {0};
    PUSH(numbered, file);
    EACH(other, w->sources)
        if (other != file) PUSH(numbered, other);
    return numbered;
}

Workspace load_sources(const Options *o) {
    Workspace w = {.options = o};
    EACH(path, o->sources) {
        Source file = {.path = *path, .is_input = true};
        struct stat status;
        if (find_loaded(&w, *path)) continue;
        if (is_standard_input(&file)) {
            file.text = read_standard_input();
            w.standard_input = temporary_file(file.text);
        } else if (stat(*path, &status) || !S_ISREG(status.st_mode) || !read_file(*path, &file.text)) {
            continue;
        }
        PUSH(w.sources, file);
    }
    EACH(path, o->with) {
        if (!find_loaded(&w, *path)) PUSH(w.sources, {.path = *path, .text = load_file(*path)});
        find_loaded(&w, *path)->is_named_helper = true;
    }
    return w;
}

void append_to_source(const Source *file, const char *appendix, StringList *flags, const char **standard_input) {
    Buffer text = {0};
    buffer_append(&text, file->text.at, file->text.count);
    buffer_append(&text, appendix, strlen(appendix));
    const char *copy = temporary_file(text);
    if (is_standard_input(file)) {
        *standard_input = copy;
        return;
    }
    /* The flag cannot quote a semicolon, but it takes any path that leads to the file. */
    const char *original = strchr(file->path, ';') ? temporary_link(file->path) : file->path;
    ADD(*flags, "-Xclang", "-remap-file", "-Xclang", format("%s;%s", original, copy));
}

/* Reports why a silent step failed; `errors` are its own. Always false. */
static bool report_failure(const Workspace *w, const Source *file, Side s, const char *errors) {
    start_child(check_command(w->options, (StringList){0}), (Streams){.input = w->standard_input});
    if (finish_child()) return false;
    fputs(errors, stderr);
    if (s == SIDE_DEVICE)
        report_note((Location){0},
                    "while compiling %s as device code, with __NAM_DEVICE__ and without SIMD macros such as __SSE2__",
                    file->path);
    else
        report_note((Location){0}, "while looking for the nams in %s", file->path);
    return false;
}

static BitcodeRun start_bitcode(const Workspace *w, const Source *file, Side s, const char *appendix) {
    StringList command = bitcode_command(w->options, s);
    BitcodeRun run = {temporary_file((Buffer){0}), temporary_file((Buffer){0}),
                      request_dependencies(&command, w->options->lists_system_headers)};
    Streams files = {w->standard_input, run.bitcode, run.errors};
    if (appendix) append_to_source(file, appendix, &command, &files.input);
    ADD(command, file->path);
    start_child(command, files);
    return run;
}

static bool finish_bitcode(const Workspace *w, const Source *file, Side s, BitcodeRun run) {
    return finish_child() == 0 || report_failure(w, file, s, load_file(run.errors).at);
}

static void depend_on(Compilation *c, const char *path) {
    if (!lists_path(c->host_files, path) && !lists_path(c->w->dependencies, path)) PUSH(c->w->dependencies, path);
}

static void depend_on_headers(Compilation *c, const char *list) {
    StringList headers = read_dependencies(list);
    EACH(header, headers) depend_on(c, *header);
}

static const char *helper_bitcode(void *context, size_t index) {
    Compilation *c = context;
    Source *helper = c->numbered.at[index + 1];
    if (!helper->helper_bitcode) {
        BitcodeRun run = start_bitcode(c->w, helper, SIDE_DEVICE, NULL);
        if (!finish_bitcode(c->w, helper, SIDE_DEVICE, run)) return NULL;
        helper->helper_bitcode = run.bitcode;
        helper->helper_headers = run.headers;
    }
    depend_on_headers(c, helper->helper_headers);
    return helper->helper_bitcode;
}

static const char *host_bitcode(const Workspace *w, Source *file) {
    if (file->host_bitcode) return file->host_bitcode;
    BitcodeRun run = start_bitcode(w, file, SIDE_HOST, NULL);
    return file->host_bitcode = finish_bitcode(w, file, SIDE_HOST, run) ? run.bitcode : NULL;
}

static const char *host_view(void *context, size_t file) {
    const Compilation *c = context;
    return host_bitcode(c->w, c->numbered.at[file]);
}

static View open_source(const Workspace *w, const Source *file, Side s, bool reads_bodies) {
    const char *path = is_standard_input(file) ? "<stdin>" : file->path;
    return open_view(view_command(w->options, s), path, file->text, reads_bodies);
}

static void find_slots(void *context, GlobalVariable *variable) {
    const Compilation *c = context;
    View *view = &c->with_bodies[variable->file];
    if (!view->unit) *view = open_source(c->w, c->numbered.at[variable->file], SIDE_DEVICE, true);
    find_slots_of_global(view, variable);
}

/* The source with its headers written in, and its macros kept. */
static const char *save_reproducer(void *context) {
    const Compilation *c = context;
    char *path = format("%s/namcc-bug-XXXXXX.c", temporary_folder());
    int descriptor = mkstemps(path, 2);
    if (descriptor < 0) return NULL;
    close(descriptor);
    StringList command = view_command(c->w->options, SIDE_DEVICE);
    ADD(command, "-E", "-frewrite-includes", c->file->path);
    start_child(command, (Streams){c->w->standard_input, path, NULL});
    return finish_child() == 0 ? path : NULL;
}

View open_side(const Workspace *w, const Source *file, Side s) { return open_source(w, file, s, false); }

/* Returns the path of the bitcode, or NULL if it reported an error. */
static const char *device_bitcode(Compilation *c, const View *host, SignatureList nams) {
    BitcodeRun run = start_bitcode(c->w, c->file, SIDE_DEVICE, device_glue(nams));
    View device = open_side(c->w, c->file, SIDE_DEVICE);
    const char *view_errors = device.errors;
    bool differs = !view_errors && !check_layouts(host, &device);
    close_view(&device);
    if (differs) {
        finish_child();
        return NULL;
    }
    if (!finish_bitcode(c->w, c->file, SIDE_DEVICE, run)) return NULL;
    if (view_errors) {
        report_failure(c->w, c->file, SIDE_DEVICE, view_errors);
        return NULL;
    }
    depend_on_headers(c, run.headers);
    return run.bitcode;
}

/* A descriptor names its nam's file, so -ffile-prefix-map applies. The last one that fits wins, as in clang. */
static const char *map_prefix(StringList maps, const char *path) {
    for (size_t i = maps.count; i-- > 0;) {
        size_t length = strcspn(maps.at[i], "=");
        if (strncmp(path, maps.at[i], length) == 0) return format("%s%s", maps.at[i] + length + 1, path + length);
    }
    return path;
}

static void export_static(Source *file, const char *name) {
    if (!holds_for_any(equal, name, file->exported.at, file->exported.count)) PUSH(file->exported, name);
}

static void export_sent_statics(const Compilation *c, const Signature *nam) {
    EACH(use, nam->globals) {
        const GlobalVariable *variable = use->variable;
        if (variable->is_sent && variable->is_static && variable->file)
            export_static(c->numbered.at[variable->file], variable->name);
    }
}

static bool compile_bitcode(Compilation *c, const char *bitcode, SignatureList nams, DeviceCode *code) {
    const Options *o = c->w->options;
    c->numbered = number_sources(c->w, c->file);
    c->with_bodies = NEW_ARRAY(View, c->numbered.count);
    EACH(nam, nams) nam->at.file = map_prefix(o->prefix_maps, nam->at.file);
    DeviceJob job = {.library = c->library,
                     .extra = {c, c->numbered.count - 1, helper_bitcode, host_view, find_slots, save_reproducer},
                     .disabled_passes = o->disabled_passes,
                     .checked = o->checked,
                     .debugs = o->debug_info && !o->checked,
                     .private_globals = o->private_globals};
    bool is_accepted = compile_device_code(&job, bitcode, nams, o->format, code);
    for (size_t i = 0; i < c->numbered.count; i++)
        if (c->with_bodies[i].unit) close_view(&c->with_bodies[i]);
    for (size_t i = 0; is_accepted && i < nams.count; i++) export_sent_statics(c, &code->signatures[i]);
    return is_accepted;
}

bool compile_nams(Workspace *w, Source *file, SignatureList *nams, DeviceCode *code) {
    Compilation c = {.w = w, .file = file};
    View host = open_side(w, file, SIDE_HOST);
    if (host.nams.count) c.library = find_device_library(&host, file->path);
    bool has_no_nam = host.unit && !host.nams.count;
    const char *bitcode = NULL;
    if (has_no_nam) {
        /* Its errors, if it has any, are for clang to report. */
    } else if (host.errors) {
        report_failure(w, file, SIDE_HOST, host.errors);
    } else if (read_signatures(&host, nams)) {
        c.host_files = included_files(&host);
        depend_on(&c, c.library);
        prefer_own_functions(w);
        bitcode = device_bitcode(&c, &host, *nams);
    }
    close_view(&host);
    return has_no_nam || (bitcode && compile_bitcode(&c, bitcode, *nams, code));
}

const char *host_appendix(const Workspace *w, Source *file, SignatureList nams, const DeviceCode *code) {
    if (file->is_named_helper) {
        if (!host_bitcode(w, file)) return NULL;
        StringList statics = written_statics(file->host_bitcode);
        EACH(name, statics) export_static(file, *name);
    }
    SourceList numbered = number_sources(w, file);
    uint64_t *hashes = NEW_ARRAY(uint64_t, numbered.count);
    for (size_t i = 0; i < (nams.count ? numbered.count : 1); i++)
        hashes[i] = hash_bytes(HASH_START, numbered.at[i]->text.at, numbered.at[i]->text.count);
    return format("%s%s", nams.count ? host_glue(nams, code, hashes) : "", export_glue(file->exported, hashes[0]));
}
