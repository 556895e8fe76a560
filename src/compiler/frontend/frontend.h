/* The front end: from the nams of a view to their signatures, and from those to the C that namcc appends to a file. */
#ifndef NAM_FRONTEND_FRONTEND_H
#define NAM_FRONTEND_FRONTEND_H

#include "compile.h"
#include "frontend/view.h"
#include "kernel/signature.h"

/* Returns false if it reported an error. */
bool read_signatures(const View *host, SignatureList *nams);

/* Checks that each nam's parameters, and all that they point at, are laid out alike in the two views. Returns false if
 * it reported an error. */
bool check_layouts(const View *host, const View *device);

/* Needs a view of the variable's file, with its functions' bodies. */
void find_slots_of_global(const View *device, GlobalVariable *variable);

/* The entry wrappers of compile.h. */
const char *device_glue(SignatureList nams);

/* The descriptors, executors and stubs, and their registration; see the end of nam/flow.h. */
const char *host_glue(SignatureList nams, const DeviceCode *device, const uint64_t *file_hashes);

/* Functions by which other files' nams find these static variables. A file is known by the hash of its text, and
 * `file_hashes` has one for each number that a GlobalVariable's file may have. */
const char *export_glue(StringList statics, uint64_t file_hash);

#endif
