/* The calls of nam/module.h that load, reload and search. A reload swaps one library for another. The old one is
 * retired, and a later call closes it once no device has work for it, so nothing here waits for a device. */
#include "module.h"

#include "runtime/module/reflection.h"
#include "runtime/module/source.h"

#include <dlfcn.h>
#include <stdlib.h>
#include <unistd.h>

/* A nam that has been found. There is one for each name. */
typedef struct Found {
    nam_kernel kernel; /* first, so that the user's pointer leads here */
    nam_module *module;
    Reflection *reflection;
    const nam_entry_ *entry; /* in the module's library; NULL from a reload that changed it until it is found again */
    struct Found *next;
    char name[];
} Found;

struct nam_module {
    Source source;

    /* These belong to the thread that is reloading. */
    _Atomic pid_t reloader; /* its process, or 0 */
    Inputs inputs;
    Error failure; /* that the inputs give as they are */

    /* Under the lock. */
    Library *library;
    uint64_t version;
    Found *found;
};

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static _Atomic(Library *) retired;
static atomic_bool keeps_all;

static void lock_modules(void) { pthread_mutex_lock(&lock); }
static void unlock_modules(void) { pthread_mutex_unlock(&lock); }

/* A forked child keeps its modules, so a fork waits until no thread is changing one. */
__attribute__((constructor)) static void watch_forks(void) {
    pthread_atfork(lock_modules, unlock_modules, unlock_modules);
}

/* ---- Retired libraries ---- */

static void retire(Library *library) {
    library->next = retired;
    while (!atomic_compare_exchange_weak(&retired, &library->next, library)) continue;
}

typedef struct {
    const Library *library;
    bool is_used;
} Inquiry;

static void inquire(nam_device *device, const void *context) {
    Inquiry *inquiry = *(Inquiry *const *)context;
    const Library *library = inquiry->library;
    for (size_t i = 0; i < library->tables.count; i++)
        inquiry->is_used |=
            kernels_are_used(&device->kernels, library->tables.at[i].entries, library->tables.at[i].count);
}

static void forget(nam_device *device, const void *context) {
    const Library *library = context;
    for (size_t i = 0; i < library->tables.count; i++)
        kernels_unload(&device->kernels, library->tables.at[i].entries, library->tables.at[i].count, false);
    kernels_collect(&device->kernels);
    fusion_cache_collect(&device->fusion);
}

/* Pins are read first, since a launch drops its pin only once its flow holds the kernel. */
static bool is_needed(const Library *library) {
    Inquiry inquiry = {library, library->pins};
    devices_visit(inquire, (const void *)&(Inquiry *){&inquiry});
    return inquiry.is_used || keeps_all || exit_has_begun();
}

void modules_collect(void) {
    for (Library *library = retired ? atomic_exchange(&retired, NULL) : NULL, *next; library; library = next) {
        next = library->next;
        if (is_needed(library)) {
            retire(library);
            continue;
        }
        devices_visit(forget, library);
        library_close(library);
    }
}

void modules_keep_all(void) { keeps_all = true; }

/* ---- Loading ---- */

static void install(nam_module *module, Library *library) {
    lock_modules();
    Library *old = module->library;
    module->library = library;
    module->version++;
    for (Found *found = module->found; found; found = found->next) {
        const nam_entry_ *entry = found->entry ? library_find(library, found->name) : NULL;
        found->entry = entry && reflection_matches(found->reflection, entry->reflection) ? entry : NULL;
    }
    unlock_modules();
    if (old) retire(old);
}

static nam_status load_image(nam_module *module, const Product *product) {
    const Source *source = &module->source;
    if (module->library && module->library->hash == bytes_hash(product->image)) return NAM_OK;
    Library *library;
    const char *path = product->is_prebuilt ? PATH_IN(source->folder.at, source->name.at) : NULL;
    TRY(library_open(product->image, path, source_title(source), &library));
    install(module, library);
    return NAM_OK;
}

/* Reports its failure. One that is not the files' fault is not remembered, so that the next reload tries again. */
static nam_status rebuild(nam_module *module, Site site) {
    Product product = {0};
    nam_status status = source_build(&module->source, &product);
    if (!status) status = load_image(module, &product);
    bool is_lasting = status != NAM_ERROR_OUT_OF_MEMORY && product.inputs.states.count;
    if (is_lasting) {
        Inputs old = module->inputs;
        module->inputs = product.inputs;
        product.inputs = old;
        module->failure.code = NAM_OK;
    }
    inputs_free(&product.inputs);
    bytes_free(&product.image);
    return status ? report(NULL, site, status, is_lasting ? &module->failure : NULL) : NAM_OK;
}

static nam_module *create(Site site, const char *call, const char *header, const char *name, bool is_text,
                          const char *const *flags) {
    USE_DEFAULT_FLOAT_ENVIRONMENT();
    if (check_call(site, call, name, is_text ? "source" : "path")) return NULL;
    modules_collect();
    nam_module *module = calloc(1, sizeof *module);
    nam_status status = module ? source_init(&module->source, name, is_text, flags, header) : no_host_memory();
    if (!(status ? report(NULL, site, status, NULL) : rebuild(module, site))) return module;
    nam_module_free(module);
    return NULL;
}

