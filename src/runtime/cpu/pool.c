/* A work-stealing pool. A thread joins a job by drawing a ticket, and the job cannot end before all its tickets are
 * handed back, so the job's description needs no lock. Jobs often come in quick series, so a thread spins before it
 * sleeps.
 *
 * Each thread starts with a share of neighbouring pieces. So it reads memory in long runs, finds in its cache what it
 * left there in the last job, and counts on a cache line of its own. Then it steals from the other shares. */
#include "pool.h"

#include "host.h"

#include <sched.h>
#include <signal.h>
#include <stdlib.h>

#define LEAST_STACK_BYTES (16 * MIB)

static const double SPIN_SECONDS = 100e-6;

struct Worker {
    Pool *pool;
    pthread_t thread;
    _Atomic uint64_t next_piece; /* of its share */
    uint64_t end;
    char apart[CACHE_LINE];
};

/* Leaves the core's units to its other hardware thread for a moment. */
static void relax(void) {
#if defined __x86_64__
    __builtin_ia32_pause();
#elif defined __aarch64__
    __asm__ volatile("yield");
#endif
}

/* Yielding lets the thread that is awaited have this core, if there are too few. */
bool spin_until_past(const _Atomic uint64_t *counter, uint64_t value, double seconds) {
    enum { LOOKS = 32 };
    for (double until = seconds_now() + seconds;; sched_yield()) {
        for (int look = 0; look < LOOKS; look++, relax())
            if (atomic_load_explicit(counter, memory_order_acquire) > value) return true;
        if (seconds_now() >= until) return false;
    }
}

static void deal_shares(Pool *pool, uint64_t pieces) {
    pool->shares = (unsigned)min(pieces, pool->started);
    for (unsigned i = 0; i < pool->shares; i++) {
        atomic_store_explicit(&pool->workers[i].next_piece, pieces * i / pool->shares, memory_order_relaxed);
        pool->workers[i].end = pieces * (i + 1) / pool->shares;
    }
    atomic_store_explicit(&pool->is_all_claimed, false, memory_order_relaxed);
}

static void run_share(Pool *pool, Worker *owner, unsigned thread) {
    while (atomic_load_explicit(&owner->next_piece, memory_order_relaxed) < owner->end) {
        uint64_t piece = atomic_fetch_add_explicit(&owner->next_piece, 1, memory_order_relaxed);
        if (piece < owner->end) pool->run_piece(pool->context, piece, thread);
    }
}

/* Once one thread has been through all the shares, no other need look. */
static void run_shares(Pool *pool, unsigned thread) {
    for (unsigned i = 0; i < pool->shares; i++) {
        if (atomic_load_explicit(&pool->is_all_claimed, memory_order_relaxed)) return;
        run_share(pool, &pool->workers[(thread + i) % pool->shares], thread);
    }
    atomic_store_explicit(&pool->is_all_claimed, true, memory_order_relaxed);
}

/* `wanted` is how many more threads could help. */
static void offer(Pool *pool, unsigned tickets, unsigned wanted) {
    atomic_store_explicit(&pool->unfinished, tickets, memory_order_relaxed);
    atomic_fetch_add(&pool->ticket_limit, tickets);
    if (!wanted || !atomic_load(&pool->sleepers)) return;
    pthread_mutex_lock(&pool->lock);
    if (wanted >= pool->sleepers)
        pthread_cond_broadcast(&pool->wake);
    else
        while (wanted--) pthread_cond_signal(&pool->wake);
    pthread_mutex_unlock(&pool->lock);
}

/* Offers one ticket for an empty job. It wakes two sleepers, so that at least one is not on the caller's core. */
void pool_wake(Pool *pool) {
    deal_shares(pool, 0);
    offer(pool, 1, 2);
}

static void serve(Pool *pool, unsigned thread) {
    run_shares(pool, thread);
    if (atomic_fetch_sub(&pool->unfinished, 1) != 1) return;
    uint64_t pieces = pool->next_job(pool->context, thread);
    if (!pieces) return;
    deal_shares(pool, pieces);
    offer(pool, pool->shares, pool->shares - 1);
}

/* A sleeping thread is pinned to its own core. Otherwise, if woken while the program's thread runs, it would share a
 * core with another worker, and stay there for milliseconds after the program's thread has gone to sleep. */
static void await_ticket(Pool *pool, uint64_t ticket, unsigned thread) {
    if (spin_until_past(&pool->ticket_limit, ticket, SPIN_SECONDS)) return;
    Binding binding;
    bool is_bound = host_bind_to_core(thread, pool->size, &binding);
    pthread_mutex_lock(&pool->lock);
    pool->sleepers++;
    while (!pool->stopping && pool->next_ticket >= pool->ticket_limit) pthread_cond_wait(&pool->wake, &pool->lock);
    pool->sleepers--;
    pthread_mutex_unlock(&pool->lock);
    if (is_bound) host_unbind(&binding);
}

static void *work(void *argument) {
    Worker *self = argument;
    Pool *pool = self->pool;
    while (!pool->stopping) {
        uint64_t ticket = pool->next_ticket;
        if (ticket >= pool->ticket_limit)
            await_ticket(pool, ticket, (unsigned)(self - pool->workers));
        else if (atomic_compare_exchange_weak(&pool->next_ticket, &ticket, ticket + 1))
            serve(pool, (unsigned)(self - pool->workers));
    }
    return NULL;
}

/* The workers block the program's signals, but not those that a faulting nam causes. */
static void start_threads(Pool *pool, const pthread_attr_t *attributes) {
    static const int faults[] = {SIGSEGV, SIGBUS, SIGFPE, SIGILL, SIGTRAP};
    sigset_t blocked, before;
    sigfillset(&blocked);
    for (size_t i = 0; i < COUNT_OF(faults); i++) sigdelset(&blocked, faults[i]);
    pthread_sigmask(SIG_SETMASK, &blocked, &before);
    for (; pool->started < pool->size; pool->started++) {
        Worker *worker = &pool->workers[pool->started];
        worker->pool = pool;
        if (pthread_create(&worker->thread, attributes, work, worker)) break;
        pthread_setname_np(worker->thread, "nam cpu");
    }
    pthread_sigmask(SIG_SETMASK, &before, NULL);
}

nam_status pool_start(Pool *pool) {
    if (pool->started) return NAM_OK;
    if (!pool->workers) pool->workers = calloc(pool->size, sizeof(Worker));
    pthread_attr_t attributes;
    if (!pool->workers || pthread_attr_init(&attributes)) return no_host_memory();
    /* Linux refuses a mapping that is larger than all memory. */
    for (uint64_t extra = pool->extra_stack_bytes;; extra /= 4) {
        pthread_attr_setstacksize(&attributes, LEAST_STACK_BYTES + extra);
        start_threads(pool, &attributes);
        if (pool->started == pool->size || extra < LEAST_STACK_BYTES) break;
    }
    pthread_attr_destroy(&attributes);
    if (pool->started) return NAM_OK;
    return failure(NAM_ERROR_OUT_OF_MEMORY,
                   "the cpu device cannot start a thread" HELP "raise the limit on processes or on memory");
}

void pool_stop(Pool *pool) {
    pthread_mutex_lock(&pool->lock);
    pool->stopping = true;
    pthread_cond_broadcast(&pool->wake);
    pthread_mutex_unlock(&pool->lock);
    for (; pool->started; pool->started--) pthread_join(pool->workers[pool->started - 1].thread, NULL);
    free(pool->workers);
    pool->workers = NULL;
}
