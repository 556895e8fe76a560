/* The way from a file's IR to code that the emitter can write, as lists of passes.
 *
 * For work on the compiler: NAMCC_PRINT_AFTER=pass prints the IR after that pass, NAMCC_VERIFY=1 verifies it after
 * each, and NAMCC_TIME=1 times them. */
#ifndef NAM_PIPELINE_H
#define NAM_PIPELINE_H

#include "compile.h"
#include "gpu/lower/lower.h"

#include <time.h>

void after_pass(const char *call, Module module, clock_t start);

#define PASS(module, call)                \
    do {                                  \
        clock_t start = clock();          \
        call;                             \
        after_pass(#call, module, start); \
    } while (0)

/* All that the file's nams reach, with only direct calls. NULL if an error was reported. */
Module prepare_file(const DeviceJob *job, GlobalList *globals);

/* A copy of one nam's wrapper and what it reaches, under the names of kernel.h. */
Module extract_nam(Module file, size_t index);

/* One nam, checked and optimised: where every back end starts. It may turn out refused. */
Kernel prepare_nam(const DeviceJob *job, Module file, GlobalList globals, size_t index);

void lower_for_gpu(Kernel *nam);

/* Works on a copy of the nam's module. */
Variant lower_variant(const Kernel *nam, uint32_t features, unsigned slot_align);

#endif
