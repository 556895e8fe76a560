/* Gives the device's intrinsics their meaning on a CPU, where a subgroup is one cell and the hardware is exact.
 *
 *     __nam_group_id(1)   =>   row->tile[1]
 *     __nam_subgroup_shuffle(x, lane)   =>   x */
#include "cpu/executor.h"

#include "analysis/calls.h"

#include "abi/launch.h"
#include "ir/build.h"
#include "transform/atomics.h"
#include "transform/contraction.h"
#include "transform/link_library.h"

/* The axis is constant only once the caller has been inlined. */
static Value on_axis(size_t field, Value axis) {
    Value chosen = coordinate(field, 0);
    for (int other = 1; other < 3; other++)
        chosen = ir_select(ir_compare(LLVMIntEQ, axis, ir_i32(other)), coordinate(field, other), chosen);
    return ir_resize(chosen, i32);
}

static Value fuse(Value call) {
    Value fused = ir_llvm_intrinsic("fma", type_of(call), arguments_of(call));
    if (is_llvm_intrinsic(call, "fmuladd")) LLVMSetFastMathFlags(fused, LLVMGetFastMathFlags(call));
    return fused;
}

/* With no NAM_TRAIT_LARGE a group's number counts from the start of the space, as the row's tile does. */
static Value lower_intrinsic(Value call) {
    enum { TRAITS = NAM_TRAIT_FUSED_FMA32 | NAM_TRAIT_FUSED_FMA64 | NAM_TRAIT_EXACT_DIV32 | NAM_TRAIT_EXACT_DIV64 };
    if (!callee_of(call)) return NULL;
    Value first = operand(call, 0);
    switch (intrinsic_of(call)) {
    case INTRINSIC_CELL_ID: return on_axis(offsetof(nam_row, cell), first);
    case INTRINSIC_GROUP_ID: return on_axis(offsetof(nam_row, tile), first);
    case INTRINSIC_GROUP_COUNT: return on_axis(offsetof(nam_row, tile_count), first);
    case INTRINSIC_TILE_SIZE: return on_axis(offsetof(nam_row, tile_size), first);
    case INTRINSIC_DOMAIN_SIZE: return on_axis(offsetof(nam_row, size), first);
    case INTRINSIC_TRAITS: return ir_i32(TRAITS);
    case INTRINSIC_HEADER:
        return ir_offset(row_pointer(offsetof(nam_row, arguments)), ir_i64(-(int64_t)sizeof(nam_header)));
    case INTRINSIC_SUBGROUP_SIZE: return ir_i32(1);
    case INTRINSIC_SUBGROUP_SYNC: /* anything will do, since it has no users */
    case INTRINSIC_OPAQUE_ZERO: return ir_i32(0);
    case INTRINSIC_SHUFFLE_XOR:
    case INTRINSIC_SHUFFLE: return first;
    case INTRINSIC_BALLOT: return ir_select(ir_is_zero(operand(call, 1)), first, ir_i32(0));
    case INTRINSIC_NATIVE_FMAF:
    case INTRINSIC_NATIVE_FMA:
    case INTRINSIC_NATIVE_DOTF: return fuse(call);
    case INTRINSIC_NATIVE_RSQRTF:
    case INTRINSIC_NATIVE_RSQRT:
        return ir_binary(LLVMFDiv, LLVMConstReal(type_of(call), 1),
                         ir_llvm_intrinsic("sqrt", type_of(call), VALUES(first)));
    case INTRINSIC_NATIVE_EXP2F: return ir_call_to(LIBCALL_CPU_EXP2F, VALUES(first));
    case INTRINSIC_NATIVE_LOG2F: return ir_call_to(LIBCALL_CPU_LOG2F, VALUES(first));
    case INTRINSIC_NATIVE_SINF: return ir_call_to(LIBCALL_CPU_SINF, VALUES(first));
    case INTRINSIC_NATIVE_COSF: return ir_call_to(LIBCALL_CPU_COSF, VALUES(first));
    default: return is_llvm_intrinsic(call, "fmuladd") ? fuse(call) : NULL;
    }
}

void lower_cpu_intrinsics(Kernel *nam) { lower_to_library(nam, lower_intrinsic); }

/* The code generator would fuse and approximate in other places for vectors than for scalars. */
void fix_fast_arithmetic(Kernel *nam) {
    if (!executor_of(nam)->isa->has_fma) return;
    fix_contraction(nam->module, SIZE_MAX);
    EACH_IN_MODULE(call, nam->module) {
        if (!is_llvm_intrinsic(call, "fmuladd")) continue;
        insert_before(call);
        replace(call, fuse(call));
    }
}

static bool is_wait(Value call) { return is_call_to(call, INTRINSIC_WAIT); }

/* A nam with a busy wait stays scalar. Each cell then releases its locks before the next one runs, and none need yield.
 * But a thread of an OpenMP team may wait for one that comes after it. */
void serialize_busy_waits(Kernel *nam) {
    executor_of(nam)->must_be_scalar = calls_to(nam->module, INTRINSIC_WAIT).count;
    if (nam->signature->is_region && (nam->flags & NAM_IS_COLLECTIVE) && executor_of(nam)->must_be_scalar) {
        inline_unless_recursive(nam->module, functions_reaching(nam->module, is_wait));
        EACH_IN_FUNCTION(call, entry_of(nam))
            if (is_wait(call)) insert_before(call), ir_call_to(INTRINSIC_YIELD, NO_VALUES);
    }
    erase_calls_to(nam->module, INTRINSIC_WAIT);
}

static void define_failure(Module module) {
    Value function = LLVMGetNamedFunction(module, intrinsics[INTRINSIC_FAIL_CELL].symbol);
    if (!function) return;
    rename_value(function, "nam.report_failure");
    LLVMSetLinkage(function, LLVMInternalLinkage);
    insert_at_end(append_block(function));
    Value arguments[3];
    LLVMGetParams(function, arguments);
    Value callback = row_field(arguments[0], offsetof(nam_row, fail), pointer_type);
    LLVMBuildCall2(builder(), LLVMGlobalGetValueType(function), callback, arguments, COUNT_OF(arguments), "");
    LLVMBuildUnreachable(builder());
}

/* Lowers what the vectoriser had to see: lanes, failures, logged updates, and those that are atomic only among lanes.
 */
void finish_gangs(Kernel *nam) {
    ValueList lanes = calls_to(nam->module, INTRINSIC_LANE), plain = {0};
    EACH(call, lanes) replace(*call, ir_i64(0));
    EACH_IN_MODULE(access, nam->module)
        if (is_access(access) && has_flag(access, OWN_UPDATE)) make_access_plain(access, &plain);
    ValueList logged = calls_to(nam->module, INTRINSIC_LOG_UPDATE);
    EACH(call, logged) {
        append_to_log(operand(*call, 0), operand(*call, 1), operand(*call, 2), *call);
        replace(*call, NULL);
    }
    define_failure(nam->module);
}
