/* A group is a run of consecutive dispatches of a flow that one program can do, cell by cell. */
#ifndef NAM_RUNTIME_FUSION_GROUP_H
#define NAM_RUNTIME_FUSION_GROUP_H

#include "abi/cell_function.h"
#include "runtime/graph/graph.h"

enum { MAX_STREAMS = 16, NO_STREAM = UINT8_MAX };

/* In bytes: the widest access, and the most of one stream that an invocation takes. */
enum { WIDEST_ACCESS = 16, MAX_SPAN = 128 };
enum { MAX_WIDTH = 16 };

/* The key of a group's program: all that the program depends on. It has no padding, and unused members do not count. */
typedef struct {
    uint32_t traits;
    uint16_t width; /* cells for each invocation */
    uint16_t member_count;
    uint8_t units[MAX_STREAMS]; /* the bytes of an access to a single element of each stream */
    struct {
        uint32_t tag; /* the kernel's */
        uint8_t stream_of[NAM_CELL_MAX_SLOTS];
    } members[MAX_MEMBERS];
} Recipe;

static inline size_t recipe_size(const Recipe *recipe) {
    return offsetof(Recipe, members) + recipe->member_count * sizeof *recipe->members;
}

/* A stream is an array with an element for each cell, which one or more of the members' arguments point at. */
typedef struct {
    const Access *access;
    uint32_t size;           /* of an element */
    uint32_t address_offset; /* of the stream's address in the group's argument buffer */
    bool is_loaded;          /* the old contents matter */
    uint64_t written, overwritten;
} Stream;

typedef struct {
    Recipe recipe;
    const Adapter *adapter;
    const Task *tasks; /* the members */
    Stream streams[MAX_STREAMS];
    uint32_t stream_count;
    FusedProgram layout; /* all but the name and the compiled program */
    double savings;      /* a guess, in seconds for each run */
} Group;

static inline const nam_cell_element *elements_of(const nam_descriptor *descriptor) {
    return nam_descriptor_array(descriptor, nam_cell_function_of(descriptor)->elements);
}

/* The largest access that fits any multiple of `bytes`. */
static inline uint32_t unit_for(uint64_t bytes) { return 1u << __builtin_ctzll(bytes | WIDEST_ACCESS); }

/* The longest group that starts at a task. False if there is none that would gain from a program of its own. */
bool group_form(const TaskGraph *graph, const Adapter *adapter, size_t first, Group *group);

/* Compiles the group's program. Unlocked. In compose.c. */
nam_status group_compile(Device *device, const Group *group, void **program);

#endif
