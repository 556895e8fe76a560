/* E0009, barrier divergence: all cells of a tile must reach the same nam_sync, and all cells of a subgroup the same
 * subgroup operation. So this is an error, which is reported at once and not deferred:
 *
 *     if (s->x < n) nam_sync(s);
 *
 * If subgroups agree only in a tile whose rows are whole subgroups, the nam is flagged NAM_NEEDS_SUBGROUP_ROWS. */
#include "diagnose/diagnose.h"

#include "analysis/calls.h"
#include "ir/source.h"

static const char tile_help[] =
    "let every cell reach it, and guard only the work: `if (nam_in_bounds(s)) { ... } nam_sync(s);`. "
    "If the condition is the same in all cells, say so with nam_uniform(x)";
static const char subgroup_help[] =
    "let every lane reach it, and move the condition into the value: `nam_any(s, active && found)`. To choose whole "
    "subgroups, branch on nam_subgroup_index(s), on s->x / nam_subgroup_size(s), or on a nam_broadcast";

static void report_divergence(Kernel *nam, Value call, Value branch, Scope scope) {
    const char *cells = scope == SCOPE_TILE ? "cells of a tile" : "cells of a subgroup";
    const char *what = is_call_to(call, INTRINSIC_SYNC) ? "nam_sync"
                       : is_subgroup_operation(call)    ? "a subgroup operation"
                                                        : format("`%s`, which has a collective,", callee_name(call));
    DeferredError error = {E_DIVERGENT_COLLECTIVE, format("only some %s may reach %s here", cells, what),
                           scope == SCOPE_TILE ? tile_help : subgroup_help};
    /* The condition may come from a helper that only the link will show to be uniform. */
    if (nam->job->links_later && attribute_text(entry_of(nam), DEPENDS_ON_LINK_MARK))
        return defer_error(nam, call, error);
    if (!begin_report(nam, call, error.code, error.message)) return;
    Value condition = operand(branch, 0);
    Location at = LLVMIsAInstruction(condition) ? location_of(condition) : (Location){0};
    report_note(at.file ? at : location_of(branch), "this condition differs between the %s", cells);
    report_help("%s", error.help);
}

static bool is_barrier(Value call) { return is_call_to(call, INTRINSIC_SYNC); }

/* Those of the calls that only some cells of the scope may reach. */
static ValueList divergent_calls(const DivergenceInfo *found, ValueList calls) {
    ValueList divergent = {0};
    EACH(call, calls)
        if (divergence_at(found, block_of(*call)).controlling_branch) PUSH(divergent, *call);
    return divergent;
}

/* Each scope is analysed only if the one before has left some calls in doubt. */
static void check_subgroup_operations(Kernel *nam, PointsTo *origins, ValueList calls) {
    if (calls.count) calls = divergent_calls(find_cell_divergence(nam, origins, SCOPE_SUBGROUP), calls);
    if (!calls.count) return;
    nam->flags |= NAM_NEEDS_SUBGROUP_ROWS;
    const DivergenceInfo *found = find_cell_divergence(nam, origins, SCOPE_SUBGROUP_IN_ROW);
    calls = divergent_calls(found, calls);
    EACH(call, calls)
        report_divergence(nam, *call, divergence_at(found, block_of(*call)).controlling_branch, SCOPE_SUBGROUP);
}

void check_collectives(Kernel *nam) {
    /* OpenMP has the same rule, but no way for a program to say that a condition is uniform. */
    if (!(nam->flags & NAM_IS_COLLECTIVE) || nam->signature->is_region) return;
    Map collective = functions_reaching(nam->module, is_collective),
        waiting = functions_reaching(nam->module, is_barrier);
    PointsTo *origins = find_origins(nam);
    const DivergenceInfo *found = find_cell_divergence(nam, origins, SCOPE_TILE);
    ValueList in_doubt = {0};
    EACH_IN_MODULE(call, nam->module) {
        if (!is_collective(call) && !set_has(&collective, callee_of(call))) continue;
        Value branch = divergence_at(found, block_of(call)).controlling_branch;
        if (branch && (is_barrier(call) || set_has(&waiting, callee_of(call))))
            report_divergence(nam, call, branch, SCOPE_TILE);
        else if (branch)
            PUSH(in_doubt, call);
    }
    if (!nam->has_errors) check_subgroup_operations(nam, origins, in_doubt);
}
