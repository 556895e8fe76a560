/* One dispatch on the cpu device, as a run of units that any threads can take in any order. */
#ifndef NAM_RUNTIME_CPU_DISPATCH_H
#define NAM_RUNTIME_CPU_DISPATCH_H

#include "abi/executor.h"
#include "crashes.h"
#include "runtime/backend/backend.h"
#include "update_log.h"

/* An executor with its tile, and each thread's memory for it: tile memory, frames, stacks, a contest with the rival, an
 * update log and private counters. */
typedef struct {
    nam_executor executor;
    const nam_executor *rival; /* or NULL */
    uint32_t tile[3];
    uint64_t stack_bytes;
    uint64_t frames_offset, stacks_offset, contest_offset, log_offset, counters_offset, thread_bytes;
    char *memory;
    const nam_descriptor *descriptor;
} CpuProgram;

typedef struct {
    const CpuProgram *program;
    const char *arguments;
    uint32_t size[3], tiles[3];
    uint32_t unit_cells; /* whole gangs, if the nam cannot see tiles */
    bool has_private_counters, streams;
    UpdateLocks *locks; /* NULL if logged updates must be made atomically */
    CrashRecord *crash; /* NULL if a crash is to end the process */
} Dispatch;

#define EACH_SLOT(slot, descriptor)                                                    \
    for (const nam_slot *slot = nam_descriptor_array(descriptor, (descriptor)->slots), \
                        *slot##_end = slot + (descriptor)->slots.count;                \
         slot < slot##_end; slot++)

typedef struct {
    uint64_t address, bytes;
} ByteRange;

/* The memory that a slot covers, if its extent is cells, a slice or one element. */
ByteRange dispatch_slot_range(const Dispatch *dispatch, const nam_slot *slot);

/* The cells of the whole space, and those in bounds in the piece that the dispatch runs. */
uint64_t space_cells(const Dispatch *dispatch);
uint64_t dispatch_cells(const Dispatch *dispatch);

/* Sets all of the program but its `memory`. */
void program_lay_out(CpuProgram *program, const nam_executor *executor, const nam_executor *rival,
                     const ProgramRequest *request);

/* Sets the rest of a dispatch whose program, arguments, size and tiles are known. */
void dispatch_plan(Dispatch *dispatch, unsigned threads, uint64_t cache_bytes);

/* Whether it may update shared memory with atomic instructions, which the locks of update logs do not keep out. */
bool dispatch_bypasses_locks(const Dispatch *dispatch);

/* A unit is a tile, or part of a row if the nam cannot see tiles. A dispatch that is watched for races is one unit. */
uint64_t dispatch_units(const Dispatch *dispatch);

/* An upper bound on the instructions that the dispatch runs, or UINT64_MAX if there is none. */
uint64_t dispatch_cost(const Dispatch *dispatch);

/* Runs the units from `begin` up to `end`. A cell that fails ends them all. */
void dispatch_run(const Dispatch *dispatch, uint64_t begin, uint64_t end, unsigned thread);

/* Once all its units have run, and while none of the program's are running. */
void dispatch_finish(const Dispatch *dispatch, unsigned threads);

#endif
