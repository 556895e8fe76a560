/* Links a program that has pending nams, or finished ones that the rest of the program outdates:
 *
 *  1. A trial link shows which objects it has.
 *  2. Each pending nam is compiled from the snapshot in its object, with the snapshots of the objects that it reaches.
 *     Its code goes into one more object, with a function that completes the nam's entry; see frontend/host_stubs.c.
 *  3. A nam may read a static variable of another object, which the host's optimiser was free to shrink or to remove.
 *     Such an object is compiled again, with an accessor for the variable.
 *  4. The user's command links all of these.
 *
 * What clang and the device compiler make is cached, so that a link does again only what an edit has changed. */
#include "driver/finish/finish.h"

#include "support/cache.h"

#include <stdio.h>

/* The path of the object that a command makes, or NULL once it has reported an error. */
static const char *make_object(const Source *file, StringList command, const char *input, Hash key) {
    const char *object = empty_file(), *errors = empty_file();
    ADD(command, "-c", "-Wno-everything", "-Qunused-arguments", "-o", object);
    if (run_child(command, (Streams){input, NULL, errors}))
        return report_failure(file, FOR_HOST, load_file(errors).at), NULL;
    store_cached(key, load_file(object));
    return object;
}

static const char *cached_object(Hash key) {
    Buffer bytes = load_cached(key);
    return bytes.count ? temporary_file(bytes) : NULL;
}

static const char *compile_finishers(const Source *file) {
    const Options *o = file->build->options;
    StringList command = {0};
    ADD(command, NAM_CLANG, "-O1", "-fPIC", o->debug_info ? "-g" : "-g0");
    add_nam_headers(&command);
    EACH(flag, o->flags) {
        if (!names_target(flag->name)) continue;
        ADD(command, flag->name);
        if (flag->value) ADD(command, flag->value);
    }
    Buffer code = {0};
    if (file->nams.count) buffer_printf(&code, "%s", generate_finishers(file->nams, &file->code, file->id));
    if (file->offload.forms.count) buffer_printf(&code, "%s", generate_region_finisher(&file->offload, file->id));
    Hash key = hash_text(compiler_identity(), code.at);
    EACH(argument, command) key = hash_text(key, *argument);
    link_executors(&command, &file->code, file->nams.count);
    link_executors(&command, &file->offload.code, file->offload.forms.count);
    ADD(command, "-x", "c", "-");
    return cached_object(key) ?: make_object(file, command, temporary_file(code), key);
}

static void await_finishers(Source *file) {
    for (CompiledNam *nam = file->code.nams; nam < file->code.nams + file->nams.count; nam++)
        if (nam->state == NAM_FINISHED) nam->state = NAM_PROVISIONAL;
    file->offload.is_pending = file->offload.regions.count;
    file->offload.forms.count = 0;
}

/* It gets its nams as it did at first, under the same names. */
static const char *compile_with_exports(Snapshot snapshot, const Source *wanting) {
    Hash key = hash_bytes(compiler_identity(), &wanting->build->object_hash, sizeof(Hash));
    EACH(each, wanting->exports) key = hash_text(key, each->accessor);
    StringList builtin_flags = wanting->is_reopened ? wanting->build->builtin_flags : (StringList){0};
    EACH(flag, builtin_flags) key = hash_text(key, *flag);
    key = hash_bytes(key, &wanting->is_reopened, sizeof wanting->is_reopened);
    const char *cached = cached_object(key);
    if (cached) return cached;

    Build *build = open_snapshot(snapshot);
    Source *file = build->sources.at;
    file->exports = wanting->exports;
    if (!compile_nams(file)) return NULL;
    if (wanting->is_reopened) await_finishers(file);
    if (!add_host_code(file)) return NULL;
    add_all(&file->flags, builtin_flags);
    StringList command = user_command(build->options, file->flags);
    if (build->coverage_file)
        ADD(command, "-Xclang", "-coverage-notes-file=/dev/null", "-Xclang",
            format("-coverage-data-file=%s", build->coverage_file));
    ADD(command, "-x", "c", file->path);
    return make_object(file, command, file->standard_input, key);
}

static bool add_exports(Object *object) {
    EACH(file, object->sources) {
        if (!(*file)->has_new_exports && !(*file)->is_reopened) continue;
        if (object->sources.count > 1)
            fail("a nam uses the static `%s` of %s, which `ld -r` has merged into %s; link the objects themselves, or "
                 "an archive of them",
                 (*file)->exports.at[(*file)->exports.count - 1].symbol, without_tree((*file)->build, (*file)->path),
                 object_name(object));
        if (!(object->replacement = compile_with_exports(object->snapshots.at[0], *file))) return false;
    }
    return true;
}

static bool has_pending(const Object *object) {
    EACH(snapshot, object->snapshots)
        if (snapshot->has_pending_nams) return true;
    return false;
}

/* An object that `ld -r` has merged cannot be compiled again, and its finished nams have the C library's functions. */
static void refuse_replaced_functions(const Program *program, const Object *object) {
    EACH(symbol, object->symbols) {
        const char *name = symbol->name;
        if (symbol->binding || !is_replaceable(name)) continue;
        if (is_wrapped(program, name) || is_defined_elsewhere(program, object, name))
            fail("this link replaces `%s`, which the nams that `ld -r` has merged into %s may call; link the objects "
                 "themselves, or an archive of them",
                 name, object_name(object));
    }
}

/* The link compiles a reopened source's nams as if they were pending, and its object so that it takes their new code.
 */
static bool reopen(const Program *program, Object *object, bool is_redirected) {
    if (!object->snapshots.count || !object_has_nams(object->bytes)) return false;
    if (object->snapshots.count > 1) return refuse_replaced_functions(program, object), false;
    if (object->snapshots.at[0].is_of_other_release) return false;
    if (!is_redirected && !may_call_own_functions(program, object)) return false;
    return sources_of(object).at[0]->is_reopened = true;
}

/* Adds their objects to the list. The program may gain objects meanwhile, and may have one source twice. */
static bool finish_nams(Program *program, StringList *objects) {
    bool is_accepted = true, is_redirected = redirects_sources(program);
    Map finished = {0};
    for (size_t i = 0; i < program->objects.count; i++) {
        Object *holder = program->objects.at[i];
        bool is_reopened = reopen(program, holder, is_redirected);
        SourceList sources = is_reopened || has_pending(holder) ? sources_of(holder) : (SourceList){0};
        EACH(file, sources) {
            if (!(*file)->pending.count && !is_reopened) continue;
            if (!set_add(&finished, text_key(finisher_name("", (*file)->id)))) continue;
            const char *object = compile_nams_in(*file, program) ? compile_finishers(*file) : NULL;
            if (object) PUSH(*objects, object);
            is_accepted &= object != NULL;
        }
    }
    return is_accepted;
}

int finish_and_link(const Options *o) {
    StringList command = user_command(o, (StringList){0}), added = {0};
    Program *program = trace_link(command);
    if (!program) return run_and_link(o, command, (Streams){0}, true); /* for the linker's own error */
    program->private_globals = o->private_globals;
    if (!finish_nams(program, &added)) return 1;
    EACH(object, program->objects)
        if (!add_exports(*object)) return 1;
    command = with_replacements(program);
    EACH(symbol, program->extracted) ADD(command, "-u", *symbol);
    EACH(object, added) ADD(command, "-Xlinker", *object);
    if (o->linker && added.count) ADD(command, "-lm");
    return run_and_link(o, command, (Streams){0}, true);
}
