/* Child processes and files. Children are stopped and temporary files removed however namcc ends, short of SIGKILL. */
#ifndef NAM_DRIVER_SYSTEM_H
#define NAM_DRIVER_SYSTEM_H

#include "support/text.h"

/* Prints `namcc: error: ...` and exits. */
_Noreturn void fail(const char *pattern, ...) __attribute__((format(printf, 1, 2)));

/* Call first. */
void install_cleanup(void);

/* Stops the child and removes the temporary files. Safe in a signal handler. */
void clean_up(void);

/* The whole file; fails if it cannot be read. */
Buffer load_file(const char *path);

/* A file that may be too large to copy. It is empty if it is no regular file, or cannot be read. */
typedef struct {
    const char *at;
    size_t size;
} Mapping;

Mapping map_file(const char *path);
void unmap_file(Mapping file);

const char *temporary_folder(void);

/* The path of a new temporary file with these contents. */
const char *temporary_file(Buffer contents);

/* The path of a new temporary symbolic link to a file. */
const char *temporary_link(const char *path);

/* Replaces a file in one step, or leaves it as it was. "-" is standard output. */
void save_file(const char *path, Buffer contents);

bool same_file(const char *a, const char *b);

/* Existing files for a child's standard streams; NULL leaves one as namcc's own. */
typedef struct {
    const char *input, *output, *errors;
} Streams;

/* One child runs at a time, beside namcc itself. finish_child waits for it, and returns its exit status. */
void start_child(StringList command, Streams files);
int finish_child(void);

/* Runs a child in silence. Its standard output, which is empty if it failed. */
Buffer output_of(StringList command);

#endif
