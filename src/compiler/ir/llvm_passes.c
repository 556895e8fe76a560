/* Running LLVM's own passes; see llvm_passes.h. */
#include "ir/llvm_passes.h"

#include "ir/attributes.h"
#include "support/bug.h"

#include <llvm-c/Analysis.h>
#include <llvm-c/Support.h>
#include <llvm-c/Transforms/PassBuilder.h>
#include <string.h>

void set_llvm_option(const char *option) { LLVMParseCommandLineOptions(2, (const char *[]){"namcc", option}, NULL); }

static LLVMPassBuilderOptionsRef pass_options(void) {
    static LLVMPassBuilderOptionsRef options;
    if (options) return options;
    set_llvm_option("-vectorize-slp=false");
    set_llvm_option("-vectorize-loops=false");
    set_llvm_option("-replexitval=never"); /* Closed forms bring wide integers and divisions. */
#ifdef SCALARIZER_OPTION
    set_llvm_option(SCALARIZER_OPTION);
#endif
    options = LLVMCreatePassBuilderOptions();
    LLVMPassBuilderOptionsSetLoopVectorization(options, false);
    LLVMPassBuilderOptionsSetLoopInterleaving(options, false);
    LLVMPassBuilderOptionsSetCallGraphProfile(options, false);
    return options;
}

void run_llvm(Module module, const char *pipeline) {
    LLVMErrorRef error = LLVMRunPasses(module, pipeline, NULL, pass_options());
    if (error) bug("LLVM cannot run `%s`: %s", pipeline, LLVMGetErrorMessage(error));
}

void set_inlining(Value function, bool inlines) {
    remove_attribute(function, LLVMAttributeFunctionIndex, inlines ? "noinline" : "alwaysinline");
    add_attribute(function, inlines ? "alwaysinline" : "noinline");
    ValueList calls = direct_calls(function);
    EACH(call, calls) remove_attribute(*call, LLVMAttributeFunctionIndex, "noinline");
}

void inline_functions(Module module, Map functions) {
    EACH_FUNCTION(function, module)
        if (set_has(&functions, function) && LLVMGetLinkage(function) == LLVMInternalLinkage)
            set_inlining(function, true);
    run_llvm(module, "always-inline,globaldce");
}

void verify_module(Module module, const char *after) {
    char *message = NULL;
    if (LLVMVerifyModule(module, LLVMReturnStatusAction, &message))
        bug("malformed IR after %s: %.400s", after, message);
    LLVMDisposeMessage(message);
}

void prefer_32_bits(Module module) {
    const char *layout = LLVMGetDataLayoutStr(module), *widths = strstr(layout, "-n");
    if (widths)
        LLVMSetDataLayout(module, format("%.*s-n32%s", (int)(widths - layout), layout, strchrnul(widths + 1, '-')));
}
