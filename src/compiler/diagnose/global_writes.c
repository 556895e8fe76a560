/* E0007: cells must not write a global variable, since they would race and the host would never see the result. A write
 * whose address is derived from a global is a deferred error. Any other write that may reach one is tested at run time:
 *
 *     count = 1;    =>    nam.error(0); count = 1;
 *     **p = 1;      =>    if (*p lies in count) nam.fail(site); **p = 1;
 *
 * It is the same error to store in a vector the address of a global that lasts only as long as the launch. */
#include "diagnose/diagnose.h"

#include "ir/build.h"
#include "transform/fault_sites.h"

#include <nam/error.h>

static bool derives_from(Value pointer, Value global) {
    ValueList roots = derivation_of(pointer).roots;
    EACH(root, roots)
        if (*root == global) return true;
    return false;
}

static void test_at_run_time(Kernel *nam, Value write, Value global, const char *name) {
    insert_before(write);
    Value distance = ir_sub(ir_to_bits(written_address(write)), ir_to_bits(global));
    split_unless(ir_compare(LLVMIntUGE, distance, ir_i64((int64_t)size_of(LLVMGlobalGetValueType(global)))), write);
    build_failure(
        add_fault_site(nam, write, NAM_ERROR_ABORTED, format("a write reached the global variable `%s`", name)));
}

/* The points-to analysis puts several objects in one region when it runs out of regions. */
static bool is_alone_in_region(const Kernel *nam, PointsTo *origins, Value global) {
    RegionSet region = regions_of(origins, global);
    EACH_IN_MODULE(object, nam->module)
        if (LLVMIsAAllocaInst(object) && regions_of(origins, object) == region) return false;
    EACH_GLOBAL(other, nam->module)
        if (other != global && regions_of(origins, other) == region) return false;
    return true;
}

static void check_writes_to(Kernel *nam, PointsTo *origins, ValueList writes, Value global, const char *name) {
    RegionSet region = regions_of(origins, global);
    bool is_alone = is_alone_in_region(nam, origins, global);
    DeferredError error = {
        E_WRITTEN_GLOBAL, format("`%s` is a global variable, which a nam may read but not write", name),
        "write to a vector that is an argument; _Thread_local, or --private-globals, gives each cell a "
        "copy of its own"};
    if (nam->signature->is_region)
        error = (DeferredError){E_WRITTEN_GLOBAL, format("a target region writes `%s`, which only the host has", name),
                                "put it in `declare target`, and compile its file with -fopenmp-targets=nam"};
    EACH(write, writes) {
        RegionSet to = regions_of(origins, written_address(*write));
        if (!(to & region)) continue;
        if ((to == region && is_alone) || derives_from(written_address(*write), global))
            defer_error(nam, *write, error);
        else
            test_at_run_time(nam, *write, global, name);
    }
}

static bool is_argument_with_pointers(const Kernel *nam, size_t index) {
    const PointerSlot *slot = &nam->signature->slots.at[index];
    return slot->holds_pointers && !slot->is_const && !(slot->global_flags & NAM_SLOT_IN_GLOBAL);
}

/* Without such an argument, only the analysis of a large program can believe that an address outlasts the launch. */
static void check_stored_addresses(Kernel *nam, PointsTo *origins, ValueList writes, Value global, const char *name) {
    if (!slots_where(nam, is_argument_with_pointers)) return;
    DeferredError error = {
        E_WRITTEN_GLOBAL,
        format(
            "the address of `%s` is stored in a vector, but the device has a global with pointers only during a launch",
            name),
        "store an index in its place, or make the global const"};
    EACH(write, writes)
        if (LLVMIsAStoreInst(*write) && addresses_left_by(origins, *write) && is_pointer(type_of(operand(*write, 0))) &&
            derives_from(operand(*write, 0), global))
            defer_error(nam, *write, error);
}

void mark_global_writes(Kernel *nam) {
    if (nam->job->private_globals || !nam->signature->globals.count) return;
    PointsTo *origins = find_origins(nam);
    ValueList writes = {0};
    EACH_IN_MODULE(instruction, nam->module)
        if (written_address(instruction)) PUSH(writes, instruction);
    EACH(use, nam->signature->globals) {
        Value global = LLVMGetNamedGlobal(nam->module, use->variable->symbol);
        if (global && use->may_be_written) check_writes_to(nam, origins, writes, global, use->variable->name);
        if (global && use->variable->is_sent && use->variable->slots.count && !is_function_address(use->variable))
            check_stored_addresses(nam, origins, writes, global, use->variable->name);
    }
}
