/* The way from a file's IR to the code of each target. */
#pragma once

#include "compile.h"
#include "cpu/executor.h"
#include "gpu/variant.h"

/* A nam that has been checked, and whose effects are known. Errors and effects are judged on an optimised copy, which
 * has the GPU's entry so that compile_for_gpu can go on from it. */
typedef struct {
    const Kernel *file;
    Kernel portable; /* what all other targets clone; nothing changes it any more */
    Kernel optimized;
} AnalyzedNam;

/* Leaves all that the file's nams reach. Abandons the file if it reported an error. */
void prepare_file(Kernel *file);

/* For a file of OpenMP's target regions, in this order. The third is a copy of the region that `file->index` names, and
 * the fourth a prepared file whose only nam is one form of that. */
void link_file(Kernel *file);
void prepare_regions(Kernel *file);
Kernel isolate_region(const Kernel *file);
Kernel prepare_form(const Kernel *region, struct RegionForm *plan);

/* compile.c. Compiles such a file's nam, or only checks it once `is_accepted` is false. */
void compile_only_nam(const Kernel *file, DeviceCode *code, bool *is_accepted);

/* These two are of the nam that `file->index` names. The first is a copy of all that its code follows from. If the
 * second has errors or awaits a link, no code can be made of it. */
Kernel isolate_nam(const Kernel *file);
AnalyzedNam analyze_nam(const Kernel *file);

GpuCode compile_for_gpu(AnalyzedNam *analyzed);

/* The executors are made in other processes, and are there after finish_executors. */
void compile_for_cpu(const AnalyzedNam *analyzed, CpuCode *result);
