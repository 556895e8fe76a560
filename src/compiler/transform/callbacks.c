/* Finds which of the host's functions a nam may be given a pointer to: those whose address the host's code takes, if
 * the nam has a call of their type.
 *
 * LLVM's types say too little for that, since all pointers are one. So the host's view of a source is compiled with
 * -fsanitize=kcfi, for the hash of a C type that clang then puts on each function and each call. A call in device code
 * takes the type of the host's call at the same place. */
#include "transform/callbacks.h"

#include "ir/source.h"
#include "transform/globals.h"

#include <string.h>

bool is_indirect_call(Value instruction) {
    return LLVMIsACallInst(instruction) && !callee_of(instruction) &&
           !LLVMIsAInlineAsm(LLVMGetCalledValue(instruction));
}

static bool is_real_use(Value user) {
    if (LLVMIsAGlobalAlias(user) || LLVMIsABlockAddress(user)) return false;
    if (LLVMIsAGlobalVariable(user))
        return !starts_with(name_of(user), "llvm.") && !starts_with(name_of(user), HOST_CALLEE_MARKER);
    if (!LLVMIsAConstant(user) || LLVMIsAGlobalValue(user)) return true;
    EACH_USER(outer, user)
        if (is_real_use(outer)) return true;
    return false;
}

bool has_address_taken(Value function) {
    EACH_USER(user, function) {
        if (callee_of(user) != function && is_real_use(user)) return true;
        for (unsigned i = 0; callee_of(user) == function && i < LLVMGetNumArgOperands(user); i++)
            if (operand(user, i) == function) return true;
    }
    return false;
}

Value add_marker(Value function, const char *prefix) {
    Value marker =
        LLVMAddGlobal(LLVMGetGlobalParent(function), pointer_type, format("%s%s", prefix, name_of(function)));
    LLVMSetInitializer(marker, function);
    LLVMSetGlobalConstant(marker, true);
    return marker;
}

/* The number of pointers that the callback takes, if this is a function of the C library that has one; else 0. */
static unsigned library_callback(Value function) {
    if (!LLVMIsDeclaration(function)) return 0;
    return equal(name_of(function), "qsort") || equal(name_of(function), "bsearch") ? 2
           : equal(name_of(function), "qsort_r")                                    ? 3
                                                                                    : 0;
}

static bool uses_function_pointers(Value function) {
    EACH_IN_FUNCTION(instruction, function)
        if (is_indirect_call(instruction)) return true;
    return library_callback(function) || has_address_taken(function);
}

/* Before classify_globals, any variable that is not constant may yet be sent. */
static bool may_carry_functions(const Kernel *nam, Value global) {
    GlobalVariable unclassified = origin_of_global(global), *variable = variable_of(nam, global);
    if (variable ? !variable->is_sent : !unclassified.name || !is_mutable_global(global)) return false;
    find_slots_once(nam->job, variable = variable ?: &unclassified, global);
    return variable->may_hold_functions;
}

bool may_exchange_functions(const Kernel *nam, ValueList reached) {
    bool has_use = false;
    EACH(each, reached) has_use = has_use || (LLVMIsAFunction(*each) && uses_function_pointers(*each));
    for (size_t i = 0; has_use && i < reached.count; i++) {
        Value each = reached.at[i];
        if (LLVMIsAFunction(each) ? attribute_text(each, TAKES_FUNCTIONS_MARK) != NULL
                                  : LLVMIsAGlobalVariable(each) && may_carry_functions(nam, each))
            return true;
    }
    return false;
}

/* ---- The host's view ---- */

static const void *place_of(Value call) {
    Location at = location_of(call);
    return text_key(format("%u:%u %s", at.line, at.column, at.file ?: ""));
}

static Value c_type_of_function(Value function) {
    Value node = get_function_metadata(function, "kcfi_type");
    return node ? operand(node, 0) : NULL;
}

