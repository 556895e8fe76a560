/* From a source to its device code. This reads the signatures from the host's AST; has clang make bitcode, and
 * meanwhile compares the device's AST; and then calls the device compiler, which may ask for the bitcode of other
 * sources.
 *
 * These steps show none of clang's diagnostics. When one fails, the user's own command is run for its errors, so that
 * they appear once and as in any compilation. */
#include "driver/driver.h"

#include <stdio.h>
#include <string.h>
#include <unistd.h>

typedef LIST(Source *) SourceList;

/* What the device compiler's callbacks work on. */
typedef struct {
    Build *build;
    Source *file;
    SourceList numbered;   /* by GlobalVariable.file */
    Ast *with_bodies;      /* of each of those, once a global's type is needed */
    StringList host_files; /* all that the host's compilation reads */
    const char *library;
} Compilation;

/* The file itself, and then the others. */
static SourceList number_sources(const Build *build, Source *file) {
    SourceList numbered = {0};
    PUSH(numbered, file);
    EACH(other, build->sources)
        if (other != file) PUSH(numbered, other);
    return numbered;
}

/* Reports why a silent step failed; `errors` are its own. Always false. */
static bool report_failure(const Build *build, const Source *file, Mode mode, const char *errors) {
    StringList command = syntax_check_command(build->options, (StringList){0});
    if (run_child(command, (Streams){.input = build->standard_input})) return false;
    fputs(errors, stderr);
    if (mode == FOR_DEVICE)
        report_note((Location){0},
                    "while compiling %s as device code, with __NAM_DEVICE__ and without SIMD macros such as __SSE2__",
                    file->path);
    else
        report_note((Location){0}, "while looking for the nams in %s", file->path);
    return false;
}

/* `code` is appended to the source, unless it is NULL. */
static BitcodeFiles start_bitcode(const Build *build, const Source *file, Mode mode, const char *code) {
    StringList command = bitcode_command(build->options, mode);
    BitcodeFiles files = {empty_file(), empty_file(),
                          request_dependencies(&command, build->options->lists_system_headers)};
    Streams streams = {build->standard_input, files.bitcode, files.errors};
    if (code) append_to_source(file, code, &command, &streams.input);
    ADD(command, file->path);
    start_child(command, streams);
    return files;
}

static bool finish_bitcode(const Build *build, const Source *file, Mode mode, BitcodeFiles files) {
    return finish_child() == 0 || report_failure(build, file, mode, load_file(files.errors).at);
}

/* The path of the bitcode of a source as it stands, or NULL if it reported an error. */
static const char *cached_bitcode(const Build *build, Source *file, Mode mode) {
    if (file->bitcode[mode].bitcode) return file->bitcode[mode].bitcode;
    BitcodeFiles files = start_bitcode(build, file, mode, NULL);
    if (finish_bitcode(build, file, mode, files)) file->bitcode[mode] = files;
    return file->bitcode[mode].bitcode;
}

static void depend_on_headers(const Compilation *c, BitcodeFiles files) {
    StringList headers = read_dependencies(files.dependencies);
    EACH(header, headers) add_new_path(&c->build->dependencies, *header, c->host_files);
}

/* The next four are the callbacks of ExtraSources. */
static const char *helper_bitcode(void *context, size_t index) {
    const Compilation *c = context;
    Source *helper = c->numbered.at[index + 1];
    const char *bitcode = cached_bitcode(c->build, helper, FOR_DEVICE);
    if (bitcode) depend_on_headers(c, helper->bitcode[FOR_DEVICE]);
    return bitcode;
}

static const char *host_bitcode(void *context, size_t file) {
    const Compilation *c = context;
    return cached_bitcode(c->build, c->numbered.at[file], FOR_HOST);
}

static void find_slots(void *context, GlobalVariable *variable) {
    const Compilation *c = context;
    Ast *ast = &c->with_bodies[variable->file];
    if (!ast->unit) *ast = parse_source(c->build, c->numbered.at[variable->file], FOR_DEVICE, true);
    find_slots_of_global(ast, variable);
}

/* The source with its headers written in, and its macros kept. */
static const char *save_reproducer(void *context) {
    const Compilation *c = context;
    char *path = format("%s/namcc-bug-XXXXXX.c", temporary_folder());
    int descriptor = mkstemps(path, 2);
    if (descriptor < 0) return NULL;
    close(descriptor);
    StringList command = ast_command(c->build->options, FOR_DEVICE);
    ADD(command, "-E", "-frewrite-includes", c->file->path);
    return run_child(command, (Streams){c->build->standard_input, path, NULL}) ? NULL : path;
}

