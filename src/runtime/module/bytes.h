/* Runs of bytes, and the files that they come from. */
#ifndef NAM_RUNTIME_MODULE_BYTES_H
#define NAM_RUNTIME_MODULE_BYTES_H

#include "runtime/support/containers.h"

#include <limits.h>

/* Zero is empty. Once anything was added, a NUL follows the last byte. */
typedef LIST(char) Bytes;

nam_status bytes_add(Bytes *to, const void *bytes, size_t count);

/* With its NUL, which keeps it apart from the next. */
nam_status bytes_add_text(Bytes *to, const char *text);

/* Adds the whole of a regular file. */
nam_status bytes_add_file(Bytes *to, const char *path);

/* Writes to an open file. False, with errno set, on failure. */
bool bytes_write(int file, const char *bytes, size_t count);

uint64_t bytes_hash(Bytes bytes);
void bytes_free(Bytes *bytes);

/* A path as seen from a folder. It lasts until the end of the enclosing block, and is empty if it would be too long. */
#define PATH_IN(folder, path) path_in(folder, path, (char[PATH_MAX]){0})
const char *path_in(const char *folder, const char *path, char joined[PATH_MAX]);

#endif
