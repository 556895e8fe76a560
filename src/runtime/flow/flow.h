/* A flow while it records. Its tasks are checked and keep their handles. Addresses, the order of the tasks and the
 * argument buffers are worked out at submission, which leaves the tasks as they were. A flow belongs to one thread, and
 * its memory is reused for later flows. */
#ifndef NAM_RUNTIME_FLOW_FLOW_H
#define NAM_RUNTIME_FLOW_FLOW_H

#include "flow_handle.h"
#include "runtime/fusion/fusion.h"
#include "runtime/window/window.h"

#include <string.h>

/* The bits of Use.mode, besides ACCESS_*. */
enum {
    USE_ESCAPES = 1 << 2,   /* a nam may store the vector's address */
    USE_PRESENTED = 1 << 3, /* nam_present has been given the vector */
    USE_OWNED = 1 << 4,     /* the vector is the flow's own scratch */
    /* The vector is a non-const argument of a nam that may fault. The optimiser drops the stores that follow a certain
     * fault, but a read must still wait for the nam, to report the fault. */
    USE_AWAITS_FAULT = 1 << 5,
};

/* A vector that the flow holds a reference to. Use i is resource i of the schedule. */
typedef struct {
    Vector *vector;
    uint32_t mode; /* over all tasks */
    uint64_t base; /* the vector's handle when it was recorded */
} Use;

typedef struct {
    uint64_t number; /* nam_mark.serial_ of the slot's latest mark */
    uint64_t serial; /* by which the mark has been reached, or 0 */
    bool is_open;    /* its flow is still recording */
} Mark;

/* The flows of one device, under its lock, and the parts of that device that they use. */
typedef struct {
    Device *device;
    VectorPool *vectors;
    KernelCache *kernels;
    FusionCache *fusion;
    Window *window;
    Flow *open, *spare;
    unsigned spare_count;
    uint64_t mark_count;
    Mark marks[USER_MARKS];
} FlowPool;

typedef struct Replay Replay; /* replay.h */

struct Flow {
    Device *device;
    FlowPool *pool;
    FlowSlot *slot;
    SavedSite begun;
    pthread_t thread; /* that began the flow */
    TaskGraph graph;
    LIST(char) data; /* the tasks' arguments and fill values */
    Picture picture;

    LIST(Use) uses;
    Map use_of; /* from a vector's base handle to its index plus 1 */
    LIST(Kernel *) kernels;
    Map kernel_of;       /* by the function's address */
    Kernel *last_kernel; /* that flow_find_kernel gave */

    uint32_t nam_flags;  /* NAM_* of all its dispatches */
    bool is_being_tuned; /* as last encoded, some dispatch may yet get a better form */
    bool needs_workspace, has_marks, has_wrapped;
    LIST(char) resolved; /* room to assemble a header and the largest arguments */

    Flow *next, **link; /* in the pool; these and the next are under the device's lock */
    IndirectUser indirect;

    nam_view_ scratch; /* the largest so far, in bytes */
    Replay *replay;    /* that the flow has become, or NULL */
    size_t last_step;  /* the index of its latest dispatch plus 1, or 0 if that ran nothing */
    Error error;       /* the first in recording */
};

/* Beginning and ending, in flow.c. All need the device's lock. */

nam_status flow_open(FlowPool *pool, Site site, nam_flow **handle);

/* Lets go of all that a flow or replay holds. `serial` is that of its last list, or 0 if it never ran. */
void flow_close(Flow *flow, uint64_t serial);

/* Drafts E2001 for a flow with recorded work that was neither ended nor cancelled, if the pool has one. */
nam_status flows_check_ended(const FlowPool *pool, bool only_of_this_thread);

/* Makes the handles of all flows and replays stale, and frees nothing. */
void flows_revoke_all(FlowPool *pool);
void flows_free_all(FlowPool *pool);

/* Recording. All are called without the lock. */