/* Under -fno-builtin or -ffreestanding, device code must call the sources' own `abs` or `sqrtf`, as the host does. The
 * flag itself would cost it all its built-in functions, so it loses only those that a source defines. */
static void disable_overridden_builtins(Build *build) {
    Options *o = build->options;
    if (build->has_disabled_builtins || !any_matches(o->host_flags, "-fno-builtin -ffreestanding")) return;
    build->has_disabled_builtins = true;
    EACH(file, build->sources) {
        Ast host = parse_source(build, file, FOR_HOST, false);
        EACH(function, host.functions)
            if (clang_getCursorLinkage(*function) == CXLinkage_External)
                ADD(o->device_flags, format("-fno-builtin-%s", cursor_name(*function)));
        dispose_ast(&host);
    }
}

/* The path of the file's bitcode with its entry wrappers, or NULL if it reported an error. */
static const char *device_bitcode(const Compilation *c, const Ast *host) {
    BitcodeFiles files = start_bitcode(c->build, c->file, FOR_DEVICE, generate_entry_wrappers(c->file->nams));
    Ast device = parse_source(c->build, c->file, FOR_DEVICE, false);
    bool differs = !device.errors && !check_layouts(host, &device);
    dispose_ast(&device);
    if (differs) return finish_child(), NULL;
    if (!finish_bitcode(c->build, c->file, FOR_DEVICE, files)) return NULL;
    if (device.errors) return report_failure(c->build, c->file, FOR_DEVICE, device.errors), NULL;
    depend_on_headers(c, files);
    return files.bitcode;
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

static bool compile_bitcode(Compilation *c, const char *bitcode) {
    SignatureList nams = c->file->nams;
    const Options *o = c->build->options;
    c->numbered = number_sources(c->build, c->file);
    c->with_bodies = NEW_ARRAY(Ast, c->numbered.count);
    EACH(nam, nams) nam->at.file = map_prefix(o->prefix_maps, nam->at.file);
    DeviceJob job = {.library = c->library,
                     .extra = {c, c->numbered.count - 1, helper_bitcode, host_bitcode, find_slots, save_reproducer},
                     .disabled_passes = o->disabled_passes,
                     .checked = o->checked,
                     .debugs = o->debug_info && !o->checked,
                     .private_globals = o->private_globals};
    bool is_accepted = compile_device_code(&job, bitcode, nams, o->format, &c->file->code);
    for (size_t i = 0; i < c->numbered.count; i++) dispose_ast(&c->with_bodies[i]);
    for (size_t i = 0; is_accepted && i < nams.count; i++) export_sent_statics(c, &c->file->code.signatures[i]);
    return is_accepted;
}

bool compile_nams(Build *build, Source *file) {
    Compilation c = {build, .file = file};
    Ast host = parse_source(build, file, FOR_HOST, false);
    if (host.nams.count) c.library = find_device_library(&host, file->path);
    bool has_no_nam = host.unit && !host.nams.count;
    const char *bitcode = NULL;
    if (has_no_nam) {
        /* Its errors, if it has any, are for clang to report. */
    } else if (host.errors) {
        report_failure(build, file, FOR_HOST, host.errors);
    } else if (read_signatures(&host, &file->nams)) {
        c.host_files = included_files(&host);
        add_new_path(&build->dependencies, c.library, c.host_files);
        disable_overridden_builtins(build);
        bitcode = device_bitcode(&c, &host);
    }
    dispose_ast(&host);
    return has_no_nam || (bitcode && compile_bitcode(&c, bitcode));
}

const char *generate_host_code(const Build *build, Source *file) {
    if (file->is_named_helper) {
        const char *bitcode = cached_bitcode(build, file, FOR_HOST);
        if (!bitcode) return NULL;
        StringList statics = written_statics(bitcode);
        EACH(name, statics) export_static(file, *name);
    }
    SourceList numbered = number_sources(build, file);
    Hash *hashes = NEW_ARRAY(Hash, numbered.count);
    for (size_t i = 0; i < (file->nams.count ? numbered.count : 1); i++)
        hashes[i] = hash_bytes(HASH_START, numbered.at[i]->text.at, numbered.at[i]->text.count);
    const char *stubs = file->nams.count ? generate_host_stubs(file->nams, &file->code, hashes) : "";
    return format("%s%s", stubs, generate_exports(file->exported, hashes[0]));
}
