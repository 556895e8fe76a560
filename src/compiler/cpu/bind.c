/* Turns the globals that belong to a cell, a tile or a dispatch into implicit arguments, as lambda lifting does. Each
 * function that needs any gets three more parameters: the row, the cell's index in it, and a block of the cell's
 * variables. A variable that only the entry uses becomes an alloca.
 *
 *     f() { tile[0] = variable; }   =>   f(row, index, shared) { row->tile_memory[0] = *(shared + 8); } */
#include "cpu/executor.h"

#include "analysis/address.h"
#include "analysis/calls.h"
#include "ir/build.h"
#include "ir/constants.h"

typedef struct {
    Value row, index, shared;
} ImplicitArguments;

typedef struct {
    Executor *code;
    Map offsets; /* one more than the offset of each global that lies in tile memory or in `shared` */
    uint64_t shared_bytes;
    unsigned shared_align;
} Binder;

/* Moves callees' large objects off the thread's stack. No recursive function has one, so one copy for each cell will
 * do. */
static void make_large_objects_variables(const Kernel *nam) {
    size_t count = 0;
    EACH_IN_MODULE(object, nam->module) {
        if (!LLVMIsAAllocaInst(object) || function_of(object) == entry_of(nam)) continue;
        Type type = LLVMArrayType2(LLVMGetAllocatedType(object), constant_operand(object, 0));
        if (size_of(type) <= LARGEST_ON_STACK) continue;
        Value variable = cell_variable(nam->module, format("nam.object.%zu", count++), type);
        LLVMSetAlignment(variable, LLVMGetAlignment(object));
        replace(object, variable);
    }
}

static bool is_cell_variable(Value global) { return !LLVMIsDeclaration(global) && !LLVMIsGlobalConstant(global); }

static bool needs_implicit_arguments(Value instruction) {
    Value global = exposed_global(instruction);
    if (global) return LLVMIsDeclaration(global) || is_cell_variable(global);
    return is_call_to(instruction, INTRINSIC_ROW_NUMBER) || is_call_to(instruction, INTRINSIC_ROW_POINTER) ||
           is_call_to(instruction, INTRINSIC_CELL_INDEX) || is_call_to(instruction, INTRINSIC_FAIL);
}

static unsigned alignment_of(Value global) {
    return MAX(LLVMGetAlignment(global), align_of(LLVMGlobalGetValueType(global)));
}

static void place(Binder *b, Value global, uint64_t *end) {
    if (map_get(&b->offsets, global).number) return;
    uint64_t offset = round_up(*end, alignment_of(global));
    map_at(&b->offsets, global)->number = offset + 1;
    *end = offset + size_of(LLVMGlobalGetValueType(global));
}

static void place_if_used(Binder *b, const char *name, uint64_t flag) {
    Value global = LLVMGetNamedGlobal(b->code->nam.module, name);
    if (!global || !LLVMGetFirstUse(global)) return;
    LLVMSetAlignment(global, NAM_EXECUTOR_LINE);
    place(b, global, &b->code->info.tile_bytes);
    b->code->info.flags |= flag;
}

static void lay_out_globals(Binder *b) {
    const Kernel *nam = &b->code->nam;
    place_if_used(b, TILE_PREFIX "__nam_tile_combiner", NAM_EXECUTOR_COMBINES);
    place_if_used(b, TILE_PREFIX "__nam_tile_scanned", NAM_EXECUTOR_SCANS);
    EACH_IN_MODULE(instruction, nam->module) {
        Value global = exposed_global(instruction);
        if (global && is_tile(global)) {
            LLVMSetAlignment(global, MAX(LLVMGetAlignment(global), 64));
            place(b, global, &b->code->info.tile_bytes);
        } else if (global && is_cell_variable(global) && function_of(instruction) != entry_of(nam)) {
            place(b, global, &b->shared_bytes);
            b->shared_align = MAX(b->shared_align, alignment_of(global));
        }
    }
}

/* The metadata lets LLVM hoist loads of arguments out of the loop over gangs. */
static Value arguments_address(const Signature *of, Value row) {
    Value arguments = row_field(row, offsetof(nam_row, arguments), pointer_type);
    if (of->argument_bytes) set_number(arguments, "dereferenceable", ir_i64(of->argument_bytes));
    set_number(arguments, "align", ir_i64(of->argument_align));
    return arguments;
}

static Value address_of_global(const Binder *b, Value global, ImplicitArguments at) {
    int64_t offset = (int64_t)map_get(&b->offsets, global).number - 1;
    if (is_argument_buffer(global)) return arguments_address(b->code->nam.signature, at.row);
    if (is_tile(global)) return ir_offset_by(row_field(at.row, offsetof(nam_row, tile_memory), pointer_type), offset);
    if (!is_cell_variable(global)) return global;
    if (offset >= 0) return ir_offset_by(at.shared, offset);
    Value object = ir_variable(LLVMGlobalGetValueType(global));
    LLVMSetAlignment(object, alignment_of(global));
    return object;
}

