#include "kernel/file_parts.h"

#include "ir/llvm_passes.h"
#include "kernel/kernel.h"

enum { FEW_NAMS = 32 };

static FilePart half_with_nam(FilePart whole, size_t index) {
    FilePart half = {LLVMCloneModule(whole.module), whole.first, whole.end};
    *(index < (whole.first + whole.end) / 2 ? &half.end : &half.first) = (whole.first + whole.end) / 2;
    for (size_t i = whole.first; i < whole.end; i++)
        if (i < half.first || i >= half.end) LLVMSetLinkage(entry_wrapper(half.module, i), LLVMInternalLinkage);
    run_llvm(half.module, "globaldce");
    return half;
}

static FilePart smallest(const FileParts *parts) { return parts->at[parts->count - 1]; }

Module part_with_nam(FileParts *parts, size_t index) {
    while (index < smallest(parts).first || index >= smallest(parts).end) LLVMDisposeModule(POP(*parts).module);
    while (smallest(parts).end - smallest(parts).first > FEW_NAMS) {
        FilePart half = half_with_nam(smallest(parts), index);
        PUSH(*parts, half);
    }
    return smallest(parts).module;
}
