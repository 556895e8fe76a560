/* Takes the text of a directive apart. */
#include "driver/pragmas/reading.h"

#include <ctype.h>
#include <string.h>

static const char blanks[] = " \t\r\f\v";

const char *skip_blanks(const char *at) { return at + strspn(at, blanks); }

static bool is_in_name(char c) { return isalnum((unsigned char)c) || c == '_'; }

const char *skip_name(const char *at) {
    while (is_in_name(*at)) at++;
    return at;
}

const char *trimmed(const char *begin, const char *end) {
    while (begin < end && strchr(blanks, *begin)) begin++;
    while (begin < end && strchr(blanks, end[-1])) end--;
    return format("%.*s", (int)(end - begin), begin);
}

const char *find_outside(const char *at, const char *stops) {
    for (int depth = 0, conditions = 0; *at; at++) {
        if (!depth && *at == ':' && conditions)
            conditions--;
        else if (!depth && strchr(stops, *at))
            break;
        conditions += !depth && *at == '?';
        depth += (strchr("([{", *at) != NULL) - (strchr(")]}", *at) != NULL);
    }
    return at;
}

const char *take_part(const char **at, const char *separator) {
    const char *begin = *at, *end = find_outside(begin, separator);
    *at = *end ? end + 1 : end;
    return trimmed(begin, end);
}

ClauseList read_clauses(const char *at) {
    ClauseList clauses = {0};
    while (*(at += strspn(at, " \t\r\f\v,"))) {
        Clause clause = {.name = trimmed(at, skip_name(at))};
        at = skip_blanks(skip_name(at));
        if (!*clause.name || (*at == '(' && !*find_outside(at + 1, ")"))) return (ClauseList){0};
        if (*at == '(') {
            at++;
            clause.arguments = take_part(&at, ")");
        }
        PUSH(clauses, clause);
    }
    return clauses;
}
