/* A source file's syntax tree, from libclang. A file has two: one with the host's macros, and one with the device's. */
#pragma once

#include "support/diagnostic.h"
#include "support/text.h"

#include <clang-c/Index.h>

typedef LIST(CXCursor) CursorList;

typedef struct {
    CXTranslationUnit unit; /* NULL if libclang rejected the command */
    const char *errors;     /* as clang would print them; NULL if there are none */
    CursorList functions;   /* the definitions, in order */
    CursorList nams;        /* those of them that are marked NAM or NAM_FAST */
} Ast;

/* Reads `text` as the file `path`. `command` is clang and its flags. Skipping the functions' bodies makes it cheap. */
Ast parse_ast(StringList command, const char *path, Buffer text, bool reads_bodies);
static inline void dispose_ast(const Ast *ast) { clang_disposeTranslationUnit(ast->unit); }

StringList included_files(const Ast *ast);

/* Whether a declaration, or an earlier one of the same thing, has this annotation of nam/mark.h. */
bool has_annotation(CXCursor declaration, const char *annotation);

/* Empty for what has no name. */
const char *cursor_name(CXCursor declaration);
Location cursor_location(CXCursor cursor);

/* Moves one of libclang's strings into the pool. */
const char *take_string(CXString string);
