/* Opens batches, and submits their lists to the back end; see queue.h. Batches retire in order when a wait or a poll
 * finds them complete: reports are collected, and memory is freed. */
#include "queue.h"

#include "pace.h"
#include "profile.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#define ARGUMENT_CHUNK_BYTES (32 * KIB)

/* A submission costs the host as much as ten commands, so each list of a batch is longer than the last. Lists grow
 * slowly, because the device may idle while the host records a long one. */
enum { MAX_BATCHES = 64, FIRST_LIST_COMMANDS = 32, LAST_LIST_COMMANDS = 1024 };

/* No GPU is reset sooner than SUSPECT_SECONDS. From then on, a wait checks the GPU's health at doubling intervals. */
static const double SUSPECT_SECONDS = 0.1, LONGEST_SLICE_SECONDS = 60, INTERRUPTIBLE_SECONDS = 0.05;

static nam_status examine_status(Device *device, const Range *range) {
    TRY(device_invalidate(device, range->place, range->size));
    nam_status_block block;
    memcpy(&block, place_host(range->place), sizeof block);
    if (block.print_used || block.print_dropped)
        output_add(&device->output, place_host(range->place) + sizeof block,
                   min(block.print_used, range->size - sizeof block), block.print_dropped);
    if (block.failed_allocations) output_add_failed_allocations(&device->output, block.failed_allocations);
    if (block.fault.claimed && !device->fault.code)
        fault_describe(&device->symbols, &device->adapter.info, device->stack_bytes, &block.fault, &device->fault);
    return NAM_OK;
}

static void recycle(Queue *queue, Batch *batch) {
    for (Range *range = batch->garbage, *next; range; range = next) {
        next = range->next;
        heap_free(range);
    }
    *batch = (Batch){.next = queue->spare};
    queue->spare = batch;
}

static void retire_oldest(Queue *queue) {
    Batch *batch = queue->oldest;
    queue->oldest = batch->next;
    queue->batch_count--;
    queue->staged_bytes -= batch->staged_bytes;
    recycle(queue, batch);
}

/* A batch counts as complete only once its status is read, so that a failure here cannot hide a fault. */
static nam_status advance(Device *device, uint64_t completed) {
    Queue *queue = &device->queue;
    if (device->adapter.info.is_gpu && queue->oldest && completed > queue->completed &&
        seconds_now() - queue->oldest->start > SUSPECT_SECONDS)
        TRY(device->backend->check_health(device->state));
    nam_fault crash;
    if (device->backend->take_crash && device->backend->take_crash(device->state, &crash) && !device->fault.code)
        fault_describe(&device->symbols, &device->adapter.info, device->stack_bytes, &crash, &device->fault);
    while (queue->oldest && queue->oldest->serial <= completed) {
        if (queue->oldest->status) TRY(examine_status(device, queue->oldest->status));
        queue->completed = queue->oldest->serial;
        retire_oldest(queue);
    }
    queue->completed = max(queue->completed, completed);
    if (device->profile) profile_collect(device);
    return NAM_OK;
}

nam_status queue_poll(Device *device) {
    if (device->queue.completed == device->queue.submitted) return NAM_OK;
    uint64_t completed;
    TRY(device->backend->wait(device->state, device->queue.submitted, 0, &completed));
    return advance(device, completed);
}

static nam_status timed_out(const Device *device) {
    return failure(
        NAM_ERROR_TIMEOUT,
        "a wait passed the timeout of %g s, with %s in flight" HELP
        "look for an endless loop, or raise nam_options.timeout_seconds; the work goes on, and you may wait again",
        device->timeout_seconds, NAMS_IN_FLIGHT(device));
}

static nam_status wait_for_slice(Device *device, uint64_t serial, double seconds) {
    uint64_t completed = 0;
    device_unlock(device);
    nam_status status = device->backend->wait(device->state, serial, seconds, &completed);
    bool is_interrupted =
        !status && completed < serial && device->is_interrupted && device->is_interrupted(device->user);
    TRY(device_enter(device));
    TRY(status ? status : advance(device, completed));
    if (is_interrupted)
        return failure(NAM_ERROR_TIMEOUT,
                       "a wait was interrupted, with %s in flight" HELP "the work goes on, and you may wait again",
                       NAMS_IN_FLIGHT(device));
    return device->adapter.info.is_gpu && completed < serial ? device->backend->check_health(device->state) : NAM_OK;
}

