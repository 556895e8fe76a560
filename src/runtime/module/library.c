/* A library's constructors register its nams with the libnam that it is bound to. In a program that holds a static
 * libnam, that is a second, shared one. It then only lends the entries: all else is done by the program's own. */
#include "library.h"

#include "abi/descriptor.h"

#include <dlfcn.h>
#include <errno.h>
#include <link.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

size_t nam_lend_entries_(const void *address, EntryTable *tables, size_t room, WatchFunction watch) {
    if (watch != watch_event) watch_delegate(watch);
    return registry_list(address, tables, room);
}

/* The child of a fork that came in the middle of dlopen or dlclose may crash in its own. So those hold this lock for
 * reading, and a fork for writing, unless it is a library's constructor that forks. */
static pthread_rwlock_t loader_lock = PTHREAD_RWLOCK_INITIALIZER;
static _Thread_local unsigned loader_depth;

static void before_fork(void) {
    if (!loader_depth) pthread_rwlock_wrlock(&loader_lock);
}

static void in_parent(void) {
    if (!loader_depth) pthread_rwlock_unlock(&loader_lock);
}

static void in_child(void) {
    pthread_rwlock_init(&loader_lock, NULL);
    if (loader_depth) pthread_rwlock_rdlock(&loader_lock);
}

/* Handlers that are added later run earlier. This one must precede those that take the locks which constructors need.
 */
static void watch_forks(void) { pthread_atfork(before_fork, in_parent, in_child); }

static void enter_loader(void) {
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, watch_forks);
    if (!loader_depth++) pthread_rwlock_rdlock(&loader_lock);
}

static void leave_loader(void) {
    if (!--loader_depth) pthread_rwlock_unlock(&loader_lock);
}

static bool fits(uint64_t offset, uint64_t size, Bytes image) {
    return offset <= image.count && size <= image.count - offset;
}

/* The loader would crash on a file that a linker has yet to finish. Linkers write the sections' headers last. */
static bool is_whole(Bytes image) {
    ElfW(Ehdr) head;
    if (!fits(0, sizeof head, image)) return false;
    memcpy(&head, image.at, sizeof head);
    if (memcmp(head.e_ident, ELFMAG, SELFMAG) != 0 ||
        !fits(head.e_shoff, (uint64_t)head.e_shnum * head.e_shentsize, image) ||
        !fits(head.e_phoff, head.e_phnum * sizeof(ElfW(Phdr)), image))
        return false;
    for (size_t i = 0; i < head.e_phnum; i++) {
        ElfW(Phdr) segment;
        memcpy(&segment, image.at + head.e_phoff + i * sizeof segment, sizeof segment);
        if (!fits(segment.p_offset, segment.p_filesz, image)) return false;
    }
    return true;
}

/* dlopen takes a library that it has loaded under the same name, and descriptors' numbers recur. So each name spells
 * a count in steps that lead nowhere. It has the process's own number, since a debugger opens it too. */
static void name_descriptor(int file, char name[PATH_MAX]) {
    static _Atomic uint64_t count;
    if (!realpath("/proc/self/fd", name)) strcpy(name, "/proc/self/fd");
    char *end = name + strlen(name);
    for (uint64_t bits = ++count; bits; bits /= 2) end = stpcpy(end, bits % 2 ? "/." : "//");
    sprintf(end, "/%d", file);
}

static nam_status refuse(const char *title, const char *name) {
    const char *reason = dlerror();
    if (!reason) return failure(NAM_ERROR_MODULE, "cannot load %s: the program is linked with -static", title);
    size_t length = strlen(name);
    if (!strncmp(reason, name, length) && reason[length] == ':') reason += length + 2;
    return failure(NAM_ERROR_MODULE, "cannot load %s: %s", title, reason);
}

/* A copy cannot find what lies beside the original, through $ORIGIN, unless that is loaded already. */
static void *open_beside(const char *name, const char *path) {
    void *original = dlopen(path, RTLD_NOW | RTLD_LOCAL);
    void *copy = dlopen(name, RTLD_NOW | RTLD_LOCAL);
    if (original) dlclose(original);
    return copy ?: dlopen(name, RTLD_NOW | RTLD_LOCAL); /* for dlerror, which dlclose has cleared */
}

