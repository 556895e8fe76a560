/* Links what the module needs of the device library, as internal definitions that bear LIBRARY_MARK. Their code is
 * prepared as the file's own was, which may bring needs for more.
 *
 *     declare float @sinf(float)   =>   define internal float @sinf(float) "nam.library" { ... } */
#include "transform/link_library.h"
#include "ir/build.h"
#include "ir/llvm_passes.h"
#include "support/bug.h"

#include <llvm-c/Linker.h>

/* Its definitions are link-once, so the linker takes only those that are needed. */
static Module load_library(const char *path) {
    Module library = load_module(path, true);
    EACH_SYMBOL(symbol, library) {
        set_linkage(symbol, LLVMLinkOnceODRLinkage);
        if (LLVMIsAFunction(symbol) && !LLVMIsDeclaration(symbol)) add_attribute(symbol, LIBRARY_MARK);
    }
    return library;
}

static bool needs(Module module, Module library) {
    EACH_SYMBOL(symbol, module) {
        if (!LLVMIsDeclaration(symbol) || !LLVMGetFirstUse(symbol)) continue;
        Value offer = (LLVMIsAFunction(symbol) ? LLVMGetNamedFunction : LLVMGetNamedGlobal)(library, name_of(symbol));
        if (offer && LLVMGetLinkage(offer) == LLVMLinkOnceODRLinkage) return true;
    }
    return false;
}

/* As LLVM's intrinsic, which the optimiser understands. The function gets a body, since its address may be taken. */
static void define_memory_function(Module module, const char *name) {
    Value function = LLVMGetNamedFunction(module, name);
    if (!function || !LLVMIsDeclaration(function) || LLVMCountParams(function) != 3) return;
    Value to = LLVMGetParam(function, 0), from = LLVMGetParam(function, 1), length = LLVMGetParam(function, 2);
    LLVMGlobalClearMetadata(function);
    LLVMSetLinkage(function, LLVMInternalLinkage);
    add_attribute(function, "alwaysinline");
    insert_at_end(append_block(function));
    if (equal(name, "memset"))
        LLVMBuildMemSet(builder(), to, ir_resize(from, i8), length, 1);
    else
        (equal(name, "memcpy") ? LLVMBuildMemCpy : LLVMBuildMemMove)(builder(), to, 1, from, 1, length);
    LLVMBuildRet(builder(), to);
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
    EACH_IN_MODULE(call, module)
        if (is_call_to(call, INTRINSIC_CELL_ID) || is_call_to(call, INTRINSIC_TILE_SIZE))
            set_metadata(call, "range", metadata_node(VALUES(ir_i32(0), ir_i32(1 << 16))));
}

/* Linking destroys a module, so one more copy of the library is kept, to look names up in. */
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
    for (;;) {
        define_memory_function(module, "memcpy");
        define_memory_function(module, "memmove");
        define_memory_function(module, "memset");
        if (!needs(module, catalogue)) return;
        Module library = load_library(path);
        LLVMSetDataLayout(library, LLVMGetDataLayoutStr(module));
        if (LLVMLinkModules2(module, library)) bug("cannot link %s", path);
        EACH_SYMBOL(symbol, module)
        if (LLVMGetLinkage(symbol) == LLVMLinkOnceODRLinkage) set_linkage(symbol, LLVMInternalLinkage);
        normalize(nam);
        call_math_library(nam);
        use_approximate_instructions(module);
        bound_tile_positions(module);
        describe_intrinsics(module);
    }
}

/* Links the functions that earlier passes have called, and inlines those that ask for it. */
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
