/* E0007: cells must not write a global, since the host would never see it and they would race. Where an address only
 * may lie in one, the write is tested as it runs. */
#include "diagnose/diagnose.h"

#include "analysis/address.h"
#include "ir/build.h"
#include "transform/fault_sites.h"

#include <nam/error.h>

static bool derives_from(Value pointer, Value global, Map *seen) {
    Value base = sum_of_address(pointer).base;
    if (base == global) return true;
    if ((!LLVMIsAPHINode(base) && !LLVMIsASelectInst(base)) || !set_add(seen, base)) return false;
    for (unsigned i = LLVMIsASelectInst(base) ? 1 : 0; i < operand_count(base); i++)
        if (derives_from(operand(base, i), global, seen)) return true;
    return false;
}

static void test_at_run_time(Kernel *nam, Value write, Value global, const char *name) {
    Block onward = split_before(write), inside = block_before(onward);
    Value distance = ir_sub(ir_to_bits(written_address(write)), ir_to_bits(global));
    Value size = ir_i64((int64_t)size_of(LLVMGlobalGetValueType(global)));
    ir_branch(ir_compare(LLVMIntULT, distance, size), inside, onward);
    insert_at_end(inside);
    build_failure(
        add_fault_site(nam, write, NAM_ERROR_ABORTED, format("a write reached the global variable `%s`", name)));
}

/* The analysis gives several objects one region when it has too few. */
static bool is_alone_in_region(const Kernel *nam, PointsTo *origins, Value global) {
    RegionSet region = regions_of(origins, global);
    EACH_IN_MODULE(object, nam->module)
        if (LLVMIsAAllocaInst(object) && regions_of(origins, object) == region) return false;
    EACH_GLOBAL(other, nam->module)
        if (other != global && regions_of(origins, other) == region) return false;
    return true;
}

static void guard(Kernel *nam, PointsTo *origins, ValueList writes, Value global, const char *name) {
    RegionSet region = regions_of(origins, global);
    bool is_alone = is_alone_in_region(nam, origins, global);
    DeferredError refusal = {
        E_WRITTEN_GLOBAL, format("`%s` is a global variable, which a nam may read but not write", name),
        "write to a vector that is an argument; _Thread_local, or --private-globals, gives each cell a "
        "copy of its own"};
    EACH(write, writes) {
        RegionSet to = regions_of(origins, written_address(*write));
        if (!(to & region)) continue;
        if ((to == region && is_alone) || derives_from(written_address(*write), global, &(Map){0}))
            defer_error(nam, *write, refusal);
        else
            test_at_run_time(nam, *write, global, name);
    }
}

void mark_global_writes(Kernel *nam) {
    if (nam->job->private_globals || !nam->signature->globals.count) return;
    PointsTo *origins = find_origins(nam);
    ValueList writes = {0};
    EACH_IN_MODULE(instruction, nam->module)
        if (written_address(instruction)) PUSH(writes, instruction);
    EACH(use, nam->signature->globals) {
        Value global = LLVMGetNamedGlobal(nam->module, use->variable->symbol);
        if (global && use->may_be_written) guard(nam, origins, writes, global, use->variable->name);
    }
}
