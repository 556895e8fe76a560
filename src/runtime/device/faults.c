/* The symbol table, and the messages for faults. reports/findings.c has those for what --checked finds. */
#include "faults.h"

#include "runtime/reports/findings.h"

#include <stdio.h>

void symbols_add(SymbolTable *table, Symbol *symbol, const nam_descriptor *descriptor) {
    *symbol = (Symbol){table->newest, descriptor, .tag = ++table->last_tag};
    table->newest = symbol;
}

void symbols_remove(SymbolTable *table, const Symbol *symbol) {
    Symbol **link = &table->newest;
    while (*link != symbol) link = &(*link)->next;
    *link = symbol->next;
}

const Symbol *symbols_find(const SymbolTable *table, uint32_t tag) {
    const Symbol *symbol = table->newest;
    while (symbol && symbol->tag != tag) symbol = symbol->next;
    return symbol;
}

const char *symbols_used_after(const SymbolTable *table, uint64_t serial, char names[NAMES_BYTES]) {
    size_t used = 0;
    for (const Symbol *symbol = table->newest; symbol && used < NAMES_BYTES; symbol = symbol->next)
        if (symbol->last_use > serial)
            used += (size_t)snprintf(names + used, NAMES_BYTES - used, "%s`%s`", used ? ", " : "",
                                     nam_descriptor_name(symbol->descriptor));
    return used ? names : "no nam";
}

static const char *fault_help(uint32_t code) {
    switch (code) {
    case NAM_ERROR_STACK_OVERFLOW: return "raise nam_options.stack_bytes, or look for endless recursion";
    case NAM_ERROR_OUT_OF_BOUNDS: return "to index a vector, take a nam_slice or a nam_slice_mut";
    default: return "call the nam directly on that cell, with nam_cpu_xyz, to see it fail in a debugger";
    }
}

/* For the faults that have no site in the nam's source. Returns false for any other. */
static bool describe_siteless(const nam_descriptor *nam, const nam_device_info *info, uint32_t site, Error *error) {
    if (site == NAM_SITE_LOOP_CAP)
        error_format(error, NAM_ERROR_LIMIT,
                     "%s ended the loops of `%s` after %zu iterations in all, which is as many as it allows" HELP
                     "use a GPU, the cpu device, or lavapipe from Mesa 26 or later",
                     info->driver, nam_descriptor_name(nam), info->max_loop_iterations);
    else if (site == NAM_SITE_LANES)
        error_format(error, NAM_ERROR_LIMIT,
                     "%s did not give the cells of `%s` to its subgroups in order" HELP
                     "use a tile whose number of cells is a multiple of %zu",
                     info->driver, nam_descriptor_name(nam), info->subgroup_size);
    else if (site == NAM_SITE_CRASH)
        error_format(error, NAM_ERROR_OUT_OF_BOUNDS,
                     "`%s` crashed on a bad address, and may have written over other memory first" HELP
                     "build it with --checked to find the line",
                     nam_descriptor_name(nam));
    else if (site == NAM_SITE_DIVISION)
        error_format(error, NAM_ERROR_ABORTED,
                     "`%s` divided an integer by zero, or the least integer by -1" HELP "test the divisor first",
                     nam_descriptor_name(nam));
    else
        return false;
    error_locate(error, site_at(nam_descriptor_string(nam, nam->file), (int)nam->line));
    return true;
}

void fault_describe(const SymbolTable *table, const nam_device_info *info, uint64_t stack_bytes, const nam_fault *fault,
                    Error *error) {
    const Symbol *symbol = symbols_find(table, fault->tag);
    const nam_descriptor *nam = symbol ? symbol->descriptor : NULL;
    if (nam && (describe_siteless(nam, info, fault->site, error) || describe_finding(nam, fault, error))) return;
    if (!nam || fault->site >= nam->sites.count) {
        error_format(error, NAM_ERROR_OUT_OF_BOUNDS,
                     "a nam wrote over the runtime's own memory" HELP "namcc --checked finds writes out of bounds");
        return;
    }
    const nam_fault_site *site = (const nam_fault_site *)nam_descriptor_array(nam, nam->sites) + fault->site;
    const char *file = nam_descriptor_string(nam, site->file);
    char stack[64] = "";
    if (site->code == NAM_ERROR_STACK_OVERFLOW)
        snprintf(stack, sizeof stack, ", which has %" PRIu64 " bytes of stack", stack_bytes);
    error_format(error, (nam_status)site->code,
                 "%.400s at %s:%u, in `%s`, in cell (%" PRIu64 ", %" PRIu64 ", %" PRIu64 ")%s" HELP "%s",
                 nam_descriptor_string(nam, site->text), file, site->line, nam_descriptor_name(nam), fault->cell[0],
                 fault->cell[1], fault->cell[2], stack, fault_help(site->code));
    error_locate(error, site_at(file, (int)site->line));
}
