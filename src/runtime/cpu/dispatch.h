/* One dispatch on the cpu device, as a run of units that any threads can take in any order. */
#ifndef NAM_RUNTIME_CPU_DISPATCH_H
#define NAM_RUNTIME_CPU_DISPATCH_H

#include "../backend.h"
#include "abi/executor.h"

/* An executor with its tile, and the memory in which each thread runs it: tile memory, then frames, then stacks. */
typedef struct {
    nam_executor executor;
    uint32_t tile[3];
    uint64_t row_frame_bytes, stack_bytes;
    uint64_t frames_offset, stacks_offset, thread_bytes;
    char *memory;
    const nam_descriptor *watched; /* NULL unless the nam looks for races */
} CpuProgram;

typedef struct {
    const CpuProgram *program;
    const char *arena;
    uint32_t size[3], tiles[3];
} Dispatch;

/* Sets all but the memory. */
void program_lay_out(CpuProgram *program, const nam_executor *executor, const ProgramRequest *request);

/* A unit is a tile, or a gang if the nam cannot see tiles. A dispatch that is watched for races is one unit. */
uint64_t dispatch_units(const Dispatch *dispatch);

/* An upper bound on the instructions that it takes, or UINT64_MAX if there is none. */
uint64_t dispatch_cost(const Dispatch *dispatch);

/* Runs the units from `begin` up to `end`. A cell that fails ends them all. */
void dispatch_run(const Dispatch *dispatch, uint64_t begin, uint64_t end, unsigned thread);

#endif
