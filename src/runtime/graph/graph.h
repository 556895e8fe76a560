/* The task graph: what a flow has recorded, in the form that fusion and submission work on. The graph's edges are
 * implied by the bytes that each task accesses, and schedule.h turns those into an order. */
#ifndef NAM_RUNTIME_GRAPH_GRAPH_H
#define NAM_RUNTIME_GRAPH_GRAPH_H

#include "runtime/kernel/kernel.h"
#include "schedule.h"

/* The resource of an access that stands for a NULL pointer. */
#define NO_USE UINT32_MAX

enum { MAX_MEMBERS = 16 };

/* One program that does the work of one or more consecutive dispatches, its members. See fusion/fusion.h. */
typedef struct {
    void *native; /* the back end's; NULL until it has been compiled */
    uint32_t member_count;
    uint32_t width, tile;          /* cells in an invocation, and invocations in a workgroup */
    uint32_t offsets[MAX_MEMBERS]; /* of each member's arguments in the one argument buffer */
    uint32_t argument_bytes, argument_align;
    uint32_t traffic; /* the bytes that it loads and stores for each cell */
    char name[160];   /* "scale + add, 4 wide" */
} FusedProgram;

typedef enum {
    TASK_DISPATCH, /* one access for each slot of the descriptor; the data are the arguments, with handles */
    TASK_COPY,     /* two accesses: to and from */
    TASK_FILL,     /* one access; the data are an element */
    TASK_MARK,
} TaskKind;

/* Whether a dispatch runs its own program, or is the first or a later member of a fused one. */
typedef enum { ROLE_ALONE, ROLE_FIRST, ROLE_ABSORBED } Role;

typedef struct {
    TaskKind kind;
    uint32_t data; /* an offset into the flow's data */
    union {
        struct {
            Kernel *kernel;
            uint32_t flags; /* the descriptor's, plus NAM_MAY_FAULT if this dispatch checks the driver */
            const Program *program;
            SlotFacts slots;
            Grid grid;
            Role role;
            FusedProgram *fused; /* one that could start here, or NULL; it runs only with ROLE_FIRST */
        };
        uint64_t element_size; /* of a fill */
        uint64_t mark_number;
    };
} Task;

/* Task i is step i of the schedule. */
typedef struct {
    LIST(Task) tasks;
    Schedule schedule;
} TaskGraph;

static inline const Access *graph_accesses(const TaskGraph *graph, size_t task) {
    return graph->schedule.accesses.at + graph->schedule.steps.at[task].first_access;
}

#endif