static bool tells_tiles_apart(uint64_t field) {
    return field >= offsetof(nam_row, cell) && field < offsetof(nam_row, size);
}

static void bind_instruction(const Binder *b, Value instruction, ImplicitArguments at, const Map *lifted) {
    insert_before(instruction);
    if (exposed_global(instruction)) {
        replace(instruction, address_of_global(b, exposed_global(instruction), at));
    } else if (is_call_to(instruction, INTRINSIC_ROW_NUMBER) || is_call_to(instruction, INTRINSIC_ROW_POINTER)) {
        uint64_t field = constant_operand(instruction, 0);
        if (tells_tiles_apart(field)) b->code->info.flags |= NAM_EXECUTOR_SEES_TILES;
        bool is_zero = field == offsetof(nam_row, cell); /* a row starts at its tile's edge */
        replace(instruction, is_zero ? ir_i64(0) : row_field(at.row, field, type_of(instruction)));
    } else if (is_call_to(instruction, INTRINSIC_CELL_INDEX)) {
        replace(instruction, at.index);
    } else if (is_call_to(instruction, INTRINSIC_FAIL)) {
        ir_call_to(INTRINSIC_FAIL_CELL, VALUES(at.row, operand(instruction, 0), at.index));
        replace(instruction, NULL);
    } else if (set_has(lifted, callee_of(instruction))) {
        ValueList arguments = arguments_of(instruction);
        PUSH(arguments, at.row);
        PUSH(arguments, at.index);
        PUSH(arguments, at.shared);
        replace(instruction, ir_call(callee_of(instruction), arguments));
    }
}

static Value add_parameters(Value function) {
    unsigned count = LLVMCountParams(function), convention = LLVMGetFunctionCallConv(function);
    Type *types = NEW_ARRAY(Type, count + 3);
    LLVMGetParamTypes(LLVMGlobalGetValueType(function), types);
    types[count] = types[count + 2] = pointer_type;
    types[count + 1] = i64;
    Value retyped = retype_function(function, LLVMFunctionType(return_type(function), types, count + 3, false));
    LLVMSetFunctionCallConv(retyped, convention);
    return retyped;
}

static ImplicitArguments implicit_arguments_of(const Binder *b, Value function) {
    unsigned first = LLVMCountParams(function) - 3;
    ImplicitArguments at = {LLVMGetParam(function, first), LLVMGetParam(function, first + 1),
                            LLVMGetParam(function, first + 2)};
    if (function != entry_of(&b->code->nam)) return at;
    insert_at_start(function);
    at.index = ir_add(at.index, ir_call_to(INTRINSIC_LANE, NO_VALUES));
    at.shared = LLVMConstNull(pointer_type);
    if (!b->shared_align) return at;
    at.shared = ir_variable(LLVMArrayType2(i8, b->shared_bytes));
    LLVMSetAlignment(at.shared, b->shared_align);
    return at;
}

/* Arguments never change. One thread runs a whole tile, so atomics in tile memory need no lock. */
static void describe_accesses(const Kernel *nam) {
    EACH_IN_MODULE(access, nam->module) {
        Value base = is_access(access) ? sum_of_address(address_of(access)).base : NULL;
        if (base && is_argument_buffer(base) && LLVMIsALoadInst(access)) set_flag(access, INVARIANT);
        if (!base || !is_tile(base) || !is_atomic_access(access)) continue;
        if (LLVMIsALoadInst(access) || LLVMIsAStoreInst(access))
            LLVMSetOrdering(access, LLVMAtomicOrderingNotAtomic);
        else
            set_flag(access, OWN_UPDATE);
    }
}

void bind_to_row(Kernel *nam) {
    Executor *code = executor_of(nam);
    if (code->isa->kind != NAM_EXECUTOR_DEBUG) make_large_objects_variables(nam);
    describe_accesses(nam);
    expose_constants(nam->module, true);
    Binder b = {.code = code};
    lay_out_globals(&b);

    Map reaching = functions_reaching(nam->module, needs_implicit_arguments), lifted = {0};
    ValueList functions = {0};
    EACH_FUNCTION(function, nam->module)
        if (function == entry_of(nam) || set_has(&reaching, function)) PUSH(functions, function);
    EACH(function, functions) set_add(&lifted, *function = add_parameters(*function));
    EACH(function, functions) {
        ImplicitArguments at = implicit_arguments_of(&b, *function);
        EACH_IN_FUNCTION(instruction, *function) bind_instruction(&b, instruction, at, &lifted);
    }
    EACH_IN_MODULE(instruction, nam->module)
        if (exposed_global(instruction)) replace(instruction, exposed_global(instruction));

    if (code->info.tile_bytes) code->info.flags |= NAM_EXECUTOR_SEES_TILES;
    if (nam->flags & NAM_IS_COLLECTIVE) code->info.flags |= NAM_EXECUTOR_SEES_TILES | NAM_EXECUTOR_WHOLE_TILES;
    if (nam->flags & NAM_GROWS_STACK) code->info.flags |= NAM_EXECUTOR_GROWS_STACK;
    PUSH(code->gangs, entry_of(nam));
}
