/* One version of a module's code, loaded into the process. */
#ifndef NAM_RUNTIME_MODULE_LIBRARY_H
#define NAM_RUNTIME_MODULE_LIBRARY_H

#include "bytes.h"
#include "runtime/cpu/races.h"
#include "runtime/kernel/registry.h"

#include <stdatomic.h>

typedef struct Library {
    void *handle;
    uint64_t hash;                 /* of its image */
    LIST(EntryTable) tables;       /* one for each of its objects */
    LIST(const nam_entry_ *) nams; /* one for each name */
    atomic_uint pins;              /* launches that have chosen one of its nams, and have yet to tell a device */
    struct Library *next;          /* among those that wait to be closed */
} Library;

/* Loads a private copy of a shared library, whose file may then change. `path` is that file, or NULL if namcc has just
 * built it. Both take the dynamic loader's lock, and run the library's own code, so call them with no lock held. */
nam_status library_open(Bytes image, const char *path, const char *title, Library **library);
void library_close(Library *library);

/* NULL if it has no such nam. */
const nam_entry_ *library_find(const Library *library, const char *name);

/* For another copy of libnam, through dlsym: registry_list, and watch_delegate. */
NAM_API size_t nam_lend_entries_(const void *address, EntryTable *tables, size_t room, WatchFunction watch);

#endif
