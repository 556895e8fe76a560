/* The cache of built modules works as ccache's direct mode does. The key is a hash of the request: the compiler, the
 * flags and the source's text. The entry has the request itself, the other files that the build depended on, and the
 * library. It counts only if those files are still as they were. */
#include "source.h"

#include "abi/descriptor.h"
#include "abi/inputs.h"
#include "cache/disk_cache.h"
#include "runtime/cpu/host.h"

#include <elf.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

/* The variables by which clang and the linker find files, or change their output. */
static const char *const variables[] = {"CPATH",         "C_INCLUDE_PATH",    "LIBRARY_PATH",        "LD_RUN_PATH",
                                        "COMPILER_PATH", "SOURCE_DATE_EPOCH", "CCC_OVERRIDE_OPTIONS"};

/* Asking Vulkan would take as long as a build. */
static bool may_have_gpu(void) {
    static const char *const files[] = {"/dev/dri", "/dev/nvidiactl", "/dev/dxg", "/dev/kgsl-3d0", "/dev/mali0"};
    for (size_t i = 0; i < COUNT_OF(files); i++)
        if (!access(files[i], F_OK)) return true;
    return false;
}

/* A module is built for this machine alone, so namcc can skip what only other machines gain from. */
static nam_status add_flags_for_machine(Bytes *flags) {
    if (host_executors_flag()) TRY(bytes_add_text(flags, host_executors_flag()));
    if (may_have_gpu()) return NAM_OK;
    return bytes_add_text(flags, "--disable-passes=plan_coarsening,plan_privatization,unroll_loops,pipeline_loads");
}

nam_status source_init(Source *source, const char *name, bool is_text, const char *const *flags, const char *header) {
    char folder[PATH_MAX];
    source->is_text = is_text;
    /* namcc would take such a name for a flag, or for a file of flags. */
    if (!is_text && (*name == '-' || *name == '@')) TRY(bytes_add(&source->name, "./", 2));
    TRY(bytes_add(&source->name, name, strlen(name)));
    TRY(add_flags_for_machine(&source->flags));
    for (; flags && *flags; flags++) TRY(bytes_add_text(&source->flags, *flags));
    TRY(bytes_add_text(&source->folder, getcwd(folder, sizeof folder) ? folder : "."));
    return bytes_add_text(&source->header, header ? header : "");
}

void source_free(Source *source) {
    bytes_free(&source->name);
    bytes_free(&source->flags);
    bytes_free(&source->folder);
    bytes_free(&source->header);
}

/* ---- Entries, which are a series of parts ---- */

static nam_status add_part(Bytes *to, const void *bytes, uint64_t count) {
    TRY(bytes_add(to, &count, sizeof count));
    return bytes_add(to, bytes, count);
}

/* A view into `rest`; empty if that has no whole part. */
static Bytes take_part(Bytes *rest) {
    uint64_t count;
    if (rest->count < sizeof count) return (Bytes){0};
    memcpy(&count, rest->at, sizeof count);
    if (count > rest->count - sizeof count) return (Bytes){0};
    Bytes part = {rest->at + sizeof count, count, 0};
    *rest = (Bytes){part.at + count, rest->count - sizeof count - count, 0};
    return part;
}

/* Debug information holds the folder. Otherwise a build is the same from any folder that has the same files. */
static bool depends_on_folder(Bytes flags) {
    for (size_t at = 0; at < flags.count; at += strlen(flags.at + at) + 1)
        if (!strncmp(flags.at + at, "-g", 2) || flags.at[at] == '@') return true;
    return false;
}

static nam_status describe_request(const char *namcc, const Source *source, Bytes text, Bytes *request) {
    TRY(add_part(request, &nam_abi_fingerprint, sizeof nam_abi_fingerprint));
    TRY(bytes_add_text(request, namcc));
    TRY(bytes_add_text(request, strchr(namcc, '/') ? "" : getenv("PATH") ?: ""));
    TRY(bytes_add_text(request, source->is_text ? "" : source->name.at));
    TRY(bytes_add_text(request, depends_on_folder(source->flags) ? source->folder.at : ""));
    for (size_t i = 0; i < COUNT_OF(variables); i++) TRY(bytes_add_text(request, getenv(variables[i]) ?: ""));
    TRY(add_part(request, source->flags.at, source->flags.count));
    return add_part(request, text.at, text.count);
}

