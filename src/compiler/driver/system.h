/* Child processes and files. Children are stopped and temporary files removed however namcc ends, short of SIGKILL. */
#pragma once

#include "support/diagnostic.h"
#include "support/text.h"

#include <stdlib.h>
#include <sys/types.h>

/* Prints `namcc: error: ...` and exits. */
#define fail(...) (print_diagnostic((Location){0}, "namcc: error", 0, __VA_ARGS__), exit(1))

/* Call first. */
void install_cleanup(void);

/* What that does at the end. Safe in a signal handler. */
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

/* These return the path of a new temporary file: one with these contents, an empty one, and a symbolic link. */
const char *temporary_file(Buffer contents);
static inline const char *empty_file(void) { return temporary_file((Buffer){0}); }
const char *temporary_link(const char *path);

/* The absolute path of a new temporary folder. Within one, the others make the folders on the way to a path, and make a
 * file there unless it exists: with these contents, or as a hard link to `original` if that is not NULL. */
const char *new_temporary_folder(void);
void make_temporary_folders(const char *path);
void write_temporary(const char *path, Buffer contents, const char *original);

/* Makes temporary the files that a child has left in such a folder. */
void adopt_temporaries(const char *folder);

/* Replaces a file in one step, or leaves it as it was. "-" is standard output. */
void save_file(const char *path, Buffer contents);

bool is_regular_file(const char *path);
bool same_file(const char *a, const char *b);

/* A key for a Map, which is the same for each name of a file. */
const void *file_key(const char *path);

/* Append strings, or a list of them, to a command. */
#define ADD(list, ...) \
    add_all(&(list), (StringList){(const char *[]){__VA_ARGS__}, COUNT_OF(((const char *[]){__VA_ARGS__})), 0})
static inline void add_all(StringList *to, StringList strings) {
    EACH(string, strings) PUSH(*to, *string);
}

/* Existing files for a child's standard streams; NULL leaves one as namcc's own. */
typedef struct {
    const char *input, *output, *errors;
} Streams;

/* Up to MOST_CHILDREN run at a time, beside namcc itself. finish_child waits for one, and returns its exit status. */
enum { MOST_CHILDREN = 16 };
pid_t start_child(StringList command, Streams files);
int finish_child(pid_t child);
static inline int run_child(StringList command, Streams files) { return finish_child(start_child(command, files)); }

/* Runs a child in silence. Its standard output, which is empty if it failed. */
const char *output_of(StringList command);
