/* What the driver and the device compiler hand each other for one source file. It has none of LLVM's types. */
#pragma once

#include "abi/executor.h"
#include "kernel/signature.h"
#include "support/text.h"

/* IR that is made only if the compiler asks. Each function returns the path of a bitcode file, or NULL once it has
 * reported why there is none. */
typedef struct {
    void *context;
    /* The other sources in which a nam's helpers may be defined, compiled as device code. */
    size_t helper_count;
    const char *(*helper)(void *context, size_t index);
    /* A source as the host sees it, without __NAM_DEVICE__: it shows who writes a static variable. Files are numbered
     * as in GlobalVariable. */
    const char *(*host_view)(void *context, size_t file);
    /* Fills in the variable's slots, from its type in the source. */
    void (*find_slots)(void *context, GlobalVariable *variable);
    /* For E9999: the source with its headers, in a file that stays. */
    const char *(*reproducer)(void *context);
} ExtraSources;

typedef struct {
    const char *library; /* the path of the device library's bitcode */
    ExtraSources extra;
    StringList disabled_passes;
    bool private_globals;
    bool checked; /* the IR then has the names of its variables too */
    bool debugs;  /* the IR has full debug information, and each nam gets an executor for debuggers */
} DeviceJob;

/* See nam_fault_site. One whose code is 0 only holds the place of the other target's. */
typedef struct {
    uint32_t code;
    Location at;
    const char *text;
} FaultSite;

typedef LIST(FaultSite) FaultSiteList;

/* A nam's executors, by NAM_EXECUTOR_* kind. */
typedef struct {
    const char *symbols[NAM_EXECUTOR_KINDS]; /* of each nam_executor; NULL if there is none */
    Buffer assembly[NAM_EXECUTOR_KINDS];
    Buffer bitcode; /* the debug executor, in place of assembly, so that the host's compilation describes it */
    FaultSiteList sites;
    bool may_overflow; /* its stack */
} CpuCode;

/* The names of the static variables that a file may write, given the path of its bitcode as the host sees it. */
StringList written_statics(const char *host_view);
