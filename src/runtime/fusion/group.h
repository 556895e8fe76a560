/* A group is a run of consecutive dispatches of a flow that one program can do, cell by cell. */
#ifndef NAM_RUNTIME_FUSION_GROUP_H
#define NAM_RUNTIME_FUSION_GROUP_H

#include "abi/cell_function.h"
#include "runtime/graph/graph.h"

enum { MAX_STREAMS = 16, NO_STREAM = UINT8_MAX };

/* In bytes: the widest access, and the most of one stream that an invocation takes. */
enum { WIDEST_ACCESS = 16, MAX_SPAN = 128 };
enum { MAX_WIDTH = 16 };

/* All that a group's program depends on. It has no padding, and nothing after the last member counts. */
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

/* The elements, one for each cell, that one or more of the members' arguments name. */
typedef struct {
    const Access *access;
    uint32_t size;           /* of an element */
    uint32_t address_offset; /* where the group's arena has its address */
    bool is_loaded;          /* the old contents matter */
    uint64_t written, overwritten;
} Stream;

typedef struct {
    Recipe recipe;
    const Adapter *adapter;
    const Task *tasks; /* the members */
    Stream streams[MAX_STREAMS];
    uint32_t stream_count;
    uint32_t offsets[MAX_MEMBERS]; /* of each member's arguments in the arena */
    uint32_t argument_bytes, argument_align;
    uint32_t tile;  /* invocations */
    double savings; /* a guess, in seconds for each run */
} Group;

static inline const nam_cell_element *elements_of(const nam_descriptor *descriptor) {
    return nam_descriptor_array(descriptor, nam_cell_function_of(descriptor)->elements);
}

/* The largest access that fits any multiple of `bytes`. */
static inline uint32_t unit_for(uint64_t bytes) { return 1u << __builtin_ctzll(bytes | WIDEST_ACCESS); }

/* The longest group that starts at a task. False if there is none that would gain from a program of its own. */
bool group_form(const TaskGraph *graph, const Adapter *adapter, size_t first, Group *group);

/* In bytes for each cell. Memory moves in sectors, so a part of an element counts as all of it. */
uint32_t group_traffic(const Group *group);

/* Compiles the group's program. Unlocked. In compose.c. */
nam_status group_compile(Device *device, const Group *group, void **program);

#endif
