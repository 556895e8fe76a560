/* The front end: from the nams of a view to their signatures, and from those to the C that namcc appends to a file. */
#ifndef NAM_FRONTEND_FRONTEND_H
#define NAM_FRONTEND_FRONTEND_H

#include "compile.h"
#include "frontend/signature.h"
#include "frontend/view.h"

/* Returns false if it reported an error. */
bool read_signatures(const View *host, SignatureList *nams);

/* Checks that each nam's parameters, and all that they point at, are laid out alike in the two views. Returns false if
 * it reported an error. */
bool check_layouts(const View *host, const View *device);

/* The entry wrappers of compile.h. */
const char *device_glue(SignatureList nams);

/* The descriptors, executors and stubs, and their registration; see the end of nam/flow.h. */
const char *host_glue(SignatureList nams, const DeviceCode *device);

#endif
