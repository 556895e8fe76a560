/* Errors. A construct has no way to return one, and OpenMP's rule is that the program then ends. */
#ifndef NAM_OPENMP_ERRORS_H
#define NAM_OPENMP_ERRORS_H

#include "clang.h"
#include "nam/error.h"

/* libnam's errors are placed at the user's construct, and never at a line of this library. */
#undef NAM_HERE_
#define NAM_HERE_ NULL, NAM_RELEASE_ *NAM_LINES_

/* Starts the last line of a message. */
#define HELP "\n  help: "

/* The construct that the thread is in, or NULL. */
extern _Thread_local const Ident *current_site;

/* While this is set, libnam's lack of memory is no error, and the call that met it just fails. */
extern _Thread_local bool tolerates_no_memory;

/* Both print an error at the current site. The second then ends the program. */
void complain(nam_status code, const char *format, ...) __attribute__((format(printf, 2, 3), cold));
_Noreturn void fatal(nam_status code, const char *format, ...) __attribute__((format(printf, 2, 3), cold));

/* The nam_options.on_error of all devices. */
void on_device_error(const nam_error *error, void *unused);

enum { NAME_BYTES = 256 };

/* An item as the user wrote it, in quotes, from one of Clauses.names. Lasts until the end of the enclosing block. */
#define NAME_TEXT(name) name_text(name, (char[NAME_BYTES]){0})
const char *name_text(const char *name, char text[NAME_BYTES]);

/* Gives back its argument, which came from an allocator, unless that is NULL. */
void *must_have(void *memory);

#endif
