/* E0009, barrier divergence: all cells of a tile must reach the same nam_sync or subgroup operation. So this is an
 * error, which is reported at once and not deferred:
 *
 *     if (s->x < n) nam_sync(s);
 */
#include "diagnose/diagnose.h"

#include "analysis/calls.h"
#include "ir/source.h"

static void report_divergence(Kernel *nam, Value call, Value branch) {
    const char *what = is_call_to(call, INTRINSIC_SYNC) ? "nam_sync"
                       : is_subgroup_operation(call)    ? "a subgroup operation"
                                                        : format("`%s`, which has a collective,", callee_name(call));
    DeferredError error = {
        E_DIVERGENT_COLLECTIVE, format("only some cells of a tile may reach %s here", what),
        "let every cell reach it, and guard only the work: `if (nam_in_bounds(s)) { ... } nam_sync(s);`. "
        "If the condition is the same in all cells, say so with nam_uniform(x)"};
    /* The condition may come from a helper that only the link will show to be uniform. */
    if (nam->job->links_later && attribute_text(entry_of(nam), DEPENDS_ON_LINK_MARK))
        return defer_error(nam, call, error);
    if (!begin_report(nam, call, error.code, error.message)) return;
    Value condition = operand(branch, 0);
    Location at = LLVMIsAInstruction(condition) ? location_of(condition) : (Location){0};
    report_note(at.file ? at : location_of(branch), "this condition differs between the cells of a tile");
    report_help("%s", error.help);
}

void check_collectives(Kernel *nam) {
    if (!(nam->flags & NAM_IS_COLLECTIVE)) return;
    Map collective = functions_reaching(nam->module, is_collective);
    const DivergenceInfo *found = find_tile_divergence(nam, find_origins(nam));
    EACH_IN_MODULE(call, nam->module) {
        if (!is_collective(call) && !set_has(&collective, callee_of(call))) continue;
        Value branch = divergence_at(found, block_of(call)).controlling_branch;
        if (branch) report_divergence(nam, call, branch);
    }
}
