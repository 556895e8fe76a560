/* What the device compiler makes of one source file's OpenMP `target` regions. It has none of LLVM's types. */
#pragma once

#include "abi/openmp_forms.h"
#include "compile.h"

typedef struct DeviceVariable DeviceVariable;

typedef struct {
    uint64_t offset;
    const DeviceVariable *target;
    int64_t addend;
} Relocation;

/* See nam_omp_variable. */
struct DeviceVariable {
    const char *key, *name;
    uint64_t size;
    bool is_undefined; /* another file has its record */
    Buffer initial;    /* empty for zeros */
    LIST(Relocation) relocations;
};

typedef LIST(const DeviceVariable *) VariableList;

/* A nam_omp_fact is the largest of its expressions. Those are C, in which ARG(i) is the region's i-th argument; see
 * openmp/launch_values.c. */
typedef struct {
    nam_omp_fact fact;
    const char *expression;
} Measurement;

/* See nam_omp_form. */
typedef struct {
    nam_omp_kind kind;
    uint32_t flags;
    uint64_t read_early;
    LIST(Measurement) measurements;
} FormPlan;

typedef struct {
    const char *name;
    bool is_pointer;
    nam_omp_copy copy;
    LIST(int64_t) members; /* see nam_omp_parameter */
} RegionParameter;

typedef struct {
    const char *symbol; /* clang's name for it */
    const char *name;
    Location at;
    LIST(RegionParameter) parameters;
    VariableList variables;
    size_t first_form, form_count;
} Region;

typedef struct {
    const char *symbol; /* on the host */
    const DeviceVariable *variable;
} Twin;

typedef struct {
    LIST(Region) regions;
    LIST(Twin) twins;
    bool is_pending;      /* the regions need other objects, and have only their symbols until namcc links */
    LIST(FormPlan) forms; /* of all regions */
    DeviceCode code;      /* a nam for each of those */
} OffloadCode;

/* Whether the host's bitcode has regions, or variables for devices. Reports an error, and sets `is_refused`, if the
 * source requires what no device offers. */
bool uses_devices(const char *host_view, const char *source, bool *is_refused);

/* `bitcode` is the path of what clang's pass for OpenMP's devices has made. As compile_device_code. */
bool compile_regions(const DeviceJob *job, const char *bitcode, const char *host_view, OffloadCode *code);