static nam_status open_copy(Bytes image, const char *path, const char *title, void **handle) {
    if (!is_whole(image)) return failure(NAM_ERROR_MODULE, "%s is not a shared library, or only part of one", title);
    char name[PATH_MAX];
    int file = memfd_create("nam module", MFD_CLOEXEC);
    nam_status status = NAM_OK;
    if (file >= 0 && bytes_write(file, image.at, image.count)) {
        name_descriptor(file, name);
        enter_loader();
        *handle = dlopen(name, RTLD_NOW | RTLD_LOCAL);
        if (!*handle && path) *handle = open_beside(name, path);
        leave_loader();
        if (!*handle) status = refuse(title, name);
    } else {
        status = failure(NAM_ERROR_MODULE, "cannot copy %s into memory: %s", title, strerror(errno));
    }
    if (file >= 0) close(file);
    return status;
}

static nam_status find_tables(Library *library) {
    struct link_map *map;
    if (dlinfo(library->handle, RTLD_DI_LINKMAP, (void *)&map)) return NAM_OK;
    __typeof__(nam_lend_entries_) *lend = nam_lend_entries_;
    if (!registry_list(map->l_ld, NULL, 0)) lend = (__typeof__(lend))dlsym(library->handle, "nam_lend_entries_");
    size_t count = lend ? lend(map->l_ld, NULL, 0, watch_event) : 0;
    if (!count) return NAM_OK;
    TRY(RESERVE(library->tables, count));
    library->tables.count = lend(map->l_ld, library->tables.at, count, watch_event);
    return NAM_OK;
}

static const nam_descriptor *descriptor_of(const nam_entry_ *entry) { return entry->descriptor; }

static const nam_entry_ **place_of(const Library *library, const char *name) {
    for (size_t i = 0; i < library->nams.count; i++)
        if (!strcmp(nam_descriptor_name(descriptor_of(library->nams.at[i])), name)) return &library->nams.at[i];
    return NULL;
}

const nam_entry_ *library_find(const Library *library, const char *name) {
    const nam_entry_ **place = place_of(library, name);
    return place ? *place : NULL;
}

/* Of nams with one name, an external one wins, and otherwise the first source's. OpenMP's regions are left out. */
static nam_status add_nam(Library *library, const nam_entry_ *entry) {
    if (!entry->reflection) return NAM_OK;
    const nam_entry_ **place = place_of(library, nam_descriptor_name(descriptor_of(entry)));
    if (place && (descriptor_of(*place)->flags & ~descriptor_of(entry)->flags & NAM_IS_STATIC)) *place = entry;
    if (place) return NAM_OK;
    TRY(RESERVE(library->nams, 1));
    library->nams.at[library->nams.count++] = entry;
    return NAM_OK;
}

static nam_status list_nams(Library *library, const char *path, const char *title) {
    TRY(find_tables(library));
    for (size_t i = library->tables.count; i-- > 0;) {
        EntryTable table = library->tables.at[i];
        if (descriptor_of(table.entries)->fingerprint != nam_abi_fingerprint)
            return failure(NAM_ERROR_NOT_A_NAM, "%s was compiled by another release of Nam" REBUILD_HELP, title);
        for (size_t k = 0; k < table.count; k++) TRY(add_nam(library, &table.entries[k]));
    }
    if (library->nams.count || !path) return NAM_OK;
    return failure(NAM_ERROR_NOT_A_NAM,
                   "%s has no nams" HELP "mark them NAM, and build the library with the namcc of Nam " NAM_VERSION,
                   title);
}

nam_status library_open(Bytes image, const char *path, const char *title, Library **library) {
    Library *made = calloc(1, sizeof *made);
    if (!made) return no_host_memory();
    made->hash = bytes_hash(image);
    nam_status status = open_copy(image, path, title, &made->handle);
    if (!status) status = list_nams(made, path, title);
    if (status)
        library_close(made);
    else
        *library = made;
    return status;
}

void library_close(Library *library) {
    enter_loader();
    if (library->handle) dlclose(library->handle);
    leave_loader();
    free(library->tables.at);
    free((void *)library->nams.at);
    free(library);
}
