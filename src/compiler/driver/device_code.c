/* From a source to its device code. compile_nams, at the end, reads the signatures from the host's AST; has clang make
 * bitcode, and meanwhile compares the device's AST; and then calls the device compiler, which may ask about other
 * sources. */
#include "driver/finish/finish.h"

#include <inttypes.h>
#include <string.h>
#include <unistd.h>

/* What the device compiler's callbacks work on. */
typedef struct {
    Source *file;
    Program *program; /* NULL until namcc links */
    Detail detail;
    LIST(Source *) numbered; /* by GlobalVariable.file */
    Map numbers;             /* of those, plus 1 */
    const Ast *host;
    Map declared;          /* from find_declarations, once it is needed */
    StringList host_files; /* all that the host's compilation reads */
    const char *library;
    bool is_of_regions; /* and not of nams */
} Compilation;

static size_t number_of(Compilation *c, Source *file) {
    MapValue *number = map_at(&c->numbers, file);
    if (!number->number) PUSH(c->numbered, file);
    return (number->number = number->number ?: c->numbered.count) - 1;
}

static void depend_on_headers(const Compilation *c, const Bitcode *made) {
    if (c->file->build->snapshot.count) return;
    StringList headers = read_dependencies(made->dependencies);
    note_inputs(headers);
    add_all(&c->file->device_files, headers);
    EACH(header, headers) add_new_path(&c->file->dependencies, *header, c->host_files);
}

/* At the link, the sources from --with stand in for another compiler's objects. Before it, a command's other sources
 * are only guesses unless it links them too: those of one `-c` may be for different programs, or change on their own.
 */
static bool is_sure_to_help(const Compilation *c, const Source *file, Definition found) {
    if (c->program) return file != c->file && file->is_named_helper && (!found.sources.count || found.is_absent);
    return file == c->file || file->is_named_helper || file->build->options->runs_linker || file->build->snapshot.count;
}

/* The next eight are the callbacks of ExtraSources. */
static SymbolSearch search(void *context, const char *symbol) {
    Compilation *c = context;
    if (!c->declared.count) c->declared = find_declarations(c->host);
    bool is_system = is_system_symbol(&c->declared, symbol);
    Definition found = {.help = "define it in this file, or name its source with --with=FILE.c"};
    if (c->program) found = find_definition(c->program, symbol, !is_system);
    SymbolSearch where = {.help = is_system ? NULL : found.help, .is_absent = found.is_absent};
    EACH(file, found.sources) PUSH(where.files, number_of(c, *file));
    EACH(file, c->file->build->sources) {
        if (is_sure_to_help(c, file, found))
            PUSH(where.files, number_of(c, file));
        else if (!c->program)
            PUSH(where.guesses, number_of(c, file));
    }
    return where;
}

static const char *device_view(void *context, size_t number, const char **help) {
    Compilation *c = context;
    Source *helper = c->numbered.at[number];
    if (c->program) disable_builtins_of_program(helper->build, c->program);
    bool has_regions = c->is_of_regions && helper->build->options->offloads;
    const Bitcode *made = bitcode_of(helper, has_regions ? FOR_REGIONS : FOR_DEVICE, c->detail);
    if (made->path) {
        if (!c->program) add_once(helper->is_named_helper ? &c->file->helpers : &c->file->siblings, helper->path);
        depend_on_headers(c, made);
        return made->path;
    }
    const char *errors = load_file(made->errors).at;
    if (helper->is_named_helper) report_failure(helper, FOR_DEVICE, errors), exit(1);
    *help =
        without_tree(helper->build, format("%s does not compile as device code, with __NAM_DEVICE__ and without SIMD "
                                           "macros such as __SSE2__:\n%s",
                                           helper->path, errors));
    return NULL;
}

static const char *host_view(void *context, size_t file) {
    return host_bitcode(((Compilation *)context)->numbered.at[file]);
}

static FileList host_files(void *context) {
    Compilation *c = context;
    SourceList sources = c->program ? all_sources(c->program) : (SourceList){0};
    FileList files = {0};
    prepare_host_bitcode(sources);
    if (host_bitcode(c->file)) PUSH(files, 0);
    EACH(file, sources)
        if (*file != c->file && bitcode_of(*file, FOR_HOST, (Detail){0})->path) PUSH(files, number_of(c, *file));
    return files;
}

static void find_slots(void *context, GlobalVariable *variable) {
    Source *file = ((Compilation *)context)->numbered.at[variable->file];
    if (!file->with_bodies.unit) file->with_bodies = parse_source(file, FOR_DEVICE, true);
    find_slots_of_global(&file->with_bodies, variable);
}

/* It must be the same when namcc compiles the source and when it reads the source's snapshot, whose paths may differ.
 */
