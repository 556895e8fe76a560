/* What namcc tells libnam-omp about the `target` regions and the device variables of one source file.
 *
 * clang's host code calls __tgt_target_kernel with a region's id. The library maps the data, and nam_omp_launch then
 * picks one of the region's forms, each of which is a nam, and records it in a flow. */
#ifndef NAM_ABI_OPENMP_H
#define NAM_ABI_OPENMP_H

#include "openmp_forms.h"

#include <nam/flow.h>

/* ---- Variables ---- */

typedef struct nam_omp_variable nam_omp_variable;

/* A word of an initial value that holds the device's address of `target`, plus `addend`. */
typedef struct {
    uint64_t offset;
    const nam_omp_variable *target;
    int64_t addend;
} nam_omp_relocation;

/* A variable that each device has once, for as long as the program runs: one that is `declare target`, the pointer that
 * stands for a `link` variable, a device function's static, or a lock. Records with equal keys are the same variable,
 * and agree in all else. */
struct nam_omp_variable {
    const char *key, *name;
    uint64_t size;
    const void *initial; /* NULL for zeros */
    const nam_omp_relocation *relocations;
    uint64_t relocation_count;
};

/* A variable that the host has too. The two count as mapped to each other, with an infinite reference count. */
typedef struct {
    void *host;
    const nam_omp_variable *device;
} nam_omp_twin;

/* ---- Regions ---- */

/* The entries of __tgt_target_kernel's list that have the flag TARGET_PARAM, in order. */
typedef struct {
    const char *name;
    bool is_pointer; /* else it is a scalar in the low bytes of a word */
    uint8_t copy;    /* a nam_omp_copy; with one, the parameter is a pointer whatever the host passes */
    /* Where the region reads more pointers from this one's target: in bytes from it, and for an array's first element.
     */
    uint32_t member_count;
    const int64_t *members;
} nam_omp_parameter;

/* How a form runs a region. The compiler and nam_omp_launch alone share this. */
typedef struct nam_omp_form nam_omp_form;

typedef struct {
    const char *name, *file; /* for messages: `main:12`, and the place of the pragma */
    uint32_t line;
    uint32_t parameter_count, variable_count, form_count;
    const nam_omp_parameter *parameters;
    const nam_omp_variable *const *variables; /* those that it uses */
    const nam_omp_form *forms;                /* best first; the last can always run */
} nam_omp_region;

/* A constructor with priority 100 registers this, and a destructor takes it back. */
typedef struct {
    uint32_t fingerprint; /* as a descriptor's */
    uint32_t region_count, twin_count;
    const void *const *ids; /* by which the host's code names each region; NULL for one that it never runs */
    const nam_omp_region *regions;
    const nam_omp_twin *twins;
} nam_omp_file;

NAM_API void nam_omp_register_(const nam_omp_file *file);
NAM_API void nam_omp_unregister_(const nam_omp_file *file);

/* ---- Launches ---- */

/* A scalar has only its `value`. A pointer is `value` bytes after `begin`, which may put it outside its section, as
 * for map(a[10:20]). A pointer that leads to no device memory has no `begin`, and `value` is the host's pointer. */
typedef struct {
    uintptr_t begin; /* a handle: the start of the whole mapped section or allocation, or of the variable */
    uint64_t bytes;  /* its size */
    uint64_t value;
} nam_omp_argument;

typedef struct {
    const nam_omp_argument *arguments; /* one for each parameter, and then one for each variable */
    uint64_t trip_count;               /* this and the next two are clang's, or 0 where it gives none or -1 */
    uint32_t num_teams, thread_limit;
    int32_t device_number, device_count;     /* the host's number is the count */
    uint64_t unattached[NAM_OMP_UNATTACHED]; /* values of members that lead to the host's memory, and then zeros */
} nam_omp_call;

/* Records the region. An error fails the flow, as in nam_run; the use of an unmapped pointer is a fault. */
void nam_omp_launch(nam_flow *flow, const nam_omp_region *region, const nam_omp_call *call);

#endif
