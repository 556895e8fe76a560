/* Gives a team one instance of each local variable that its threads share. Every cell runs a team's serial code, so a
 * variable that parallel regions only read stays each cell's own, and becomes a register.
 *
 *     float row[64]; fork { row[t] = ...; }   =>   fork { @nam.tile.variable.row[t] = ...; }
 *
 * What does not fit in tile memory lies in the tile's scratch memory, and an array of variable length on the heap. */
#include "openmp/openmp.h"

enum { MOST_COPIED = 256 }; /* bytes, of a variable of which each cell may have a copy */

static bool must_be_shared(const Survey *region, Value variable) {
    VariableUses uses = uses_of_variable(variable);
    bool is_serial = false, is_written_in_parallel = false;
    EACH(user, uses.users) is_serial |= !level_of(region, *user);
    EACH(writer, uses.writers) is_written_in_parallel |= level_of(region, *writer) > 0;
    if (!is_static_alloca(variable)) return !level_of(region, variable);
    return is_serial && (uses.escapes || is_written_in_parallel || object_size(variable) > MOST_COPIED);
}

static Value place_on_heap(Value variable) {
    Value function = function_of(variable);
    insert_at_start(function);
    Value last = ir_variable(pointer_type);
    ir_store(LLVMConstNull(pointer_type), last, 0);
    EACH_IN_FUNCTION(exit, function) {
        if (!LLVMIsAReturnInst(exit)) continue;
        insert_before(exit);
        ir_call_named("free", void_type, VALUES(ir_load(pointer_type, last, 0)));
    }
    insert_before(variable);
    Value bytes =
        ir_mul(ir_resize(operand(variable, 0), i64), ir_i64((int64_t)size_of(LLVMGetAllocatedType(variable))));
    Value block = ir_call_to(INTRINSIC_OMP_RENEW_VARIABLE,
                             VALUES(ir_load(pointer_type, last, 0), bytes, ir_i64(LLVMGetAlignment(variable))));
    ir_store(block, last, 0);
    return block;
}

static Value place(Kernel *form, Value variable) {
    if (!is_static_alloca(variable)) return place_on_heap(variable);
    RegionForm *placed = form->form;
    uint64_t bytes = object_size(variable);
    unsigned align = MAX(LLVMGetAlignment(variable), sizeof(uint32_t));
    if (placed->tile_bytes + align + bytes <= TILE_MEMORY_BUDGET) {
        placed->tile_bytes = round_up(placed->tile_bytes, align) + bytes;
        return add_tile_variable(form->module, name_of(variable), bytes, align);
    }
    insert_at_start(function_of(variable));
    Value address = ir_offset_by(ir_tile_scratch(), (int64_t)placed->scratch_bytes);
    placed->scratch_bytes += round_up(bytes, NAM_OMP_SCRATCH_ALIGN);
    return address;
}

/* Cells that are no threads of a region skip it; lower_region says which. This comes before variables are promoted,
 * so that none has a value which the skipped code makes. */
static void add_bypass(const Survey *region, Value end) {
    Value fork = scope_at(&region->forks, end);
    Block join = split_before(end);
    ir_jump(join);
    Block body = split_before(LLVMGetNextInstruction(fork));
    ir_branch(ir_is_nonzero(
                  ir_call_to(INTRINSIC_OMP_BEGIN_TEAM, VALUES(operand(fork, FORK_SAVED), operand(fork, FORK_THREADS),
                                                              LLVMConstNull(pointer_type)))),
              body, join);
}

void share_team_variables(Kernel *form) {
    Survey region = survey_region(form);
    uint32_t *flags = &form->form->plan.flags;
    *flags |= region.flags;
    /* In a loop form, threads matter only if they share the loop. */
    if (!is_team_form(form)) {
        *flags &= ~(uint32_t)NAM_OMP_HAS_THREADS;
        if (level_of(&region, region.inner_loop)) *flags |= NAM_OMP_HAS_THREADS;
    }
    if (!is_team_form(form) || !has_flags(form, NAM_OMP_HAS_THREADS)) return;

    ValueList shared = {0}, ends = calls_in(region.function, INTRINSIC_END_FORK);
    hoist_static_allocas(region.function);
    EACH_IN_FUNCTION(variable, region.function)
        if (LLVMIsAAllocaInst(variable) && must_be_shared(&region, variable)) PUSH(shared, variable);
    EACH(variable, shared) replace(*variable, place(form, *variable));
    EACH(end, ends)
        if (level_of(&region, *end) == 1) add_bypass(&region, *end);
    if (form->form->scratch_bytes) measure(form, NAM_OMP_TILE_SCRATCH, ir_i64((int64_t)form->form->scratch_bytes));
}
