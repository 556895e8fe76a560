/* The files that a run of clang has read. */
#ifndef NAM_DRIVER_DEPENDENCIES_H
#define NAM_DRIVER_DEPENDENCIES_H

#include "support/text.h"

/* Makes the command list the files that it reads. Returns the path of that list. */
const char *request_dependencies(StringList *command, bool with_system_headers);

/* The files of such a list, in the order in which clang met them. */
StringList read_dependencies(const char *list);

/* Whether the list has this path, but for a leading "./", which clang drops from dependencies. */
bool lists_path(StringList paths, const char *path);

#endif