nam_module *nam_module_load_(NAM_SITE_, const char *header, const char *path, const char *const *flags) {
    return create(site_of(file, line), "nam_module_load", header, path, false, flags);
}

nam_module *nam_module_compile_(NAM_SITE_, const char *header, const char *source, const char *const *flags) {
    return create(site_of(file, line), "nam_module_compile", header, source, true, flags);
}

/* Unlike a mutex, this is free in a child that was forked while another thread reloaded. */
static void begin_reload(nam_module *module) {
    for (pid_t self = getpid(); atomic_exchange(&module->reloader, self) == self;) usleep(1000);
}

nam_status nam_module_reload_(NAM_SITE_, nam_module *module) {
    USE_DEFAULT_FLOAT_ENVIRONMENT();
    Site site = site_of(file, line);
    TRY(check_call(site, "nam_module_reload", module, "module"));
    begin_reload(module);
    nam_status status = NAM_OK;
    if (inputs_were_edited(&module->inputs, module->source.folder.at))
        status = rebuild(module, site);
    else if (module->failure.code)
        status = report(NULL, site, error_repeat(&module->failure), NULL);
    module->reloader = 0;
    modules_collect();
    return status;
}

void nam_module_free(nam_module *module) {
    USE_DEFAULT_FLOAT_ENVIRONMENT();
    if (!module) return;
    for (Found *found = module->found, *next; found; found = next) {
        next = found->next;
        free(found->reflection);
        free(found);
    }
    if (module->library) retire(module->library);
    source_free(&module->source);
    inputs_free(&module->inputs);
    free(module);
    modules_collect();
}

/* ---- Searching ---- */

uint64_t nam_module_version(const nam_module *module) {
    lock_modules();
    uint64_t version = module ? module->version : 0;
    unlock_modules();
    return version;
}

size_t nam_module_kernel_count(const nam_module *module) {
    lock_modules();
    size_t count = module ? module->library->nams.count : 0;
    unlock_modules();
    return count;
}

void *nam_module_symbol(const nam_module *module, const char *name) {
    if (!module || !name) return NULL;
    lock_modules();
    Library *library = module->library;
    library->pins++;
    unlock_modules();
    void *address = dlsym(library->handle, name);
    library->pins--;
    return address;
}

static Found *record_for(nam_module *module, const char *name) {
    Found *found = module->found;
    while (found && strcmp(found->name, name) != 0) found = found->next;
    if (found || !(found = calloc(1, sizeof *found + strlen(name) + 1))) return found;
    found->kernel.name = memcpy(found->name, name, strlen(name));
    found->module = module;
    found->next = module->found;
    return module->found = found;
}

/* Locked. */
static nam_status take(nam_module *module, const nam_entry_ *entry, const nam_kernel **kernel) {
    Found *found = record_for(module, nam_descriptor_name(entry->descriptor));
    if (!found) return no_host_memory();
    if (!found->reflection || !reflection_matches(found->reflection, entry->reflection)) {
        Reflection *fresh = reflection_new(entry->reflection);
        if (!fresh) return no_host_memory();
        free(found->reflection);
        found->reflection = fresh;
        found->kernel.parameters = fresh->parameters;
        found->kernel.parameter_count = fresh->block->parameters.count;
        found->kernel.version = module->version;
    }
    found->entry = entry;
    *kernel = &found->kernel;
    return NAM_OK;
}

static nam_status refuse_name(const nam_module *module, const char *name) {
    return failure(NAM_ERROR_NOT_A_NAM, "%s has no nam `%.200s`" HELP "check the spelling, and mark the function NAM",
                   source_title(&module->source), name);
}

const nam_kernel *nam_module_find_(NAM_SITE_, nam_module *module, const char *name) {
    Site site = site_of(file, line);
    if (check_call(site, "nam_module_find", module, "module") || check_call(site, "nam_module_find", name, "name"))
        return NULL;
    const nam_kernel *kernel = NULL;
    lock_modules();
    const nam_entry_ *entry = library_find(module->library, name);
    nam_status status = entry ? take(module, entry, &kernel) : refuse_name(module, name);
    unlock_modules();
    if (status) report(NULL, site, status, NULL);
    return kernel;
}

const nam_kernel *nam_module_kernel_at(nam_module *module, size_t index) {
    const nam_kernel *kernel = NULL;
    lock_modules();
    bool exists = module && index < module->library->nams.count;
    nam_status status = exists ? take(module, module->library->nams.at[index], &kernel) : NAM_OK;
    unlock_modules();
    if (status) report(NULL, (Site){0}, status, NULL);
    return kernel;
}

/* Locked. */
static nam_status refuse_stale(const Found *found) {
    const nam_module *module = found->module;
    return failure(NAM_ERROR_NOT_A_NAM, "a reload of %s has %s `%s`" HELP "find the nam in its module again",
                   source_title(&module->source),
                   library_find(module->library, found->name) ? "changed the parameters of" : "removed", found->name);
}

nam_status module_pin_kernel(const nam_kernel *kernel, uint64_t version, const nam_entry_ **entry, Library **library) {
    const Found *found = (const Found *)kernel;
    lock_modules();
    nam_status status = found->entry && (!version || version == kernel->version) ? NAM_OK : refuse_stale(found);
    *entry = found->entry;
    *library = found->module->library;
    if (!status) (*library)->pins++;
    unlock_modules();
    return status;
}
