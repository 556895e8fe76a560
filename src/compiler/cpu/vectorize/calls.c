/* Vector variants of functions, for recursion. The lanes that make a call make it together, under their mask, so they
 * are always at the same depth. An argument that is uniform or strided at every call stays a scalar.
 *
 *     float f(node *n, float x)    =>    <16 x float> f(node *n, <16 x float> x, mask) */
#include "cpu/vectorize/gang_builder.h"

#include "analysis/calls.h"

ValueList gang_functions(const Kernel *nam) {
    ValueList functions = functions_reaching_recursion(nam->module);
    if (!functions.count) PUSH(functions, entry_of(nam));
    return functions;
}

/* Returns whether any of the parameters has lost some of its shape. */
static bool note_arguments(const GangShapes *caller, Value call, Shape *parameters) {
    bool has_changed = false;
    for (unsigned i = 0; i < LLVMGetNumArgOperands(call); i++) {
        Shape given = shape_of(caller, operand(call, i)), *known = &parameters[i];
        bool agrees = known->kind == SHAPE_UNSEEN || (known->kind == SHAPE_EXACT && known->stride == given.stride);
        Shape now = agrees && given.kind == SHAPE_EXACT ? given : (Shape){SHAPE_VARYING, 0};
        has_changed |= now.kind != known->kind;
        *known = now;
    }
    return has_changed;
}

Map find_callee_shapes(const GangShapes *entry) {
    ValueList functions = gang_functions(&entry->code->nam);
    Map parameters = {0}, found = {0};
    EACH(function, functions)
        map_at(&parameters, *function)->pointer = NEW_ARRAY(Shape, LLVMCountParams(*function) + 1);
    LIST(const GangShapes *) work = {0};
    PUSH(work, entry);
    while (work.count) {
        const GangShapes *caller = POP(work);
        EACH_IN_FUNCTION(call, caller->function) {
            Shape *own = callee_of(call) ? map_get(&parameters, callee_of(call)).pointer : NULL;
            if (!own || !note_arguments(caller, call, own)) continue;
            const GangShapes *callee = find_shapes_of_callee(entry->code, callee_of(call), own);
            map_at(&found, callee_of(call))->pointer = (void *)callee;
            PUSH(work, callee);
        }
    }
    return found;
}

/* Calling conventions pass no mask registers. */
static Type mask_type(const GangBuilder *g) {
    return g->isa->has_mask_registers ? integer_type(g->lanes) : vector_type(g, i1);
}

Value declare_variant(const GangShapes *shapes) {
    const GangBuilder *g = &(GangBuilder){shapes, shapes->code->isa, .lanes = shapes->lanes};
    TypeList types = {0};
    for (Value formal = LLVMGetFirstParam(shapes->function); formal; formal = LLVMGetNextParam(formal))
        PUSH(types, is_exact(shapes, formal) ? type_of(formal) : vector_type(g, type_of(formal)));
    PUSH(types, mask_type(g));
    Type result = return_type(shapes->function);
    Type type =
        LLVMFunctionType(result == void_type ? result : vector_type(g, result), types.at, (unsigned)types.count, false);
    const char *name = format("%s.%s", name_of(shapes->function), g->isa->name);
    Value variant = LLVMAddFunction(LLVMGetGlobalParent(shapes->function), name, type);
    LLVMSetLinkage(variant, LLVMInternalLinkage);
    LLVMSetFunctionCallConv(variant, LLVMFastCallConv);
    add_attribute(variant, "nounwind");
    return variant;
}

LaneMask receive_arguments(GangBuilder *g) {
    for (unsigned i = 0; i < LLVMCountParams(g->shapes->function); i++) {
        Value formal = LLVMGetParam(g->shapes->function, i), own = LLVMGetParam(g->function, i);
        define(g, formal, is_exact(g->shapes, formal) ? (GangValue){.scalar = own} : (GangValue){.vector = own});
    }
    return (LaneMask){.lanes = ir_cast(LLVMBitCast, LLVMGetLastParam(g->function), vector_type(g, i1))};
}

bool vectorize_call(GangBuilder *g, Value call) {
    Value variant = callee_of(call) ? map_get(&g->shapes->code->variants, callee_of(call)).pointer : NULL;
    if (!variant) return false;
    ValueList arguments = arguments_of(call);
    for (unsigned i = 0; i < arguments.count; i++)
        arguments.at[i] =
            (is_vector(type_of(LLVMGetParam(variant, i))) ? promoted_vector : scalar_of)(g, arguments.at[i]);
    PUSH(arguments, ir_cast(LLVMBitCast, active_lanes(g), mask_type(g)));
    define(g, call, (GangValue){.vector = ir_call(variant, arguments)});
    return true;
}