/* The kernel of a nam on this flow's device, which the flow then holds. `name` is for messages. */
nam_status flow_find_kernel(Flow *flow, nam_function_ function, const char *name, Kernel **kernel);
nam_status flow_find_entry(Flow *flow, const nam_entry_ *entry, Kernel **kernel);

typedef struct {
    const void *const *values; /* the address of each argument after the space */
    size_t count;
    bool unchecked;      /* allow shared writes, as nam_run_unchecked does */
    const size_t *bytes; /* as in nam_launch_options, or NULL */
} Arguments;

/* Checks what a stub is sure to get right: that each parameter has an argument. */
nam_status arguments_check(const Kernel *kernel, Arguments arguments);

/* The untyped launch, to which every launch comes down. It makes all the checks that can be made at run time, and
 * records a dispatch of a kernel that flow_find_kernel gave for this flow. */
nam_status flow_launch(Flow *flow, Kernel *kernel, const nam_space *space, Arguments arguments);

/* These take views as the public calls do: a handle, a length and the size of an element. */
nam_status flow_copy(Flow *flow, uint64_t target, size_t target_len, size_t size, uint64_t source, size_t source_len);
nam_status flow_fill(Flow *flow, uint64_t target, size_t len, size_t size, const void *element);
nam_status flow_present(Flow *flow, uint64_t pixels, size_t len);
nam_status flow_mark(Flow *flow, uint64_t *number);

/* Makes Flow.scratch a new vector of this size. */
nam_status flow_replace_scratch(Flow *flow, uint64_t bytes);

/* Makes room for a task, its accesses and its data, which the caller then writes past the ends of the lists. */
nam_status flow_reserve(Flow *flow, size_t accesses, size_t data_bytes);

static inline Task *flow_next_task(Flow *flow) { return flow->graph.tasks.at + flow->graph.tasks.count; }

static inline Access *flow_next_accesses(Flow *flow) {
    return flow->graph.schedule.accesses.at + flow->graph.schedule.accesses.count;
}

/* Adds the task that was written there, and returns its step. */
Step *flow_commit(Flow *flow, TaskKind kind, size_t accesses, size_t data_bytes);

/* Gives the index of the use for a handle's vector, and adds `mode` to that use. */
nam_status flow_use(Flow *flow, uint64_t handle, uint32_t mode, const Subject *subject, uint32_t *index);

/* Resolves the pointers among a dispatch's arguments to one access each, and applies the borrow rules. `offsets` gets
 * the bitwise or of the pointers' offsets in their vectors. It also completes each nam_variable_array. */
nam_status borrow_arguments(Flow *flow, const Task *task, char *arguments, const nam_space *space, bool unchecked,
                            Access *accesses, uint64_t *offsets);

/* Checks those accesses against the sizes of the arrays that a binding has passed, which may be parts of vectors. */
nam_status borrow_check_bytes(const Kernel *kernel, const Access *accesses, const size_t *bytes);

/* Adds to a dispatch's arguments the present values of its nam's globals, of which there is at least one. */
nam_status globals_capture(Flow *flow, const Kernel *kernel, char *arguments);

static inline bool may_reach_pinned(const Flow *flow, uint32_t nam_flags) {
    return (nam_flags & NAM_READS_STORED) && flow->pool->kernels->has_pinned_mirrors;
}

/* Locked, but may give up the lock. Gives the host's present value to each global whose address a nam has stored. */
nam_status globals_update_pinned(Flow *flow);

static inline const nam_global *globals_of(const nam_descriptor *descriptor) {
    return nam_descriptor_array(descriptor, descriptor->globals);
}

/* Locked. If a large global is wrapped whole, makes its slice a view of that vector, or leaves it empty if the nam
 * cannot reach it. The small globals must be in place. */
bool global_use_wrapped(const VectorPool *pool, const Kernel *kernel, uint32_t index, char *arguments);