static const char *offload_key(void *context, size_t number) {
    Source *file = ((Compilation *)context)->numbered.at[number];
    if (!file->build->options->offloads) return NULL;
    Hash key = hash_text(key_of_source(file), default_output(file->path, "c"));
    EACH(flag, file->build->options->flags)
        if (starts_with(flag->name, "-D")) key = hash_text(key, flag->value ?: flag->name);
    return format("%016" PRIx64, fold_hash(key));
}

/* Another compiler's link has no such check. There, a guess was right if the program has its accessor. */
static void check_with_linker(void *context, size_t number, const BoundSymbol *symbol) {
    const Compilation *c = context;
    Source *file = c->numbered.at[number];
    check_binding(c->program, file, symbol);
    if (c->program || symbol->use == USE_REFERENCE || is_sure_to_help(c, file, (Definition){0})) return;
    const char *exported = format("%s%s", symbol->is_function ? "&" : "", symbol->name);
    PUSH(c->file->guessed, {export_static(file, key_of_source(file), exported), symbol->name});
}

/* The source with its headers written in, and its macros kept. */
static const char *save_reproducer(void *context) {
    const Source *file = ((Compilation *)context)->file;
    char *path = format("%s/namcc-bug-XXXXXX.c", temporary_folder());
    int descriptor = mkstemps(path, 2);
    if (descriptor < 0) return NULL;
    close(descriptor);
    StringList command = ast_command(file->build->options, FOR_DEVICE);
    ADD(command, "-E", "-frewrite-includes", file->path);
    return run_child(command, (Streams){file->build->standard_input, path, NULL}) ? NULL : path;
}

/* The path of the file's bitcode with its entry wrappers, or NULL if it reported an error. */
static const char *device_bitcode(const Compilation *c) {
    const char *wrappers = generate_entry_wrappers(c->file->nams);
    Bitcode made;
    if (!feed_early_bitcode(c->file, wrappers, &made)) made = start_bitcode(c->file, FOR_DEVICE, c->detail, wrappers);
    Ast device = c->program ? (Ast){0} : parse_source(c->file, FOR_DEVICE, false);
    bool differs = device.unit && !device.errors && !check_layouts(c->host, &device);
    dispose_ast(&device);
    start_library_early(c->file->build);
    bool is_made = finish_bitcode(&made);
    if (differs) return NULL;
    if (!is_made || device.errors)
        return report_failure(c->file, FOR_DEVICE, is_made ? device.errors : load_file(made.errors).at), NULL;
    depend_on_headers(c, &made);
    return made.path;
}

/* A descriptor names its nam's file, so -ffile-prefix-map applies. The last one that fits wins, as in clang. */
static const char *map_prefix(StringList maps, const char *path) {
    for (size_t i = maps.count; i-- > 0;) {
        size_t length = strcspn(maps.at[i], "=");
        if (strncmp(path, maps.at[i], length) == 0) return format("%s%s", maps.at[i] + length + 1, path + length);
    }
    return path;
}

/* Code that lies in another object than a static variable reaches it through an accessor. */
static void export_sent_statics(const Compilation *c, CompiledNam *nam) {
    EACH(variable, nam->sent) {
        if (!variable->is_static || !(variable->file || c->program)) continue;
        Source *owner = c->numbered.at[variable->file];
        variable->accessor =
            export_static(owner, c->program && owner->is_input ? owner->id : key_of_source(owner), variable->name);
    }
}

static StringList find_directives(void *context, Location at) {
    return directives_at(((Compilation *)context)->file, at);
}

static bool asks_for_fast_math(const Options *o) {
    for (size_t i = o->host_flags.count; i-- > 0;) {
        if (matches(o->host_flags.at[i], "-ffast-math -Ofast -ffp-model=fast")) return true;
        if (equal(o->host_flags.at[i], "-fno-fast-math")) break;
    }
    return false;
}

static DeviceJob job_for(Compilation *c) {
    const Options *o = c->file->build->options;
    number_of(c, c->file);
    return (DeviceJob){.library = c->library,
                       .openmp_library = installed("lib/nam/openmp.bc"),
                       .extra = {c, search, device_view, host_view, host_files, find_slots, offload_key,
                                 save_reproducer, find_directives, check_with_linker},
                       .disabled_passes = o->disabled_passes,
                       .executors = o->executors,
                       .wrapped = c->program ? c->program->wrapped : (StringList){0},
                       .cache_salt = c->program ? hash_file_status(compiler_identity(), c->library) : 0,
                       .links_later = !c->program && o->format == EMIT_DESCRIPTORS && !o->omits_source,
                       .is_fast = asks_for_fast_math(o),
                       .checked = o->checked,
                       .debugs = o->debug_info && !o->checked,
                       .private_globals = o->private_globals || (c->program && c->program->private_globals)};
}

