/* A source as namcc's own compilations see it: as a syntax tree from libclang, or as bitcode from clang.
 *
 * These show none of clang's diagnostics. When one fails, the user's own command is run for its errors, so that they
 * appear once and as in any compilation. */
#include "driver/driver.h"

#include "support/cache.h"
#include "support/workers.h"

#include <stdio.h>
#include <string.h>

Ast parse_source(const Source *file, Mode mode, bool reads_bodies) {
    unpack_snapshot(file->build);
    const char *path = equal(file->path, "-") ? "<stdin>" : file->path;
    Ast ast = parse_ast(ast_command(file->build->options, mode), path, text_for_clang(file), reads_bodies);
    if (!ast.unit || !file->build->options->input_list || file->build->snapshot.count) return ast;
    note_inputs(included_files(&ast));
    note_missing_header(ast.errors);
    return ast;
}

const char *find_device_library(const Ast *ast, const char *source) {
    CXTargetInfo info = clang_getTranslationUnitTargetInfo(ast->unit);
    const char *triple = take_string(clang_TargetInfo_getTriple(info));
    clang_TargetInfo_dispose(info);
    return device_library_for(triple, source);
}

const char *without_tree(const Build *build, const char *text) {
    Buffer out = {0};
    for (const char *at; build->root && (at = strstr(text, build->root)); text = at + strlen(build->root))
        buffer_append(&out, text, (size_t)(at - text));
    buffer_printf(&out, "%s", text);
    return out.at;
}

bool report_failure(const Source *file, Mode mode, const char *errors) {
    const Build *build = file->build;
    StringList flags = {0};
    Streams streams = {.input = build->standard_input};
    EACH(source, build->sources)
        if (source->is_input) append_to_source(source, NULL, &flags, &streams.input);
    if (!build->root && run_child(syntax_check_command(build->options, flags), streams)) return false;
    fputs(without_tree(build, errors), stderr);
    const char *path = without_tree(build, file->path);
    if (mode != FOR_HOST)
        report_note((Location){0},
                    "while compiling %s as device code, with __NAM_DEVICE__ and without SIMD macros such as __SSE2__",
                    path);
    else
        report_note((Location){0}, "while %s %s",
                    build->root ? "reading the copy in its object of" : "looking for the nams in", path);
    return false;
}

/* A source from a snapshot changes only with its object, so its bitcode is cached. */
static Hash bitcode_key(const Source *file, Mode mode, Detail detail, const char *code) {
    size_t facts[] = {(size_t)(file - file->build->sources.at), mode, detail.has_names, detail.has_variables};
    Hash key = hash_bytes(compiler_identity(), &file->build->object_hash, sizeof(Hash));
    EACH(flag, file->build->builtin_flags) key = hash_text(key, *flag);
    return hash_text(hash_bytes(key, facts, sizeof facts), code ?: "");
}

/* clang finds a region in the host's bitcode by its source's inode, so that bitcode must be of this very copy. */
static const char *fresh_host_bitcode(const Source *file) {
    const Bitcode *known = &file->bitcode[FOR_HOST];
    if (known->path && known->errors && !known->child) return known->path;
    StringList command = bitcode_command(file->build->options, FOR_HOST, (Detail){0});
    Streams streams = {file->build->standard_input, empty_file(), empty_file()};
    append_to_source(file, NULL, &command, &streams.input);
    ADD(command, file->path);
    run_child(command, streams);
    return streams.output;
}

Bitcode start_bitcode(const Source *file, Mode mode, Detail detail, const char *code) {
    Build *build = file->build;
    Bitcode made = {.detail = detail, .key = build->snapshot.count ? bitcode_key(file, mode, detail, code) : 0};
    Buffer cached = made.key ? load_cached(made.key) : (Buffer){0};
    made.path = temporary_file(cached);
    if (cached.count) return made;

    unpack_snapshot(build);
    StringList command = bitcode_command(build->options, mode, detail);
    if (mode == FOR_REGIONS) ADD(command, "-Xclang", "-fopenmp-host-ir-file-path", "-Xclang", fresh_host_bitcode(file));
    made.dependencies = request_dependencies(&command, !omits_system_headers(build->options));
    made.errors = empty_file();
    Streams streams = {build->standard_input, made.path, made.errors};
    append_to_source(file, code, &command, &streams.input);
    ADD(command, file->path);
    made.child = start_child(command, streams);
    return made;
}

bool finish_bitcode(Bitcode *made) {
    if (!made->child) return made->path;
    if (finish_child(made->child)) made->path = NULL;
    made->child = 0;
    if (made->path && made->key) store_cached(made->key, load_file(made->path));
    return made->path;
}

const Bitcode *bitcode_of(Source *file, Mode mode, Detail detail) {
    Bitcode *known = &file->bitcode[mode];
    if ((known->path || known->errors) && !memcmp(&known->detail, &detail, sizeof detail)) return known;
    *known = start_bitcode(file, mode, detail, NULL);
    finish_bitcode(known);
    return known;
}

const char *host_bitcode(Source *file) {
    const Bitcode *made = bitcode_of(file, FOR_HOST, (Detail){0});
    if (!made->path) report_failure(file, FOR_HOST, load_file(made->errors).at);
    return made->path;
}

void prepare_host_bitcode(SourceList sources) {
    size_t ahead = MIN(usable_cores(), MOST_CHILDREN);
    for (size_t i = 0; i < sources.count + ahead; i++) {
        if (i >= ahead) finish_bitcode(&sources.at[i - ahead]->bitcode[FOR_HOST]);
        Bitcode *next = i < sources.count ? &sources.at[i]->bitcode[FOR_HOST] : NULL;
        if (next && !next->path && !next->errors) *next = start_bitcode(sources.at[i], FOR_HOST, (Detail){0}, NULL);
    }
}
