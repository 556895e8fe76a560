/* Runs the user's command. If it makes objects, each source is compiled alone, and its object then gets a snapshot. The
 * files for that are those which this very compilation has read, and any that only device code includes. */
#include "driver/driver.h"

#include "driver/object_files.h"

#include <string.h>

static void add_flags_of(StringList *flags, const Source *file) {
    add_all(flags, file->flags);
    add_dependencies(flags, file->dependencies);
}

static Streams streams_of(const Build *build) {
    Streams streams = {build->standard_input, NULL, build->errors};
    EACH(file, build->sources)
        if (equal(file->path, "-")) streams.input = file->standard_input;
    return streams;
}

/* The options, without the inputs that `drops` tells. */
static Options without_inputs(const Options *o, bool (*drops)(const void *context, const char *path),
                              const void *context) {
    Options fewer = *o;
    fewer.clang = fewer.inputs = (StringList){0};
    size_t next = 0;
    EACH(argument, o->clang) {
        bool is_input = next < o->inputs.count && *argument == o->inputs.at[next];
        next += is_input;
        if (is_input && drops(context, *argument)) continue;
        PUSH(fewer.clang, *argument);
        if (is_input) PUSH(fewer.inputs, *argument);
    }
    /* Such a flag may now have no input after it. */
    if (fewer.inputs.count < o->inputs.count && any_matches(o->clang, "-x* --language*"))
        PUSH(fewer.clang, "-Wno-unused-command-line-argument");
    return fewer;
}

static bool is_other_than(const void *file, const char *path) { return path != ((const Source *)file)->path; }

static bool is_loaded_input(const void *build, const char *path) {
    EACH(file, ((const Build *)build)->sources)
        if (file->is_input && file->path == path) return true;
    return false;
}

static StringList files_read(const Source *file, Mode mode) {
    StringList command = silent_command(file->build->options, mode);
    const char *list = request_dependencies(&command, true);
    ADD(command, "-E", file->path);
    run_child(command, (Streams){file->build->standard_input, "/dev/null", "/dev/null"});
    return read_dependencies(list);
}

/* A snapshot has the headers of these folders. */
static bool omits_own_system_folders(const Options *o) {
    return omits_system_headers(o) &&
           (any_matches(o->clang, "-isystem* -idirafter* --sysroot* -isysroot*") || getenv("C_INCLUDE_PATH"));
}

/* Where the command will list the files that it reads, or NULL if that list would lack some. */
static const char *request_files(const Options *o, StringList *flags, const char *object) {
    bool has_steps = any_matches(o->clang, "-*save-temps* -no-integrated-cpp"); /* each writes over the list */
    if (has_steps || o->has_precompiled_header || omits_own_system_folders(o)) return NULL;
    if (!o->lists_dependencies)
        return any_matches(o->clang, "-dependency-file") ? NULL : request_dependencies(flags, true);
    return o->dependency_file ?: with_extension(object, "d");
}

/* -MMD leaves out /usr/local/include, and what a header includes after `#pragma GCC system_header`. Returns whether
 * there were any such files. */
static bool add_unlisted_files(const char *graph, StringList *files) {
    StringList included = own_files_in_graph(graph);
    size_t before = files->count;
    EACH(path, included) add_new_path(files, *path, (StringList){0});
    return files->count > before;
}

/* Adds them to the list. Returns those that the source's dependencies lack. */
static StringList add_device_files(const Source *file, StringList *files, bool has_unlisted) {
    StringList added = {0};
    add_all(files, file->device_files);
    if (file->nams.count && (has_unlisted || omits_own_system_folders(file->build->options)))
        add_all(files, files_read(file, FOR_DEVICE));
    if (file->nams.count || !may_differ_on_device(file, *files) || !may_include_more(file, *files)) return added;
    StringList of_device = files_read(file, FOR_DEVICE);
    EACH(path, of_device)
        if (!is_system_file(*path)) add_new_path(&added, *path, *files);
    add_all(files, added);
    return added;
}