nam_status queue_wait(Device *device, uint64_t serial) {
    double left = device->timeout_seconds, slice = device->adapter.info.is_gpu ? SUSPECT_SECONDS : left;
    while (serial > device->queue.completed && left > 0) {
        if (device->is_interrupted) slice = INTERRUPTIBLE_SECONDS;
        TRY(wait_for_slice(device, serial, fmin(slice, left)));
        left = slice < left ? left - slice : 0;
        slice = fmin(2 * slice, LONGEST_SLICE_SECONDS);
    }
    output_set_due(&device->output);
    return serial <= device->queue.completed ? NAM_OK : timed_out(device);
}

nam_status queue_make_room(Device *device) {
    const Queue *queue = &device->queue;
    TRY(queue_poll(device));
    while (queue->batch_count >= MAX_BATCHES || queue->staged_bytes >= MAX_STAGED_BYTES)
        TRY(queue_wait(device, queue->oldest->serial));
    return NAM_OK;
}

uint64_t queue_last_report(const Queue *queue) {
    uint64_t serial = 0;
    for (const Batch *batch = queue->oldest; batch; batch = batch->next)
        if (batch->status) serial = batch->serial;
    return serial;
}

static void add_garbage(Batch *batch, Range *range) {
    range->next = batch->garbage;
    batch->garbage = range;
}

static void count_as_staged(Queue *queue, Batch *batch, const Range *range) {
    batch->staged_bytes += range->size;
    queue->staged_bytes += range->size;
}

void queue_free_after(Device *device, Range *range, uint64_t serial) {
    Queue *queue = &device->queue;
    if (!range || serial <= queue->completed) {
        heap_free(range);
        return;
    }
    Batch *batch = serial == queue->submitted ? queue->newest : queue->oldest;
    while (batch->serial < serial) batch = batch->next;
    add_garbage(batch, range);
    if (range->heap->kind == MEMORY_STAGING) count_as_staged(queue, batch, range);
}

void queue_stop(Device *device) {
    Queue *queue = &device->queue;
    while (queue->oldest) retire_oldest(queue);
    queue->completed = queue->submitted;
    for (Batch *batch = queue->spare, *next; batch; batch = next) {
        next = batch->next;
        free(batch);
    }
    queue->spare = NULL;
}

static nam_status begin_list(Device *device) {
    TRY(device->backend->begin(device->state, device->queue.completed));
    device->queue.recording = true;
    device->queue.commands = 0;
    device->queue.seconds = 0;
    return NAM_OK;
}

static nam_status flush_arguments(Device *device) {
    const Queue *queue = &device->queue;
    return queue->chunk ? device_flush(device, queue->chunk->place, queue->chunk_used) : NAM_OK;
}

static nam_status submit_list(Device *device) {
    Queue *queue = &device->queue;
    TRY(flush_arguments(device));
    queue->recording = false;
    TRY(device->backend->submit(device->state, queue->submitted + 1, queue->for_host));
    queue->open->serial = ++queue->submitted;
    return NAM_OK;
}

nam_status batch_begin(Device *device) {
    Queue *queue = &device->queue;
    queue->open = queue->spare ? queue->spare : calloc(1, sizeof(Batch));
    if (!queue->open) return no_host_memory();
    queue->spare = queue->open->next;
    queue->open->next = NULL;
    if (device->adapter.info.is_gpu) queue->open->start = seconds_now();
    queue->chunk = NULL;
    queue->command_limit = FIRST_LIST_COMMANDS;
    queue->for_host = device->adapter.abilities & ABILITY_UNIFIED_MEMORY;
    TRY(begin_list(device));
    device->backend->barrier(device->state);
    return NAM_OK;
}

nam_status batch_end(Device *device, nam_status status) {
    Queue *queue = &device->queue;
    Batch *batch = queue->open;
    if (!batch) return status;
    if (!status) status = submit_list(device);
    if (queue->recording) device->backend->discard(device->state);
    queue->recording = false;
    queue->open = NULL;
    if (device->profile) profile_collect(device);
    if (batch->serial) {
        *(queue->oldest ? &queue->newest->next : &queue->oldest) = batch;
        queue->newest = batch;
        queue->batch_count++;
        if (batch->status) count_as_staged(queue, batch, batch->status);
    } else {
        recycle(queue, batch);
    }
    return status;
}