static void note_call(HostFunctions *host, Value call) {
    for (unsigned i = 0; i < LLVMGetNumOperandBundles(call); i++) {
        LLVMOperandBundleRef bundle = LLVMGetOperandBundleAtIndex(call, i);
        size_t length;
        const char *tag = LLVMGetOperandBundleTag(bundle, &length);
        if (equal(format("%.*s", (int)length, tag), "kcfi")) {
            MapValue *types = map_at(&host->c_types, place_of(call));
            if (!types->pointer) types->pointer = NEW(ValueList);
            PUSH(*(ValueList *)types->pointer, LLVMGetOperandBundleArgAtIndex(bundle, 0));
        }
        LLVMDisposeOperandBundle(bundle);
    }
}

static bool is_static_function(Value function) { return LLVMGetLinkage(function) == LLVMInternalLinkage; }

HostFunctions find_host_functions(const DeviceJob *job) {
    HostFunctions host = {0};
    Map external = {0};
    FileList files = job->extra.host_files(job->extra.context);
    EACH(file, files) {
        Module view = load_module(job->extra.host_view(job->extra.context, *file), false);
        EACH_IN_MODULE(instruction, view)
            if (is_indirect_call(instruction)) note_call(&host, instruction);
        EACH_FUNCTION(function, view) {
            const char *name = format("%s", name_of(function));
            if (!has_address_taken(function) || strchr(name, '.')) continue;
            if (is_static_function(function) || set_add(&external, text_key(name)))
                PUSH(host.functions, {name, *file, is_static_function(function), LLVMGlobalGetValueType(function),
                                      .c_type = c_type_of_function(function)});
        }
        LLVMDisposeModule(view);
    }
    return host;
}

StringList static_callbacks(const char *host_view) {
    StringList names = {0};
    Module view = load_module(host_view, false);
    EACH_FUNCTION(function, view)
        if (is_static_function(function) && has_address_taken(function) && !strchr(name_of(function), '.'))
            PUSH(names, format("&%s", name_of(function)));
    LLVMDisposeModule(view);
    return names;
}

/* ---- Matching ---- */

Type prototype_implied_by(Value call) {
    Type type = LLVMGetCalledFunctionType(call);
    unsigned count = LLVMCountParamTypes(type);
    bool is_lowered = has_flag(call, NO_PROTOTYPE_FLAG); /* by lower_variadics, which adds two pointers */
    if (!is_lowered && (!LLVMIsFunctionVarArg(type) || count != LLVMGetNumArgOperands(call))) return type;
    Type *parameters = NEW_ARRAY(Type, count);
    LLVMGetParamTypes(type, parameters);
    return LLVMFunctionType(LLVMGetReturnType(type), parameters, is_lowered ? count - 2 : count, false);
}

/* `f()` and `f(void)` are two types to clang's hash, so a call with no argument goes by LLVM's type. So does one that
 * may have no prototype. */
static void add_call_type(CallTypes *calls, const HostFunctions *host, Value call) {
    if (prototype_implied_by(call) != LLVMGetCalledFunctionType(call))
        set_add(&calls->types, prototype_implied_by(call));
    const ValueList *twins = LLVMGetNumArgOperands(call) ? map_get(&host->c_types, place_of(call)).pointer : NULL;
    set_add(twins ? &calls->types_with_c_type : &calls->types, LLVMGetCalledFunctionType(call));
    for (size_t i = 0; twins && i < twins->count; i++) set_add(&calls->c_types, twins->at[i]);
}

CallTypes find_call_types(const HostFunctions *host, ValueList reached) {
    CallTypes calls = {0};
    EACH(each, reached) {
        if (!LLVMIsAFunction(*each)) continue;
        Type pointers[] = {pointer_type, pointer_type, pointer_type};
        if (library_callback(*each))
            set_add(&calls.types, LLVMFunctionType(i32, pointers, library_callback(*each), false));
        EACH_IN_FUNCTION(instruction, *each)
            if (is_indirect_call(instruction)) add_call_type(&calls, host, instruction);
    }
    return calls;
}

bool fits_a_call(const CallTypes *calls, const HostFunction *function) {
    if (set_has(&calls->types, function->type)) return true;
    return function->c_type ? set_has(&calls->c_types, function->c_type)
                            : set_has(&calls->types_with_c_type, function->type);
}
