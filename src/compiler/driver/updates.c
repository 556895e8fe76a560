/* For example, `#pragma omp target update from(a[1:n:2]) device(d)` becomes, on one line:
 *
 *     { begin(); { long index = (1), step = (2), left = (n); for (; left > 0; left--, index += step) {
 *           _Pragma("omp target update from(a[index : 1]) device(d)") } } end(); }
 *
 * If only the lengths of rows are in doubt, they are tested first, and whole rows get the directive as it was.
 * This works on text before macros are expanded. What it cannot read it leaves alone, and libnam-openmp refuses a
 * stride that reaches it. */
#include "driver/updates.h"

#include <ctype.h>
#include <string.h>

/* One pair of brackets. Parts that were left out are empty. */
typedef struct {
    const char *before; /* the text since the pair before */
    const char *first, *count, *step;
    bool is_section;
} Subscript;

typedef struct {
    const char *clause; /* "to(present: " */
    const char *text, *after;
    LIST(Subscript) subscripts;
    bool may_be_hidden; /* its variable may be `declare target`, and not exported */
} Motion;

typedef struct {
    LIST(Motion) motions;
    Buffer dependences, others; /* clauses */
} Update;

typedef struct {
    const char *text;
    bool hides_all;
} File;

static const char blanks[] = " \t\r\f\v";

static const char *skip_blanks(const char *at) { return at + strspn(at, blanks); }

static bool is_in_name(char c) { return isalnum((unsigned char)c) || c == '_'; }

static const char *skip_name(const char *at) {
    while (is_in_name(*at)) at++;
    return at;
}

static const char *trimmed(const char *begin, const char *end) {
    while (begin < end && strchr(blanks, *begin)) begin++;
    while (begin < end && strchr(blanks, end[-1])) end--;
    return format("%.*s", (int)(end - begin), begin);
}

