/* The command lines that namcc gives to clang and libclang. */
#ifndef NAM_DRIVER_COMMANDS_H
#define NAM_DRIVER_COMMANDS_H

#include "driver/options.h"

typedef enum { SIDE_HOST, SIDE_DEVICE } Side;

/* Appends any number of strings to a StringList. */
#define ADD(list, ...) \
    add_strings(&(list), (const char *const[]){__VA_ARGS__}, COUNT_OF(((const char *const[]){__VA_ARGS__})))
void add_strings(StringList *to, const char *const *strings, size_t count);

/* The file of this namcc. */
const char *own_path(void);

/* A path in the installation, or in the build tree, that this namcc belongs to. */
const char *installed(const char *relative);

/* Reads a source as one side does, and shows no warning. The caller adds what to make, and the source. */
StringList silent_command(const Options *o, Side s);

/* For open_view. */
StringList view_command(const Options *o, Side s);

/* Writes unoptimised bitcode to standard output. The caller adds the source. */
StringList bitcode_command(const Options *o, Side s);

/* Adds the flags that put these files among the dependencies which the user's command writes. */
void add_dependencies(StringList *flags, StringList files);

/* The user's own command, with namcc's defaults and `extra` flags for compiling. */
StringList output_command(const Options *o, StringList extra);

/* The user's own command, for its diagnostics and dependency files alone. */
StringList check_command(const Options *o, StringList extra);

#endif
