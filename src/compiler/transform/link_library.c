/* Links what the module needs of the device library, as internal definitions that bear LIBRARY_MARK. Their
 * code is prepared as the file's own was, and LLVM is told what it can know of the intrinsics that they call. */
#include "transform/link_library.h"
#include "ir/build.h"
#include "ir/llvm_passes.h"
#include "support/bug.h"

#include <llvm-c/Linker.h>

static bool provides(Module library, Value global, Value (*find)(Module, const char *)) {
    Value offer = LLVMIsDeclaration(global) && LLVMGetFirstUse(global) ? find(library, name_of(global)) : NULL;
    return offer && LLVMGetLinkage(offer) == LLVMLinkOnceODRLinkage;
}

static Module load_library(const char *path) {
    Module library = load_module(path, true);
    EACH_GLOBAL(global, library) set_linkage(global, LLVMLinkOnceODRLinkage);
    EACH_FUNCTION(function, library) {
        set_linkage(function, LLVMLinkOnceODRLinkage);
        if (!LLVMIsDeclaration(function)) add_attribute(function, LIBRARY_MARK);
    }
    return library;
}

static bool needs(Module module, Module library) {
    EACH_FUNCTION(function, module)
        if (provides(library, function, LLVMGetNamedFunction)) return true;
    EACH_GLOBAL(global, module)
        if (provides(library, global, LLVMGetNamedGlobal)) return true;
    return false;
}

/* The hardware's division and square root are LLVM's own with the flag `afn`, so that constants fold. */
static void use_approximate_instructions(Module module) {
    EACH_IN_MODULE(call, module) {
        Intrinsic which = intrinsic_of(call);
        bool divides = which == INTRINSIC_NATIVE_DIVF || which == INTRINSIC_NATIVE_DIV;
        if (!divides && which != INTRINSIC_NATIVE_SQRTF && which != INTRINSIC_NATIVE_SQRT) continue;
        insert_before(call);
        Value native = divides ? ir_binary(LLVMFDiv, operand(call, 0), operand(call, 1))
                               : ir_llvm_intrinsic("sqrt", type_of(call), VALUES(operand(call, 0)));
        if (LLVMIsAInstruction(native)) LLVMSetFastMathFlags(native, LLVMFastMathApproxFunc);
        replace(call, native);
    }
}

/* No device has larger tiles, and knowing so lets the optimiser keep their indices in 32 bits. */
static void bound_tile_positions(Module module) {
    LLVMMetadataRef bounds[] = {LLVMValueAsMetadata(ir_i32(0)), LLVMValueAsMetadata(ir_i32(1 << 16))};
    Value range = LLVMMetadataAsValue(context, LLVMMDNodeInContext2(context, bounds, 2));
    EACH_IN_MODULE(call, module)
        if (is_call_to(call, INTRINSIC_CELL_ID) || is_call_to(call, INTRINSIC_TILE_SIZE))
            LLVMSetMetadata(call, metadata_kind("range"), range);
}

static void make_internal(Value global) {
    if (LLVMGetLinkage(global) != LLVMLinkOnceODRLinkage) return;
    LLVMSetVisibility(global, LLVMDefaultVisibility);
    LLVMSetLinkage(global, LLVMInternalLinkage);
}

static Module load_catalogue(const char *path) {
    Module library = load_library(path);
    verify_intrinsics(library);
    for (const IntrinsicInfo *row = intrinsics; row < intrinsics + INTRINSIC_COUNT; row++)
        if (row->is_libcall && !LLVMGetNamedFunction(library, row->symbol)) bug("%s lacks %s", path, row->symbol);
    return library;
}

void link_library(Kernel *nam) {
    static Module catalogue;
    Module module = nam->module;
    const char *path = nam->job->library;
    if (!catalogue) catalogue = load_catalogue(path);
    while (needs(module, catalogue)) {
        Module library = load_library(path);
        LLVMSetDataLayout(library, LLVMGetDataLayoutStr(module));
        if (LLVMLinkModules2(module, library)) bug("cannot link %s", path);
        EACH_FUNCTION(function, module) make_internal(function);
        EACH_GLOBAL(global, module) make_internal(global);
        normalize(nam);
        call_math_library(nam);
        use_approximate_instructions(module);
        bound_tile_positions(module);
    }
}

void inline_library_calls(Kernel *nam) {
    link_library(nam);
    run_llvm(nam->module, "always-inline,globaldce");
}

void lower_to_library(Kernel *nam, Value (*lower)(Value instruction)) {
    call_math_library(nam); /* The optimiser makes a few of LLVM's math intrinsics itself. */
    for (bool changed = true; changed;) {
        link_library(nam);
        changed = false;
        EACH_IN_MODULE(instruction, nam->module) {
            insert_before(instruction);
            Value lowered = lower(instruction);
            if (lowered) replace(instruction, lowered);
            changed |= lowered != NULL;
        }
    }
}