/* The first of `stops` that is in no brackets and belongs to no `?:`, or else the end of the text. */
static const char *find_outside(const char *at, const char *stops) {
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

/* Takes the text up to the next separator, and steps past that. */
static const char *take_part(const char **at, const char *separator) {
    const char *begin = *at, *end = find_outside(begin, separator);
    *at = *end ? end + 1 : end;
    return trimmed(begin, end);
}

static Motion read_motion(const char *clause, const char *text) {
    Motion motion = {clause, text, .after = text};
    while (*find_outside(motion.after, "[")) {
        Subscript subscript = {.before = take_part(&motion.after, "[")};
        const char *inside = take_part(&motion.after, "]");
        subscript.is_section = *find_outside(inside, ":");
        subscript.first = take_part(&inside, ":");
        subscript.count = take_part(&inside, ":");
        subscript.step = take_part(&inside, ":");
        PUSH(motion.subscripts, subscript);
    }
    return motion;
}

static void read_motions(Update *update, const char *name, const char *list) {
    const char *clause = format("%s(", name);
    if (*find_outside(list, ":")) clause = format("%s%s: ", clause, take_part(&list, ":"));
    while (*list) PUSH(update->motions, read_motion(clause, take_part(&list, ",")));
}

static bool read_clauses(const char *at, Update *update) {
    while (*(at += strspn(at, " \t\r\f\v,"))) {
        const char *begin = at;
        at = skip_name(at);
        const char *name = trimmed(begin, at);
        if (equal(name, "nowait") && *skip_blanks(at) != '(') continue;
        at = skip_blanks(at);
        if (*at != '(' || !*find_outside(at + 1, ")")) return false;
        at++;
        const char *arguments = take_part(&at, ")");
        if (equal(name, "to") || equal(name, "from"))
            read_motions(update, name, arguments);
        else if (equal(name, "depend"))
            buffer_printf(&update->dependences, " depend(%s)", arguments);
        else if (equal(name, "if") || equal(name, "device"))
            buffer_printf(&update->others, " %s(%s)", name, arguments);
        else if (!equal(name, "nowait"))
            return false;
    }
    return true;
}

/* A guess that errs towards yes, which costs nothing but the directive's `nowait`. */
static bool may_be_hidden(const File *file, const Motion *motion) {
    const char *name = trimmed(motion->text, skip_name(motion->text));
    if (!*name || !strstr(file->text, "declare target")) return false;
    for (const char *at = file->text; !file->hides_all && (at = strstr(at, "static"));)
        for (const char *end = find_outside(at, ";{"), *after; at < end; at = MAX(after, at + 1))
            if ((size_t)((after = skip_name(at)) - at) == strlen(name) && starts_with(at, name)) return true;
    return file->hides_all;
}

/* The array that a subscript indexes, for sizeof. */
static const char *array_of(const Motion *motion, const Subscript *subscript) {
    Buffer text = {0};
    for (const Subscript *outer = motion->subscripts.at; outer < subscript; outer++)
        buffer_printf(&text, "%s[0]", outer->before);
    buffer_printf(&text, "%s", subscript->before);
    return text.at;
}

static const char *length_of(const Motion *motion, const Subscript *subscript) {
    const char *array = array_of(motion, subscript);
    return format("(long)(sizeof(%s) / sizeof(%s[0]))", array, array);
}

/* Adds the conditions under which clang can take an item as it is. Returns false if there are none such. */
static bool add_conditions(Buffer *condition, const Motion *motion) {
    bool follows_section = false;
    EACH(subscript, motion->subscripts) {
        if (*subscript->step || (follows_section && !subscript->is_section)) return false;
        if (follows_section && *subscript->count)
            buffer_printf(condition, "(long)(%s) == %s && ", subscript->count, length_of(motion, subscript));
        else if (follows_section && *subscript->first)
            buffer_printf(condition, "!(%s) && ", subscript->first);
        follows_section |= subscript->is_section;
    }
    return !motion->may_be_hidden;
}

static void add_pragma(Buffer *code, const char *text) {
    buffer_printf(code, " _Pragma(\"omp ");
    for (; *text; text++) buffer_printf(code, "%s%c", strchr("\"\\", *text) ? "\\" : "", *text);
    buffer_printf(code, "\") ");
}

static const char *first_of(const Subscript *section) {
    return format("(long)(%s)", *section->first ? section->first : "0");
}

static const char *step_of(const Subscript *section) {
    return format("(long)(%s)", *section->step ? section->step : "1");
}

static const char *count_of(const Motion *motion, const Subscript *section) {
    if (*section->count) return format("(long)(%s)", section->count);
    const char *step = step_of(section);
    return format("(%s - %s + %s - 1) / %s", length_of(motion, section), first_of(section), step, step);
}

/* Opens a loop over a section's indices, with two braces, and gives the expression for the index. */
static const char *open_loop(Buffer *code, const Motion *motion, const Subscript *section, int depth) {
    const char *index = format("nam_index%d_", depth), *step = format("nam_step%d_", depth);
    const char *left = format("nam_left%d_", depth);
    buffer_printf(code, "{ long %s = %s, %s = %s, %s = %s; ", index, first_of(section), step, step_of(section), left,
                  count_of(motion, section));
    buffer_printf(code, "for (; %s > 0; %s--, %s += %s) { ", left, left, index, step);
    return index;
}

static void add_loops(Buffer *code, const Motion *motion, const char *other_clauses) {
    Buffer piece = {0};
    int loops = 0;
    buffer_printf(code, "{ ");
    if (motion->may_be_hidden)
        buffer_printf(code, "__extension__ __auto_type nam_start_ = &(%s)%s; ",
                      motion->subscripts.count ? motion->subscripts.at->before : motion->text,
                      motion->subscripts.count ? "[0]" : "");
    EACH(subscript, motion->subscripts) {
        bool is_last = subscript == motion->subscripts.at + motion->subscripts.count - 1;
        const char *inside = subscript->first;
        if (subscript->is_section && (*subscript->step || !is_last))
            inside = format("%s%s", open_loop(code, motion, subscript, loops++), is_last ? " : 1" : "");
        else if (subscript->is_section)
            inside = format("%s : %s", first_of(subscript), count_of(motion, subscript));
        buffer_printf(&piece, "%s[%s]", motion->may_be_hidden && !piece.count ? "nam_start_" : subscript->before,
                      inside);
    }
    buffer_printf(&piece, "%s", motion->may_be_hidden && !piece.count ? "nam_start_[0 : 1]" : motion->after);
    add_pragma(code, format("target update %s%s)%s", motion->clause, piece.at, other_clauses));
    while (loops--) buffer_printf(code, "} } ");
    buffer_printf(code, "%s} ", motion->may_be_hidden ? "(void)nam_start_; " : "");
}

/* NULL if clang can take the directive as it is. The loops run at once, as a task may. Between the two calls, their
 * downloads share a wait. */
static const char *spell_out(const File *file, const char *clauses) {
    Update update = {0};
    Buffer condition = {0}, code = {0};
    bool shapes_an_array = strstr(clauses, "([");
    if (shapes_an_array || !read_clauses(clauses, &update)) return NULL;
    EACH(motion, update.motions) motion->may_be_hidden = may_be_hidden(file, motion);
    bool may_stay = true;
    EACH(motion, update.motions) may_stay &= add_conditions(&condition, motion);
    if (may_stay && !condition.count) return NULL;
    if (may_stay) {
        buffer_printf(&code, "if (%s1) {", condition.at);
        add_pragma(&code, format("target update %s", clauses));
        buffer_printf(&code, "} else ");
    }
    buffer_printf(&code, "{ void nam_omp_begin_pieces_(void), nam_omp_end_pieces_(void); ");
    if (update.dependences.count) add_pragma(&code, format("task if(0)%s", update.dependences.at));
    buffer_printf(&code, "{} nam_omp_begin_pieces_(); ");
    EACH(motion, update.motions) add_loops(&code, motion, update.others.count ? update.others.at : "");
    buffer_printf(&code, "nam_omp_end_pieces_(); }");
    return code.at;
}

/* The length of a backslash and the end of its line, or 0. */
static size_t splice_length(const char *at) { return starts_with(at, "\\\n") ? 2 : starts_with(at, "\\\r\n") ? 3 : 0; }

static const char *end_of_line(const char *at, const char *end) {
    while (at < end && *at != '\n') at += splice_length(at) ?: 1;
    return at;
}

/* The line without splices and comments, or NULL if a comment reaches beyond it. */
static const char *plain_line(const char *at, const char *end) {
    Buffer spliced = {0}, plain = {0};
    for (; at < end; at += splice_length(at) ?: 1)
        if (!splice_length(at)) PUSH(spliced, *at);
    PUSH(spliced, 0);
    for (at = spliced.at; *at && !starts_with(at, "//"); at++) {
        bool is_comment = starts_with(at, "/*");
        if (starts_with(at, "*/") || (is_comment && !(at = strstr(at + 2, "*/")))) return NULL;
        PUSH(plain, is_comment ? ' ' : *at);
        at += is_comment;
    }
    PUSH(plain, 0);
    return plain.at;
}

/* The clauses of the line's `target update`, or NULL. */
static const char *clauses_of(const char *line, const char *end) {
    static const char *const words[] = {"#", "pragma", "omp", "target", "update"};
    const char *at = *skip_blanks(line) == '#' ? plain_line(line, end) : NULL;
    for (size_t i = 0; at && i < COUNT_OF(words); i++) {
        at = skip_blanks(at);
        at = starts_with(at, words[i]) ? at + strlen(words[i]) : NULL;
    }
    return at;
}

Buffer spell_out_updates(Buffer source, bool hides_all) {
    if (!source.count) return source;
    Buffer result = {0};
    const char *copied = source.at, *end = source.at + source.count;
    for (const char *line = source.at, *next; line < end; line = next + 1) {
        next = end_of_line(line, end);
        const char *clauses = clauses_of(line, next),
                   *code = clauses ? spell_out(&(File){source.at, hides_all}, clauses) : NULL;
        if (!code) continue;
        buffer_append(&result, copied, (size_t)(line - copied));
        buffer_printf(&result, "%s", code);
        for (; line < next; line++)
            if (*line == '\n') buffer_printf(&result, "\n");
        copied = next;
    }
    if (!result.count) return source;
    buffer_append(&result, copied, (size_t)(end - copied));
    return result;
}
