/* Finds a nam by its function's address, which the dynamic linker makes ambiguous in two ways. Where several objects
 * define one name, all their entries hold the winner's address, so only the object that holds the function is searched.
 * And a program that is not position-independent knows a library's function by a PLT entry, which is found by its
 * symbol. */
#include "registry.h"

#include "abi/descriptor.h"

#include <dlfcn.h>
#include <link.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <string.h>
#include <sys/auxv.h>

typedef struct Module {
    struct Module *next;
    const nam_entry_ *entries;
    size_t count;
    const void *object; /* the base of the program or library */
    bool is_foreign;    /* another release compiled it, so its entries cannot be read */
} Module;

/* Where an address lies. */
typedef struct {
    const void *object;
    const char *import; /* the symbol, if it is a PLT entry */
} Origin;

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static Module *modules;
static atomic_bool incomplete;

static void lock_modules(void) { pthread_mutex_lock(&lock); }
static void unlock_modules(void) { pthread_mutex_unlock(&lock); }

/* A forked child keeps the list, so a fork waits until no thread is changing it. */
__attribute__((constructor)) static void watch_forks(void) {
    pthread_atfork(lock_modules, unlock_modules, unlock_modules);
}

/* Takes the dynamic loader's lock, under which objects register. So never call this with the registry's lock. */
static Origin origin_of(const void *address) {
    Dl_info info;
    const ElfW(Sym) *symbol = NULL;
    if (!dladdr1(address, &info, (void **)&symbol, RTLD_DL_SYMENT)) return (Origin){0};
    return (Origin){info.dli_fbase, symbol && symbol->st_shndx == SHN_UNDEF ? info.dli_sname : NULL};
}

/* The program's own constructors have not run yet, so each pointer still has its initialiser's value. */
static void note_initial_pointers(const nam_entry_ *entry) {
    const nam_descriptor *descriptor = entry->descriptor;
    const nam_global *globals = nam_descriptor_array(descriptor, descriptor->globals);
    const nam_slot *slots = nam_descriptor_array(descriptor, descriptor->slots);
    for (uint32_t i = 0, holder = 0; i < descriptor->slots.count; i++) {
        if (!(slots[i].flags & NAM_SLOT_PRESET)) continue;
        while (holder + 1 < descriptor->globals.count && globals[holder + 1].offset <= slots[i].offset) holder++;
        if (entry->globals[holder])
            memcpy(&entry->initial_pointers[i],
                   (char *)entry->globals[holder]() + slots[i].offset - globals[holder].offset, sizeof(uintptr_t));
    }
}

void registry_add(const nam_entry_ *entries, size_t count) {
    bool is_foreign = ((const nam_descriptor *)entries->descriptor)->fingerprint != nam_abi_fingerprint;
    for (size_t i = 0; i < count && !is_foreign; i++) note_initial_pointers(&entries[i]);
    Module *module = malloc(sizeof *module);
    if (!module) {
        incomplete = true;
        return;
    }
    const void *object = origin_of(entries).object;
    pthread_mutex_lock(&lock);
    *module = (Module){modules, entries, is_foreign ? 0 : count, object, is_foreign};
    modules = module;
    pthread_mutex_unlock(&lock);
}

bool registry_remove(const nam_entry_ *entries) {
    pthread_mutex_lock(&lock);
    Module **link = &modules;
    while (*link && (*link)->entries != entries) link = &(*link)->next;
    Module *module = *link;
    if (module) *link = module->next;
    pthread_mutex_unlock(&lock);
    bool was_usable = module && !module->is_foreign;
    free(module);
    return was_usable;
}

size_t registry_list(const void *address, EntryTable *tables, size_t room) {
    const void *object = origin_of(address).object;
    size_t count = 0;
    pthread_mutex_lock(&lock);
    for (const Module *module = modules; module; module = module->next)
        if (module->object == object && count++ < room)
            tables[count - 1] = (EntryTable){module->entries, module->count};
    pthread_mutex_unlock(&lock);
    return count;
}

bool is_in_library(const void *address) {
    return origin_of(address).object != origin_of((const void *)getauxval(AT_PHDR)).object;
}

static bool is_exported_as(const nam_descriptor *descriptor, const char *symbol) {
    return !(descriptor->flags & NAM_IS_STATIC) && !strcmp(nam_descriptor_name(descriptor), symbol);
}

/* Of the libraries that a PLT entry could mean, the one that registered last is nearest the program. */
static const nam_entry_ *search(nam_function_ function, Origin origin) {
    for (const Module *module = modules; module; module = module->next) {
        if (!origin.import && module->object != origin.object) continue;
        for (const nam_entry_ *entry = module->entries; entry < module->entries + module->count; entry++)
            if (entry->function == function || (origin.import && is_exported_as(entry->descriptor, origin.import)))
                return entry;
    }
    return NULL;
}

static bool may_be_foreign(Origin origin) {
    for (const Module *module = modules; module; module = module->next)
        if (module->is_foreign && (origin.import || module->object == origin.object)) return true;
    return false;
}

nam_status registry_find(nam_function_ function, const char *name, const nam_entry_ **entry) {
    Origin origin = origin_of((const void *)function);
    pthread_mutex_lock(&lock);
    *entry = search(function, origin);
    bool is_foreign = !*entry && may_be_foreign(origin);
    pthread_mutex_unlock(&lock);
    if (*entry) return NAM_OK;
    if (incomplete) return no_host_memory();
    if (is_foreign)
        return failure(NAM_ERROR_NOT_A_NAM, "`%s` was compiled by another release of Nam" REBUILD_HELP, name);
    return failure(
        NAM_ERROR_NOT_A_NAM,
        "`%s` is not a nam" HELP
        "mark it NAM and compile its file with namcc; a program that loads it from a library needs -shared-libnam",
        name);
}
