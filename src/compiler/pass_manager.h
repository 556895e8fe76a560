/* Runs passes, and holds them to what kernel/passes.def and ir/intrinsics.def say of them.
 *
 * For work on the compiler: NAMCC_PRINT_AFTER=pass prints the IR after that pass, NAMCC_VERIFY=1 verifies it after
 * each, and NAMCC_TIME=1 times them. */
#pragma once

#include "kernel/kernel.h"

typedef struct {
    const char *name;
    Pass *run;
    bool is_optional;
    uint64_t needs, forbids, leaves, takes_away; /* sets of PROPERTY_BIT */
} PassInfo;

/* The last has no name. */
extern const PassInfo all_passes[];

/* NULL if there is none. */
const PassInfo *pass_named(const char *name);

bool is_enabled(const DeviceJob *job, Pass *pass);

/* Runs those that are enabled, until one abandons the kernel. A need that is not met is E9999. */
void run_passes(Kernel *nam, Pass *const *list, size_t count);
#define RUN(nam, ...) run_passes(nam, (Pass *const[]){__VA_ARGS__}, COUNT_OF(((Pass *const[]){__VA_ARGS__})))
