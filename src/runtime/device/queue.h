/* The work in flight on a device. A batch is one flow or transfer, with the memory that must last until it has run. It
 * reaches the back end as one list of commands or, if long, as several, so that the device starts on the first while
 * the host records the next. Everything here needs the device's lock. */
#ifndef NAM_RUNTIME_DEVICE_QUEUE_H
#define NAM_RUNTIME_DEVICE_QUEUE_H

#include "heap.h"

typedef struct Device Device; /* device.h, which holds a Queue */

#define MAX_STAGED_BYTES (32 * MIB)

typedef struct Batch {
    struct Batch *next;
    uint64_t serial;       /* of its last list */
    Range *garbage;        /* ranges to free when the batch has run */
    Range *status;         /* its nam_status_block, or NULL */
    uint64_t staged_bytes; /* of staging memory among the garbage, and of the status with its print buffer */
    double start;          /* when it was begun, on a GPU */
} Batch;

typedef struct {
    uint64_t submitted, completed; /* serials */
    uint64_t last_flow;            /* the last serial that is not one of the host's transfers */
    Batch *oldest, *newest, *spare;
    uint64_t batch_count, staged_bytes; /* in flight */

    /* The batch being recorded. */
    Batch *open;
    Range *chunk; /* of memory for argument buffers; also among its garbage */
    uint64_t chunk_used;
    uint32_t commands, command_limit; /* in the current list */
    double seconds;                   /* the estimated time of those commands */
    bool is_encoding_reusable;        /* such a list cannot be submitted in parts */
    bool recording;                   /* the back end has a list open */
    bool for_host;                    /* the host will read what it writes */
} Queue;

/* Both give up the lock while they wait. queue_make_room holds the caller back while too much work is in flight. */
nam_status queue_wait(Device *device, uint64_t serial);
nam_status queue_make_room(Device *device);

/* Catches up with what has completed, without waiting. */
nam_status queue_poll(Device *device);

/* The serial of the last batch in flight that may print or fault, or 0. */
uint64_t queue_last_report(const Queue *queue);

/* Frees a range, or NULL, once `serial` is complete. */
void queue_free_after(Device *device, Range *range, uint64_t serial);

/* Frees all batches, once the back end has stopped. */
void queue_stop(Device *device);

/* Opens a batch, ordered after all earlier ones. batch_end must follow even a failure, with the lock still held. */
nam_status batch_begin(Device *device);

/* Submits the batch if `status` is NAM_OK, and else drops what is not yet submitted. Its serial is Queue.submitted. */
nam_status batch_end(Device *device, nam_status status);

/* An argument buffer, for the host to fill before the batch's next command. It has `before` more bytes in front. */
nam_status batch_allocate(Device *device, uint64_t before, uint64_t size, uint64_t align, Place *place);

/* Gives the batch a status block, which is examined when it has run. */
nam_status batch_add_status(Device *device, const nam_status_block *block, uint64_t *address);

/* Call before a command: submits the list so far if it is long enough. `seconds` is the command's estimated time on a
 * device with a watchdog, and otherwise 0. */
nam_status batch_pace(Device *device, double seconds);

/* Submits the list so far and waits for it, with the lock held: for profiling only. */
nam_status batch_drain(Device *device);

/* A list of commands that can run many times, and the argument buffers that it reads. Zero is none. */
typedef struct {
    void *commands;
    Batch batch;
} ReusableList;

/* Like batch_begin and batch_end, but nothing is submitted, and the end follows only a successful beginning. */
nam_status reusable_begin(Device *device, ReusableList *reusable);
nam_status reusable_end(Device *device, ReusableList *reusable, nam_status status);

/* Frees the list once `serial` is complete, and leaves zero in its place. */
void reusable_free(Device *device, ReusableList *reusable, uint64_t serial);

/* Commands that set bytes to a repeated element of any size, at any alignment. */
nam_status batch_fill(Device *device, Place to, uint64_t bytes, const void *element, uint64_t element_size);

#endif
