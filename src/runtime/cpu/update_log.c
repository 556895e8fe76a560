/* A log whose updates fall into a few bins takes all their locks at once. Any other would keep too many threads
 * waiting, so its updates are sorted into a buffer for each bin, which is emptied when it is full. */
#include "update_log.h"

#include <sched.h>
#include <string.h>

enum { BINS_PER_THREAD = 8, MOST_HELD = 16, BUFFER_LENGTH = 248 };

/* Addresses that differ only in these low bits share a bin. */
enum { BLOCK_BITS = 12 };

typedef struct {
    uint64_t targets[BUFFER_LENGTH], values[BUFFER_LENGTH];
} Buffer;

typedef struct {
    nam_update_log log; /* first, so that `flush` finds the rest */
    const nam_executor *executor;
    UpdateLocks *locks;
    uint64_t held; /* a bit for each bin whose lock this thread has */
    uint32_t buffered[MAX_UPDATE_BINS];
    Buffer buffers[MAX_UPDATE_BINS];
} BinnedLog;

void update_locks_init(UpdateLocks *locks, unsigned threads) {
    locks->bins = 1;
    while (threads > 1 && locks->bins < MAX_UPDATE_BINS && locks->bins < BINS_PER_THREAD * threads) locks->bins *= 2;
}

uint64_t update_log_bytes(void) { return sizeof(BinnedLog); }

static uint64_t bin_of(const UpdateLocks *locks, uint64_t target) { return target >> BLOCK_BITS & (locks->bins - 1); }

/* The holder needs about a microsecond, unless it has been preempted. */
static void take_lock(atomic_bool *is_held) {
    enum { LOOKS = 4096 };
    while (atomic_exchange_explicit(is_held, true, memory_order_acquire))
        for (unsigned look = 1; atomic_load_explicit(is_held, memory_order_relaxed); look++)
            if (look % LOOKS == 0) sched_yield();
}

static void release_locks(BinnedLog *self) {
    for (; self->held; self->held &= self->held - 1)
        atomic_store_explicit(&self->locks->of[__builtin_ctzll(self->held)].is_held, false, memory_order_release);
}

/* `bins` has a bit for each. All threads take locks in the same order. */
static void apply_locked(BinnedLog *self, uint64_t bins, const uint64_t *targets, const uint64_t *values,
                         uint64_t count) {
    for (uint64_t left = bins; left; left &= left - 1) take_lock(&self->locks->of[__builtin_ctzll(left)].is_held);
    self->held = bins;
    self->executor->apply(targets, values, count, false);
    release_locks(self);
}

static void empty_buffer(BinnedLog *self, uint64_t bin) {
    const Buffer *buffer = &self->buffers[bin];
    apply_locked(self, UINT64_C(1) << bin, buffer->targets, buffer->values, self->buffered[bin]);
    self->buffered[bin] = 0;
}

static void empty_buffers(BinnedLog *self, uint64_t bins) {
    for (; bins; bins &= bins - 1)
        if (self->buffered[__builtin_ctzll(bins)]) empty_buffer(self, (uint64_t)__builtin_ctzll(bins));
}

static void sort_into_buffers(BinnedLog *self) {
    for (uint64_t i = 0, count = self->log.count; i < count; i++) {
        uint64_t target = self->log.targets[i], bin = bin_of(self->locks, target);
        uint32_t at = self->buffered[bin];
        self->buffers[bin].targets[at] = target;
        self->buffers[bin].values[at] = self->log.values[i];
        if ((self->buffered[bin] = at + (target != 0)) == BUFFER_LENGTH) empty_buffer(self, bin);
    }
}

static uint64_t bins_touched(const BinnedLog *self) {
    if (self->locks->bins == 1) return 1;
    uint64_t bins = 0;
    for (uint64_t i = 0; i < self->log.count; i++)
        bins |= (uint64_t)(self->log.targets[i] != 0) << bin_of(self->locks, self->log.targets[i]);
    return bins;
}

/* A cell's updates of one address must stay in order, so those in the buffers go first. */
static void flush(nam_update_log *log) {
    BinnedLog *self = (BinnedLog *)log;
    uint64_t bins = self->locks ? bins_touched(self) : 0;
    if (!self->locks) {
        self->executor->apply(log->targets, log->values, log->count, true);
    } else if (__builtin_popcountll(bins) <= MOST_HELD) {
        empty_buffers(self, bins);
        apply_locked(self, bins, log->targets, log->values, log->count);
    } else {
        sort_into_buffers(self);
    }
    log->count = 0;
}

nam_update_log *update_log_open(void *memory, const nam_executor *executor, UpdateLocks *locks) {
    BinnedLog *self = memory;
    self->log.flush = flush;
    self->executor = executor;
    self->locks = locks;
    return &self->log;
}

void update_log_close(nam_update_log *log) {
    BinnedLog *self = (BinnedLog *)log;
    if (log->count) flush(log);
    if (self->locks) empty_buffers(self, UINT64_MAX >> (MAX_UPDATE_BINS - self->locks->bins));
}

void update_log_abandon(nam_update_log *log) {
    BinnedLog *self = (BinnedLog *)log;
    release_locks(self);
    log->count = 0;
    memset(self->buffered, 0, sizeof self->buffered);
}
