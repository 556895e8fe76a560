/* The forms of `target update` that clang 19 gets wrong. It drops a stride unless a section follows it, scales a lower
 * bound by its stride, takes a row of unknown length for a whole one, and refuses a `declare target` variable that is
 * not exported. Such a directive is spelt out as updates of contiguous pieces through a pointer.
 *
 * For example, `#pragma omp target update from(a[1:n:2]) device(d)` becomes, on one line:
 *
 *     { begin(); { long index = (1), step = (2), left = (n); for (; left > 0; left--, index += step) {
 *           _Pragma("omp target update from(a[index : 1]) device(d)") } } end(); }
 *
 * If only the lengths of rows are in doubt, they are tested first, and whole rows get the directive as it was.
 * libnam-openmp refuses a stride that still reaches it. */
#include "driver/pragmas/reading.h"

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

static bool read_update(ClauseList clauses, Update *update) {
    EACH(clause, clauses) {
        const char *name = clause->name, *arguments = clause->arguments;
        if (equal(name, "nowait")) continue;
        if (!arguments) return false;
        if (equal(name, "to") || equal(name, "from"))
            read_motions(update, name, arguments);
        else if (equal(name, "depend"))
            buffer_printf(&update->dependences, " depend(%s)", arguments);
        else if (equal(name, "if") || equal(name, "device"))
            buffer_printf(&update->others, " %s(%s)", name, arguments);
        else
            return false;
    }
    return true;
}

/* A guess that errs towards yes, which costs nothing but the directive's `nowait`. */
static bool may_be_hidden(const PragmaSource *file, const Motion *motion) {
    const char *name = trimmed(motion->text, skip_name(motion->text));
    if (!*name || !strstr(file->text.at, "declare target")) return false;
    for (const char *at = file->text.at; !file->hides_all && (at = strstr(at, "static"));)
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

/* The loops run at once, as a task may. Between the two calls, their downloads share a wait. */
const char *spell_out_update(const PragmaSource *file, const char *clauses) {
    Update update = {0};
    Buffer condition = {0}, code = {0};
    bool shapes_an_array = strstr(clauses, "([");
    if (shapes_an_array || !read_update(read_clauses(clauses), &update)) return NULL;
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