nam_status batch_pace(Device *device, double seconds) {
    Queue *queue = &device->queue;
    bool is_full = queue->commands >= queue->command_limit;
    if (is_full) queue->command_limit = (uint32_t)min(queue->command_limit * 5 / 4, LAST_LIST_COMMANDS);
    if (!queue->is_encoding_reusable && (is_full || (queue->seconds && queue->seconds + seconds > SECONDS_IN_LIST))) {
        TRY(submit_list(device));
        TRY(begin_list(device));
    }
    queue->commands++;
    queue->seconds += seconds;
    return NAM_OK;
}

nam_status batch_drain(Device *device) {
    uint64_t completed = 0;
    TRY(submit_list(device));
    TRY(device->backend->wait(device->state, device->queue.submitted, device->timeout_seconds, &completed));
    TRY(advance(device, completed));
    return completed < device->queue.submitted ? timed_out(device) : begin_list(device);
}

nam_status reusable_begin(Device *device, ReusableList *reusable) {
    Queue *queue = &device->queue;
    TRY(device->backend->begin_reusable(device->state));
    queue->open = &reusable->batch;
    queue->chunk = NULL;
    queue->is_encoding_reusable = true;
    return NAM_OK;
}

nam_status reusable_end(Device *device, ReusableList *reusable, nam_status status) {
    if (!status) status = flush_arguments(device);
    device->queue.open = NULL;
    device->queue.is_encoding_reusable = false;
    if (!status) return device->backend->end_reusable(device->state, &reusable->commands);
    device->backend->discard(device->state);
    return status;
}

void reusable_free(Device *device, ReusableList *reusable, uint64_t serial) {
    if (reusable->commands) device->backend->free_reusable(device->state, reusable->commands, serial);
    for (Range *range = reusable->batch.garbage, *next; range; range = next) {
        next = range->next;
        queue_free_after(device, range, serial);
    }
    *reusable = (ReusableList){0};
}

/* Unlike device_allocate, this cannot wait for work to end, since it must keep the lock. */
static nam_status allocate_for_batch(Device *device, uint64_t size, Range **range) {
    nam_status status = heap_allocate(&device->heaps[MEMORY_ARGUMENTS], size, range);
    if (status == NAM_ERROR_OUT_OF_MEMORY) {
        device_trim_heaps(device);
        status = heap_allocate(&device->heaps[MEMORY_ARGUMENTS], size, range);
    }
    TRY(status);
    add_garbage(device->queue.open, *range);
    return NAM_OK;
}

static uint64_t next_in_chunk(const Queue *queue, uint64_t before, uint64_t align) {
    uint64_t start = place_address(queue->chunk->place);
    return align_up(start + queue->chunk_used + before, align) - start;
}

nam_status batch_allocate(Device *device, uint64_t before, uint64_t size, uint64_t align, Place *place) {
    Queue *queue = &device->queue;
    if (!queue->chunk || next_in_chunk(queue, before, align) + size > queue->chunk->size) {
        TRY(flush_arguments(device));
        TRY(allocate_for_batch(device, max(before + align + size, ARGUMENT_CHUNK_BYTES), &queue->chunk));
        queue->chunk_used = 0;
    }
    uint64_t offset = next_in_chunk(queue, before, align);
    *place = place_after(queue->chunk->place, offset);
    queue->chunk_used = offset + size;
    return NAM_OK;
}

/* The block lies in MEMORY_ARGUMENTS, where the cells' atomics are fast and the host needs no copy to read it. */
nam_status batch_add_status(Device *device, const nam_status_block *block, uint64_t *address) {
    Range *range;
    TRY(allocate_for_batch(device, sizeof *block + block->print_capacity, &range));
    memcpy(place_host(range->place), block, sizeof *block);
    device->queue.open->status = range;
    device->queue.for_host = true;
    *address = place_address(range->place);
    return device_flush(device, range->place, sizeof *block);
}
