/* What the files of this folder share. Each text is one line of a source, without comments. */
#pragma once

#include "driver/pragmas/pragmas.h"

/* reading.c */
const char *skip_blanks(const char *at);
const char *skip_name(const char *at);
const char *trimmed(const char *begin, const char *end);

/* The first of `stops` that is in no brackets and belongs to no `?:`, or else the end of the text. */
const char *find_outside(const char *at, const char *stops);

/* Takes the text up to the next separator, and steps past that. */
const char *take_part(const char **at, const char *separator);

/* A clause, or a word of a combined construct's name. */
typedef struct {
    const char *name;
    const char *arguments; /* NULL if it has no brackets */
} Clause;

/* The list is empty if the text is anything else. */
typedef LIST(Clause) ClauseList;
ClauseList read_clauses(const char *at);

/* updates.c and last_values.c. Each takes what follows `target update` or `target`, and gives the directive's
 * replacement, or NULL if clang can take it as it is. */
const char *spell_out_update(const PragmaSource *file, const char *clauses);
const char *map_last_values(const char *text);