/* Locked. Fails if the nam could tell that it has only a copy of a global to which pointers lead too. */
nam_status globals_check_aliases(const Flow *flow, const Kernel *kernel, const char *arguments, const Access *accesses);

/* Locked. Whether a task that the flow has recorded may write the vector. */
bool flow_may_write(const Flow *flow, const Vector *vector);

static inline uint64_t pointer_of(const char *arguments, const nam_slot *slot) {
    uint64_t word;
    memcpy(&word, arguments + slot->offset, sizeof word);
    return word;
}

/* Whether a slot is a pointer that goes to the nam as it is, because nothing there depends on where it points. */
static inline bool is_opaque_pointer(const nam_slot *slot) {
    enum { USED = NAM_SLOT_READ | NAM_SLOT_WRITTEN | NAM_SLOT_ESCAPES | NAM_SLOT_COMPARED };
    return (slot->flags & NAM_SLOT_FUNCTION) || (slot->flags & (USED | NAM_SLOT_UNFOLLOWED)) == NAM_SLOT_UNFOLLOWED;
}

/* Once all pointers that can be are handles. Puts the device's `stdout` and `stderr` in the place of the host's, where
 * the nam does not follow them, and NAM_HOST_POINTER in the speculative slots that hold any other pointer. */
void replace_other_host_pointers(const nam_descriptor *descriptor, char *arguments);

/* Locked. Puts handles in the place of the host's pointers into wrapped memory. */
nam_status replace_host_pointers(const VectorPool *pool, const nam_descriptor *descriptor, char *arguments);

/* The bytes that the cells before a part would have in an argument. The nam gets an address that much lower. */
static inline uint64_t bytes_before_part(const Grid *grid, const nam_slot *slot, const char *arguments) {
    uint64_t elements = slot->extent == NAM_EXTENT_CELLS;
    if (slot->flags & NAM_SLOT_ROWS)
        memcpy(&elements, arguments + slot->offset + offsetof(nam_variable_array, row_length), sizeof elements);
    return grid->first_cell * elements * slot->element_size;
}

/* Submitting, in submit.c and encode.c. */

/* Ends the recording: fuses the dispatches, and then takes the lock, which the caller holds even after a failure. */
nam_status flow_seal(Flow *flow, bool is_replayed);

/* The rest need the lock. These two may give it up. They submit a sealed flow, with its picture and without. */
nam_status flow_submit(Flow *flow);
nam_status flow_submit_tasks(Flow *flow);

/* Calls a function that submits the flow, with the mirrors of wrapped memory made ready, and notes what it writes. */
nam_status flow_submit_wrapped(Flow *flow, nam_status (*submit)(Flow *flow));

static inline nam_status flow_submit_with(Flow *flow, nam_status (*submit)(Flow *flow)) {
    bool may_reach_wrapped = flow->has_wrapped || (flow->pool->vectors->has_wrapped &&
                                                   (flow->nam_flags & (NAM_READS_STORED | NAM_WRITES_STORED)));
    return may_reach_wrapped ? flow_submit_wrapped(flow, submit) : submit(flow);
}

/* The stages of submitting. Planning schedules the tasks, and may give up the lock. Encoding writes their commands to
 * the open batch. The last is batch_end, and also notes what the batch uses. */
nam_status flow_plan(Flow *flow);
nam_status flow_encode(Flow *flow);
nam_status flow_end_batch(Flow *flow, nam_status status);

/* Fails if the library of one of the flow's nams has been unloaded. */
nam_status flow_check_loaded(const Flow *flow);

/* Whether the whole flow is known to stay clear of the device's watchdog. */
bool flow_fits_one_list(const Flow *flow);

/* Tells the flow's marks their serial, or with 0 that they will never run. */
void marks_close(const Flow *flow, uint64_t serial);

/* The seconds between two marks, given their numbers. Gives up the lock while it waits for them. */
nam_status marks_elapsed(FlowPool *pool, uint64_t from, uint64_t to, double *seconds);

#endif