/* `flags` lead to `object`. */
static int compile_alone(const Source *file, StringList flags, const char *object) {
    const Build *build = file->build;
    Options alone = without_inputs(build->options, is_other_than, file);
    add_all(&flags, build->flags);
    add_flags_of(&flags, file);
    const char *list = request_files(&alone, &flags, object);
    const char *graph = list && omits_system_headers(&alone) ? request_include_graph(&flags) : NULL;
    int status = run_child(user_command(&alone, flags), streams_of(build));
    if (status || equal(object, "-") || !is_regular_file(object)) return status;

    StringList files = list && is_regular_file(list) ? read_dependencies(list) : files_read(file, FOR_HOST);
    StringList added = add_device_files(file, &files, graph && add_unlisted_files(graph, &files));
    if (added.count && alone.lists_dependencies) {
        add_dependencies(&flags, added);
        ADD(flags, "-Wno-everything");
        status = run_child(user_command(&alone, flags), streams_of(build));
    }
    bool is_assembly = alone.makes_assembly && !any_matches(alone.clang, "-emit-llvm -flto*");
    if (!status) (is_assembly ? attach_to_assembly : attach_to_object)(object, make_snapshot(file, files, object));
    return status;
}

static int compile_each(const Build *build) {
    const Options *o = build->options;
    const char *extension = o->makes_assembly ? "s" : any_matches(o->clang, "-emit-llvm") ? "bc" : "o";
    int status = 0;
    EACH(file, build->sources)
        if (file->is_input)
            status = compile_alone(file, (StringList){0}, o->output ?: default_output(file->path, extension)) ?: status;
    Options rest = without_inputs(o, is_loaded_input, build);
    return rest.inputs.count ? run_child(user_command(&rest, build->flags), streams_of(build)) ?: status : status;
}

int run_user_command(const Build *build) {
    const Options *o = build->options;
    StringList flags = {0};
    bool has_nams = false, has_pending = false;
    add_all(&flags, build->flags);
    EACH(file, build->sources) {
        add_flags_of(&flags, file);
        has_nams |= file->nams.count || file->offload.regions.count;
        has_pending |= file->pending.count > 0;
    }
    /* People read assembly, so it gets a snapshot only if it could not be linked without. */
    bool keeps_sources = !o->omits_source && (o->makes_assembly ? has_pending : o->makes_objects);
    if (keeps_sources && o->sources.count && (!o->output || o->inputs.count == 1)) return compile_each(build);
    return run_and_link(o, user_command(o, flags), streams_of(build), has_nams);
}

/* These give the files beside the object the names that they have when one command compiles and links. */
static void name_side_files(const Source *file, StringList *flags) {
    const Options *o = file->build->options;
    ADD(*flags, "-dumpdir", format("%s-", o->output ?: "a"));
    if (!o->lists_dependencies) return;
    const char *target = o->output ?: default_output(file->path, "o");
    if (!o->dependency_file) ADD(*flags, "-MF", with_extension(target, "d"));
    if (!any_matches(o->clang, "-MT* -MQ*")) ADD(*flags, "-MQ", target);
}

int compile_for_link(const Build *build, Options *link) {
    Map objects = {0};
    int status = 0;
    EACH(file, build->sources) {
        if (!file->is_input) continue;
        const char *object = format("%s/%s", new_temporary_folder(), default_output(file->path, "o"));
        write_temporary(object, (Buffer){0}, NULL);
        map_at(&objects, file->path)->pointer = (void *)object;
        StringList flags = {0};
        ADD(flags, "-Qunused-arguments", "-c", "-o", object);
        name_side_files(file, &flags);
        status = compile_alone(file, flags, object) ?: status;
    }
    *link = *build->options;
    link->clang = (StringList){0};
    EACH(argument, build->options->clang) {
        const char *object = map_get(&objects, *argument).pointer;
        if (object) PUSH(link->clang, "-Xlinker"); /* so that no -x applies */
        PUSH(link->clang, object ?: *argument);
    }
    if (objects.count) PUSH(link->clang, "-Wno-unused-command-line-argument");
    return status;
}
