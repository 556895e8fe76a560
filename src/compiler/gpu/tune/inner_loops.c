/* Chooses the loops to tune, and finds what can be known of their later iterations without running them. */
#include "gpu/tune/inner_loops.h"

#include "analysis/speculation.h"
#include "ir/llvm_passes.h"

#define READ_ONLY "nam.read_only"

enum { LARGEST_LOOP = 4000, MOST_GROWTH = 2500 }; /* in instructions */
enum { LONG_STRIDE = 32 };

LoopList find_inner_loops(Module module) {
    LoopList found = {0};
    EACH_FUNCTION(function, module) {
        if (LLVMIsDeclaration(function)) continue;
        LoopForest forest = find_loops(function);
        EACH(loop, forest.loops)
            if (!has_dispatchers(&forest) && !(*loop)->has_inner_loop && (*loop)->latches.count == 1 &&
                LLVMIsABranchInst(LLVMGetBasicBlockTerminator(latch_of(*loop))) &&
                loop_instructions(*loop).count <= LARGEST_LOOP)
                PUSH(found, *loop);
    }
    return found;
}

/* Whether the cell neither writes a vector in the loop, nor can learn there that another cell has. */
static bool leaves_vectors_alone(PointsTo *origins, ValueList body) {
    EACH(each, body) {
        if (is_obstacle(*each) || opcode_of(*each) == LLVMFence) return false;
        if (is_access(*each) && !is_plain_access(*each)) return false;
        if (written_address(*each) && (regions_of(origins, written_address(*each)) & FROM_VECTORS)) return false;
    }
    return true;
}

static void mark_read_only_loads(const Kernel *nam, LoopList loops) {
    PointsTo *origins = find_origins(nam);
    RegionSet unwritten = unwritten_regions(nam) & ~(FROM_ARGUMENTS | FROM_HEADER);
    EACH(loop, loops) {
        ValueList body = loop_instructions(*loop);
        RegionSet steady = unwritten | (leaves_vectors_alone(origins, body) ? FROM_VECTORS : 0);
        EACH(load, body) {
            set_metadata(*load, READ_ONLY, NULL);
            if (is_plain_load_from(origins, *load, steady)) set_flag(*load, READ_ONLY);
        }
    }
}

void transform_inner_loops(Kernel *nam, unsigned (*transform)(const Loop *loop)) {
    LoopList loops = nam->flags & NAM_IS_CHECKED ? (LoopList){0} : find_inner_loops(nam->module);
    if (!loops.count) return;
    mark_read_only_loads(nam, loops);
    run_llvm(nam->module, "function(lcssa)");
    unsigned growth = 0;
    EACH(loop, loops)
        if (growth < MOST_GROWTH) growth += transform(*loop);
    /* While an unrolled body is still many blocks, instcombine would sink each load back to its user's. */
    if (growth) run_llvm(nam->module, "function(simplifycfg)");
}

bool is_steady_load(Value value) { return LLVMIsALoadInst(value) && has_flag(value, READ_ONLY); }

bool is_hoistable_load(const Loop *loop, Value value) {
    return is_steady_load(value) && set_has(&loop->unconditional, block_of(value));
}

int64_t constant_step(const Loop *loop, Value counter) {
    Induction variable = induction_of(loop, counter);
    int64_t step;
    return variable.phi && integer_constant(variable.step, &step) ? step : 0;
}

static void add_to_slice(const Loop *loop, Value value, Slice *slice) {
    if (!varies_in(loop, value) || !set_add(&slice->members, value)) return;
    slice->has_floats |= is_float(type_of(value));
    if (is_header_phi(loop, value)) {
        int64_t step = constant_step(loop, value);
        slice->varies = true;
        slice->has_long_stride |= !step || step >= LONG_STRIDE || step <= -LONG_STRIDE;
        add_to_slice(loop, next_value(loop, value), slice);
    } else if (is_hoistable_load(loop, value) || is_speculatable(value)) {
        slice->has_long_stride |= opcode_of(value) == LLVMMul && !LLVMIsAConstant(operand(value, 1));
        slice->has_loads |= is_hoistable_load(loop, value);
        for (unsigned i = 0; i < operand_count(value); i++) add_to_slice(loop, operand(value, i), slice);
    } else {
        slice->is_opaque = true;
    }
}

Slice slice_of(const Loop *loop, Value value) {
    Slice slice = {0};
    add_to_slice(loop, value, &slice);
    return slice;
}

Slice slice_of_exits(const Loop *loop) {
    Slice slice = {0};
    EACH(block, loop->blocks) {
        Value terminator = LLVMGetBasicBlockTerminator(*block);
        if (!exit_from(loop, *block)) continue;
        if (LLVMIsABranchInst(terminator))
            add_to_slice(loop, LLVMGetCondition(terminator), &slice);
        else
            slice.is_opaque = true;
    }
    return slice;
}

bool is_obstacle(Value instruction) {
    if (!LLVMIsACallInst(instruction)) return LLVMIsAAllocaInst(instruction);
    return !starts_with(callee_name(instruction), "llvm.") && !is_speculatable(instruction) &&
           !is_call_to(instruction, INTRINSIC_JOIN);
}

/* Flags a nam with a loop that ends on data, and so has a divergent trip count. The runtime then picks its tiles. */
void find_divergent_loops(Kernel *nam) {
    LoopList loops = find_inner_loops(nam->module);
    EACH(loop, loops) {
        Slice exits = slice_of_exits(*loop);
        if (exits.is_opaque || exits.has_floats) nam->flags |= NAM_HAS_DIVERGENT_LOOP;
    }
}
