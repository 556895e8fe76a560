/* A view is one reading of a source file through libclang, as the host or as the device sees it. */
#ifndef NAM_FRONTEND_VIEW_H
#define NAM_FRONTEND_VIEW_H

#include "support/diagnostic.h"
#include "support/text.h"

#include <clang-c/Index.h>

typedef LIST(CXCursor) CursorList;

typedef struct {
    CXTranslationUnit unit; /* NULL if libclang refused the command */
    const char *errors;     /* as clang would print them; NULL if there are none */
    CursorList nams;        /* their definitions, in order */
} View;

/* Reads `text` as the file `path`. `command` is clang and its flags. Skipping the functions' bodies makes it cheap. */
View open_view(StringList command, const char *path, Buffer text, bool reads_bodies);
void close_view(View *v);

StringList included_files(const View *v);

/* Whether a declaration, or an earlier one of the same thing, has this annotation of nam/mark.h. */
bool has_mark(CXCursor declaration, const char *mark);

/* Empty for what has no name. */
const char *cursor_name(CXCursor declaration);
Location cursor_location(CXCursor cursor);

/* Moves one of libclang's strings into the pool. */
const char *take_string(CXString string);

#endif
