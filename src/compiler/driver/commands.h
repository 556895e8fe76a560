/* The command lines that namcc gives to clang and libclang. */
#ifndef NAM_DRIVER_COMMANDS_H
#define NAM_DRIVER_COMMANDS_H

#include "driver/options.h"

typedef enum { SIDE_HOST, SIDE_DEVICE } side;

/* Appends any number of strings to a string_list. */
#define ADD(list, ...) \
    add_strings(&(list), (const char *const[]){__VA_ARGS__}, COUNT_OF(((const char *const[]){__VA_ARGS__})))
void add_strings(string_list *to, const char *const *strings, size_t count);

/* A path in the installation, or in the build tree, that this namcc belongs to. */
const char *installed(const char *relative);

/* For open_view. */
string_list view_command(const options *o, side s);

/* Writes unoptimised bitcode to standard output. The caller adds the source. */
string_list bitcode_command(const options *o, side s);

/* The user's own command, with namcc's defaults, `extra` flags for compiling, and the runtime if it links. */
string_list output_command(const options *o, string_list extra);

/* The user's own command, for its diagnostics and dependency files alone. */
string_list check_command(const options *o, string_list extra);

#endif
