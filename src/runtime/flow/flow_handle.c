/* Slots lie in chunks that are never freed or moved, so any handle can be looked up at any time. From its lowest bit
 * up, a handle has the slot's index, the kind and the generation. */
#include "flow_handle.h"

#include <stdatomic.h>
#include <stdlib.h>

enum { CHUNK_SLOTS = 1024, INDEX_BITS = 22, MAX_SLOTS = 1 << INDEX_BITS };

struct FlowSlot {
    _Atomic uintptr_t handle; /* or 0 */
    Flow *flow;
    FlowSlot *next_free;
    uintptr_t latest; /* the handle that it last issued; at first, its index */
};

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static FlowSlot first_chunk[CHUNK_SLOTS];
static _Atomic(FlowSlot *) later_chunks[MAX_SLOTS / CHUNK_SLOTS];
static FlowSlot *free_slots;
static size_t slot_count;

/* NULL if its chunk does not exist. */
static FlowSlot *slot_at(size_t index) {
    FlowSlot *chunk = index < CHUNK_SLOTS ? first_chunk : later_chunks[index / CHUNK_SLOTS];
    return chunk ? chunk + index % CHUNK_SLOTS : NULL;
}

static nam_status add_free_slot(void) {
    if (slot_count == MAX_SLOTS)
        return failure(NAM_ERROR_OUT_OF_MEMORY,
                       "the process already has %d open flows and replays" HELP "end or cancel each flow", MAX_SLOTS);
    if (!slot_at(slot_count)) later_chunks[slot_count / CHUNK_SLOTS] = calloc(CHUNK_SLOTS, sizeof(FlowSlot));
    free_slots = slot_at(slot_count);
    if (!free_slots) return no_host_memory();
    free_slots->latest = slot_count++;
    return NAM_OK;
}

nam_status flow_slot_new(Flow *flow, FlowSlot **slot) {
    pthread_mutex_lock(&lock);
    nam_status status = free_slots ? NAM_OK : add_free_slot();
    if (!status) {
        *slot = free_slots;
        free_slots = free_slots->next_free;
        (*slot)->flow = flow;
    }
    pthread_mutex_unlock(&lock);
    return status;
}

void flow_slot_free(FlowSlot *slot) {
    pthread_mutex_lock(&lock);
    slot->flow = NULL;
    slot->next_free = free_slots;
    free_slots = slot;
    pthread_mutex_unlock(&lock);
}

void *flow_handle_issue(FlowSlot *slot, FlowHandleKind kind) {
    uintptr_t generation = (slot->latest >> (INDEX_BITS + 1)) + 1;
    slot->latest = (generation << 1 | kind) << INDEX_BITS | slot->latest % MAX_SLOTS;
    atomic_store_explicit(&slot->handle, slot->latest, memory_order_release);
    return (void *)slot->latest;
}

void flow_handle_revoke(FlowSlot *slot) { atomic_store_explicit(&slot->handle, 0, memory_order_relaxed); }

Flow *flow_handle_find(const void *handle, FlowHandleKind kind) {
    uintptr_t bits = (uintptr_t)handle;
    FlowSlot *slot = slot_at(bits % MAX_SLOTS);
    bool is_live = bits && slot && atomic_load_explicit(&slot->handle, memory_order_acquire) == bits;
    return is_live && (bits >> INDEX_BITS & 1) == kind ? slot->flow : NULL;
}

IN_FORKED_CHILD {
    pthread_mutex_init(&lock, NULL);
    free_slots = NULL;
    for (size_t i = 0; i < slot_count; i++) flow_handle_revoke(slot_at(i));
}
