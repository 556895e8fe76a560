/* A flow while it records. Tasks are checked and keep their handles; addresses, the order and the arena are worked out
 * at submission, which leaves the tasks as they were. A flow belongs to one thread, and its memory is reused.
 *
 * Task i is step i of the schedule, and use i is its resource i. */
#ifndef NAM_RUNTIME_FLOW_H
#define NAM_RUNTIME_FLOW_H

#include "flow_handle.h"
#include "grid.h"
#include "runtime/nams/kernel.h"
#include "schedule.h"

/* The resource of an access that stands for a NULL pointer. */
#define NO_USE UINT32_MAX

/* The bits of Use.mode, besides ACCESS_*. */
enum {
    USE_ESCAPES = 1 << 2,   /* its address may be stored */
    USE_PRESENTED = 1 << 3, /* nam_present has been given it */
    USE_OWNED = 1 << 4,     /* it is the flow's own scratch */
    /* A nam that may fault has it as an argument that is not const. The optimiser drops the stores that follow a
     * certain fault, but a read must still wait for the nam, to report that. */
    USE_AWAITS_FAULT = 1 << 5,
};

/* A vector that the flow holds a reference to. */
typedef struct {
    Vector *vector;
    uint32_t mode; /* over all tasks */
    uint64_t base; /* its handle when it was recorded */
} Use;

typedef enum {
    TASK_DISPATCH, /* one access for each slot of the descriptor; the data are the arguments, with handles */
    TASK_COPY,     /* two accesses: to and from */
    TASK_FILL,     /* one access; the data are an element */
    TASK_MARK,
} TaskKind;

typedef struct Composite Composite;
typedef struct Replay Replay;

/* A dispatch's part in a composite; see fusion/fusion.h. */
typedef enum { ROLE_ALONE, ROLE_FIRST, ROLE_ABSORBED } Role;

typedef struct {
    TaskKind kind;
    uint32_t data; /* an offset into Flow.data */
    union {
        struct {
            Kernel *kernel;
            uint32_t flags; /* the descriptor's, with NAM_MAY_FAULT if it checks the driver in this dispatch */
            const Program *program;
            Grid grid;
            Role role;
            Composite *composite; /* that could start here, or NULL */
        };
        uint64_t element_size;
        uint64_t mark_number;
    };
} Task;

struct Flow {
    nam_device *device;
    FlowSlot *slot;
    SavedSite begun;
    pthread_t thread; /* that began it */
    LIST(Task) tasks;
    LIST(char) data;
    Schedule schedule;
    Picture picture;

    LIST(Use) uses;
    Map use_of; /* from a vector's base handle to its index plus 1 */
    LIST(Kernel *) kernels;
    Map kernel_of;       /* by the function's address */
    Kernel *last_kernel; /* that was looked up */

    uint32_t nam_flags; /* NAM_* of all its dispatches */
    bool needs_workspace, has_marks;
    LIST(char) resolved; /* room for a header and the largest arguments */

    /* Under the device's lock. */
    Flow *next, **link;
    uint64_t follower; /* its number among the flows that follow stored pointers, or 0 */
    Flow *earlier_follower, *later_follower;

    nam_view_ scratch; /* the largest so far, in bytes */
    Replay *replay;    /* that it has become, or NULL */
    size_t last_step;  /* the index of its latest dispatch plus 1, or 0 if that ran nothing */

    Error error; /* the first */
};

/* The flow behind a handle that the user passed to `call`. If the handle is stale, it reports that and gives NULL. */
Flow *flow_find(const nam_flow *handle, Site site, const char *call);

/* The same for a call that records, which does nothing once the flow has failed: it gives NULL then too. */
static inline Flow *flow_to_record(const nam_flow *handle, Site site, const char *call) {
    Flow *flow = flow_find(handle, site, call);
    return flow && !flow->error.code ? flow : NULL;
}

/* Unlocked. Discards a flow or a replay. */
void flow_cancel(Flow *flow);

/* Reports a failure in recording, and makes it stick. Does nothing for NAM_OK. */
void flow_check(Flow *flow, Site site, nam_status status);

/* Makes room for a task, its accesses and its data, which the caller may then write past the ends of the lists. */
nam_status flow_reserve(Flow *flow, size_t accesses, size_t data_bytes);

static inline Access *flow_next_accesses(Flow *flow) {
    return flow->schedule.accesses.at + flow->schedule.accesses.count;
}

static inline const Access *flow_accesses_of(const Flow *flow, size_t task) {
    return flow->schedule.accesses.at + flow->schedule.steps.at[task].first_access;
}

/* Adds the task that was written there, and returns its step. */
Step *flow_commit(Flow *flow, TaskKind kind, size_t accesses, size_t data_bytes);

/* Gives the index of the use for a handle's vector, and adds `mode` to it. */
nam_status flow_use(Flow *flow, uint64_t handle, uint32_t mode, const Subject *subject, uint32_t *index);

/* Notes a dispatch of a nam with these NAM_* flags. */
void flow_note_flags(Flow *flow, uint32_t flags);

/* Resolves the pointers among a dispatch's arguments to one access each, and applies the borrow rules. `offsets` gets
 * the bitwise or of their offsets. */
nam_status borrow_arguments(Flow *flow, const Task *task, const char *arguments, const nam_space *space, bool unchecked,
                            Access *accesses, uint64_t *offsets);

/* Adds to a dispatch's arguments the present values of its nam's globals, of which there is at least one. */
nam_status globals_pack(Flow *flow, const Kernel *kernel, char *arguments);

/* Whether a slot is a pointer in a global that the nam never follows, which may therefore hold anything. */
static inline bool is_opaque_pointer(const nam_slot *slot) {
    enum { FOLLOWED = NAM_SLOT_READ | NAM_SLOT_WRITTEN | NAM_SLOT_ESCAPES | NAM_SLOT_FUNCTION };
    return (slot->flags & NAM_SLOT_IN_GLOBAL) && !(slot->flags & FOLLOWED);
}

/* Whether a slot is the slice that stands for a large global. */
bool is_mirror_slot(const nam_descriptor *descriptor, const nam_slot *slot);

/* The rest need the device's lock. */

/* Schedules the flow and hands it to the device. May give up the lock before the first command. */
nam_status flow_submit(Flow *flow);

/* Its stages: planning, which may give up the lock; the commands; and a batch that holds what `encode` records. */
nam_status flow_plan(Flow *flow);
nam_status flow_encode(Flow *flow);
nam_status flow_send(Flow *flow, nam_status (*encode)(Flow *flow));

/* Whether the whole flow is known to stay clear of the device's watchdog. */
bool flow_fits_one_list(const Flow *flow);

/* Writes a dispatch's arguments with addresses in place of handles. */
void flow_resolve_arguments(const Flow *flow, const Task *task, const Access *accesses, char *resolved);

/* Tells the flow's marks their serial, or with 0 that they will never run. */
void marks_close(const Flow *flow, uint64_t serial);

/* Between these two, a freed vector whose address was taken stays in limbo. The second takes any flow. */
void flow_start_following(Flow *flow);
void flow_stop_following(Flow *flow);

/* Drafts E2001 for a flow with recorded work that was neither ended nor cancelled, if the device has one. */
nam_status flows_check_ended(const nam_device *device, bool only_of_this_thread);

/* Makes the handles of all flows and replays stale, and frees nothing. */
void flows_revoke_all(nam_device *device);

void flows_free_all(nam_device *device);

#endif