/* Stamps are left behind: they are true of the files of one folder. */
static nam_status unpack(Bytes entry, Product *product) {
    Inputs *inputs = &product->inputs;
    Bytes names = take_part(&entry), states = take_part(&entry), image = take_part(&entry);
    TRY(bytes_add(&inputs->names, names.at, names.count));
    TRY(RESERVE(inputs->states, states.count / sizeof(InputState)));
    for (size_t at = 0; at + sizeof(InputState) <= states.count; at += sizeof(InputState)) {
        InputState *state = memcpy(&inputs->states.at[inputs->states.count++], states.at + at, sizeof *state);
        state->stamp = 0;
    }
    return bytes_add(&product->image, image.at, image.count);
}

static bool load_entry(Bytes request, const char *folder, Product *product) {
    size_t size = 0;
    char *blob = disk_cache_load(bytes_hash(request), &size);
    Bytes rest = {blob, size, 0}, stored = take_part(&rest);
    bool is_hit = stored.at && stored.count == request.count && !memcmp(stored.at, request.at, request.count) &&
                  !unpack(rest, product) && product->image.count && inputs_are_current(&product->inputs, folder);
    free(blob);
    if (is_hit) return true;
    bytes_free(&product->image);
    inputs_free(&product->inputs);
    return false;
}

static void store_entry(Bytes request, const Product *product) {
    const Inputs *inputs = &product->inputs;
    Bytes entry = {0};
    if (!add_part(&entry, request.at, request.count) && !add_part(&entry, inputs->names.at, inputs->names.count) &&
        !add_part(&entry, inputs->states.at, inputs->states.count * sizeof(InputState)) &&
        !add_part(&entry, product->image.at, product->image.count))
        disk_cache_store(bytes_hash(request), entry.at, entry.count);
    bytes_free(&entry);
}

/* ---- Building ---- */

static nam_status compile(const Source *source, Bytes text, Product *product) {
    char namcc[PATH_MAX];
    compiler_find(source, namcc);
    Bytes request = {0};
    nam_status status = describe_request(namcc, source, text, &request);
    if (!status && !load_entry(request, source->folder.at, product)) {
        status = compiler_run(namcc, source, product);
        if (!status && !product->inputs.is_uncertain) store_entry(request, product);
    }
    bytes_free(&request);
    return status;
}

static bool is_library(const char *path, Bytes contents) {
    const char *suffix = strrchr(path, '.');
    return (suffix && !strcmp(suffix, ".so")) || (contents.count >= SELFMAG && !memcmp(contents.at, ELFMAG, SELFMAG));
}

/* The file is surveyed first, so that a change while it is being read shows at the next reload. */
static nam_status read_named_file(const Source *source, Product *file) {
    TRY(bytes_add(&file->inputs.names, &(char){NAM_INPUT_CONTENTS}, 1));
    TRY(bytes_add_text(&file->inputs.names, source->name.at));
    TRY(inputs_survey(&file->inputs, source->folder.at, UINT64_MAX));
    TRY(bytes_add_file(&file->image, PATH_IN(source->folder.at, source->name.at)));
    /* Editors and linkers leave a file empty for a moment. */
    return file->image.count ? NAM_OK : failure(NAM_ERROR_MODULE, "%s is empty", source->name.at);
}

nam_status source_build(const Source *source, Product *product) {
    if (source->is_text) return compile(source, source->name, product);
    TRY(read_named_file(source, product));
    if ((product->is_prebuilt = is_library(source->name.at, product->image))) return NAM_OK;
    Product file = *product;
    *product = (Product){0};
    nam_status status = compile(source, file.image, product);
    bytes_free(&file.image);
    inputs_free(&file.inputs);
    return status;
}