static bool compile_bitcode(Compilation *c, const char *bitcode) {
    Source *file = c->file;
    const Options *o = file->build->options;
    EACH(nam, file->nams) nam->at.file = map_prefix(o->prefix_maps, nam->at.file);
    DeviceJob job = job_for(c);
    if (!compile_device_code(&job, bitcode, file->nams, o->format, &file->code)) return false;
    for (size_t i = 0; i < file->nams.count; i++) export_sent_statics(c, &file->code.nams[i]);
    return true;
}

static bool is_pending(const Source *file, const char *name) {
    return holds_for_any(equal, name, file->pending.at, file->pending.count);
}

/* clang names each region after its file's inode, and crashes if there is none. */
static bool has_regions_but_no_file(const Source *file) {
    if (!equal(file->path, "-") || !has_word(file->text, "omp") || !has_word(file->text, "target")) return false;
    Location start = {"<stdin>", 1, 1};
    report_error(start, E_OPENMP, "a source with `target` constructs cannot come from standard input");
    report_help("save it as a file, and name that");
    return true;
}

/* The link needs no twins: the source's own object has them. */
static bool compile_target_regions(Compilation *c) {
    Source *file = c->file;
    if (has_regions_but_no_file(file)) return false;
    const char *host = c->program ? NULL : host_bitcode(file);
    bool is_refused = !c->program && !host;
    if (is_refused || (host && !uses_devices(host, file->path, &is_refused))) return !is_refused;
    const Bitcode *made = bitcode_of(file, FOR_REGIONS, c->detail);
    if (!made->path) return report_failure(file, FOR_REGIONS, load_file(made->errors).at);
    depend_on_headers(c, made);
    c->is_of_regions = true;
    DeviceJob job = job_for(c);
    OffloadCode *code = &file->offload;
    *code = (OffloadCode){0};
    if (!compile_regions(&job, made->path, host, code)) return false;
    for (size_t i = 0; i < code->forms.count; i++) export_sent_statics(c, &code->code.nams[i]);
    if (code->is_pending) add_once(&file->pending, PENDING_REGIONS);
    return true;
}

static void note_pending_nams(const Compilation *c) {
    Source *file = c->file;
    for (size_t i = 0; i < file->nams.count; i++)
        if (file->code.nams[i].state != NAM_FINISHED) add_once(&file->pending, file->nams.at[i].name);
    if (file->pending.count && !file->id) file->id = identify_source(file, c->host_files);
}

static SignatureList only_pending(const Source *file) {
    SignatureList kept = {0};
    EACH(nam, file->nams)
        if (is_pending(file, nam->name)) PUSH(kept, *nam);
    return kept;
}

static bool offloads(const Source *file) {
    return file->build->options->offloads && file->build->options->format == EMIT_DESCRIPTORS;
}

static bool compile_parsed(Compilation *c) {
    Source *file = c->file;
    bool has_regions = c->program && !file->is_reopened ? is_pending(file, PENDING_REGIONS) : offloads(file);
    if (c->host->nams.count || has_regions) c->library = find_device_library(c->host, file->path);
    if (c->host->errors) return report_failure(file, FOR_HOST, c->host->errors);
    file->nams = (SignatureList){0};
    if (!read_signatures(c->host, &file->nams)) return false;
    if (c->program && !file->is_reopened) file->nams = only_pending(file);
    c->detail = (Detail){file->build->options->checked, file->build->options->debug_info};
    c->host_files = included_files(c->host);
    add_new_path(&file->dependencies, c->library, c->host_files);
    if (c->program) disable_builtins_of_program(file->build, c->program);
    if (!c->program && (file->nams.count || has_regions)) disable_builtins_of_sources(file->build, file, c->host);
    const char *bitcode = file->nams.count ? device_bitcode(c) : NULL;
    if (file->nams.count ? !bitcode || !compile_bitcode(c, bitcode) : !has_regions) return false;
    if (has_regions && !compile_target_regions(c)) return false;
    note_pending_nams(c);
    return true;
}

/* The errors of a source with no nam are for clang to report. */
bool compile_nams_in(Source *file, Program *program) {
    if (!program) ask_for_macros(file->build->options);
    Ast host = parse_source(file, FOR_HOST, false);
    if (!program) host_definitions(file->build->options);
    bool has_nothing = host.unit && !host.nams.count && !program && !offloads(file);
    bool is_accepted = has_nothing || compile_parsed(&(Compilation){file, program, .host = &host});
    dispose_ast(&host);
    return is_accepted;
}

bool compile_nams(Source *file) { return compile_nams_in(file, NULL); }
