/* A thread owns a piece once it has drawn its ticket, and the job cannot end before that piece does. So the job's
 * description needs no lock. Jobs often come in quick series, so a thread spins for a moment before it sleeps.
 *
 * Which piece a ticket stands for is another matter. Each thread has a share of neighbouring pieces, so that it reads
 * memory in long runs, and finds in its cache what it left there in the last job. Then it helps with the others'. */
#include "pool.h"

#include <fenv.h>
#include <sched.h>
#include <signal.h>
#include <stdlib.h>

#define THREAD_STACK_BYTES (16 * MIB)
#define NO_JOB UINT64_MAX /* as the first ticket: the one piece only asks for a job */

static const double SPIN_SECONDS = 100e-6;

struct Worker {
    Pool *pool;
    pthread_t thread;
    _Atomic uint64_t next_piece; /* of its share */
    uint64_t end;
    Worker *helped; /* whose share it is working on */
    char apart[CACHE_LINE];
};

/* Yielding lets the thread that is awaited have this core, if there are too few. */
bool spin_until_past(const _Atomic uint64_t *counter, uint64_t value, double seconds) {
    enum { LOOKS = 256 };
    for (double until = seconds_now() + seconds;; sched_yield()) {
        for (int look = 0; look < LOOKS; look++)
            if (atomic_load_explicit(counter, memory_order_acquire) > value) return true;
        if (seconds_now() >= until) return false;
    }
}

static void deal_shares(Pool *pool, uint64_t pieces) {
    pool->has_shares = pieces > pool->size;
    for (unsigned i = 0; pool->has_shares && i < pool->started; i++) {
        Worker *worker = &pool->workers[i];
        atomic_store_explicit(&worker->next_piece, pieces * i / pool->started, memory_order_relaxed);
        worker->end = pieces * (i + 1) / pool->started;
        worker->helped = worker;
    }
}

/* There are as many pieces as tickets, so some share has one left. */
static uint64_t take_piece(Pool *pool, uint64_t ticket, Worker *self) {
    if (!pool->has_shares) return ticket - pool->first_ticket;
    for (;;) {
        uint64_t piece = atomic_fetch_add_explicit(&self->helped->next_piece, 1, memory_order_relaxed);
        if (piece < self->helped->end) return piece;
        if (++self->helped == pool->workers + pool->started) self->helped = pool->workers;
    }
}

/* `wanted` is how many more threads could help. */
static void offer(Pool *pool, uint64_t first_ticket, uint64_t pieces, uint64_t wanted) {
    pool->first_ticket = first_ticket;
    deal_shares(pool, pieces);
    atomic_store_explicit(&pool->unfinished, pieces, memory_order_relaxed);
    atomic_fetch_add(&pool->ticket_limit, pieces);
    if (!wanted || !atomic_load(&pool->sleepers)) return;
    pthread_mutex_lock(&pool->lock);
    if (wanted >= pool->sleepers)
        pthread_cond_broadcast(&pool->wake);
    else
        while (wanted--) pthread_cond_signal(&pool->wake);
    pthread_mutex_unlock(&pool->lock);
}

void pool_rouse(Pool *pool) { offer(pool, NO_JOB, 1, 1); }

static void serve(Pool *pool, uint64_t ticket, unsigned thread) {
    if (pool->first_ticket != NO_JOB)
        pool->run_piece(pool->context, take_piece(pool, ticket, &pool->workers[thread]), thread);
    if (atomic_fetch_sub(&pool->unfinished, 1) != 1) return;
    uint64_t pieces = pool->next_job(pool->context, thread);
    if (pieces) offer(pool, atomic_load(&pool->ticket_limit), pieces, pieces - 1);
}

static void await_ticket(Pool *pool, uint64_t ticket) {
    if (spin_until_past(&pool->ticket_limit, ticket, SPIN_SECONDS)) return;
    pthread_mutex_lock(&pool->lock);
    pool->sleepers++;
    while (!pool->stopping && pool->next_ticket >= pool->ticket_limit) pthread_cond_wait(&pool->wake, &pool->lock);
    pool->sleepers--;
    pthread_mutex_unlock(&pool->lock);
}

static void *work(void *argument) {
    Worker *self = argument;
    Pool *pool = self->pool;
    fesetenv(FE_DFL_ENV); /* whatever rounding and flushing the program has chosen for itself */
    while (!pool->stopping) {
        uint64_t ticket = pool->next_ticket;
        if (ticket >= pool->ticket_limit)
            await_ticket(pool, ticket);
        else if (atomic_compare_exchange_weak(&pool->next_ticket, &ticket, ticket + 1))
            serve(pool, ticket, (unsigned)(self - pool->workers));
    }
    return NULL;
}

/* The program's signals are not for these threads, but those that a nam causes are. */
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
    pthread_attr_setstacksize(&attributes, THREAD_STACK_BYTES);
    start_threads(pool, &attributes);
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
