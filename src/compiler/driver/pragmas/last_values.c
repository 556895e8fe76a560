/* Since OpenMP 5.0, a variable that is `lastprivate` or `linear` on a combined `target` construct is mapped `tofrom`.
 * clang passes a scalar by value all the same, which loses its last value. So the directive gets that clause:
 *
 *     target parallel for linear(j : 2)   =>   target parallel for linear(j : 2) map(tofrom : j) */
#include "driver/pragmas/reading.h"

#include <string.h>

/* The list of `linear(a, b : 2)`, of `linear(val(a, b) : 2)` or of `lastprivate(conditional : a, b)`. */
static const char *list_of(const Clause *clause) {
    const char *rest = clause->arguments, *list = take_part(&rest, ":");
    if (!equal(clause->name, "linear")) return *rest ? rest : list;
    const char *inside = strchr(list, '(');
    return inside ? inside + 1 : list;
}

/* Whether the program says itself how the variable gets to the device. */
static bool is_placed(ClauseList clauses, const char *variable) {
    static const char *const placing[] = {"map", "is_device_ptr", "has_device_addr"};
    EACH(clause, clauses) {
        if (!clause->arguments || !ANY_OF(equal, clause->name, placing)) continue;
        for (const char *items = list_of(clause); *items;) {
            const char *item = take_part(&items, ",");
            if (equal(trimmed(item, skip_name(item)), variable)) return true;
        }
    }
    return false;
}

const char *map_last_values(const char *text) {
    ClauseList clauses = read_clauses(text);
    Buffer maps = {0};
    EACH(clause, clauses) {
        if (!clause->arguments || !(equal(clause->name, "lastprivate") || equal(clause->name, "linear"))) continue;
        StringList variables = split_text(list_of(clause), " \t,)");
        EACH(variable, variables)
            if (!is_placed(clauses, *variable)) buffer_printf(&maps, " map(tofrom : %s)", *variable);
    }
    return maps.count ? format("#pragma omp target%s%s", text, maps.at) : NULL;
}
