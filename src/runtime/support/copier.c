/* The caller and the workers claim pieces of one copy from a counter. A transfer is a quick series of copies, so a
 * worker spins for a moment before it sleeps. */
#include "copier.h"

#include <sched.h>
#include <signal.h>
#include <string.h>

enum { PIECE_BYTES = 128 << 10, SHARED_BYTES = 4 * PIECE_BYTES };
static const double SPIN_SECONDS = 300e-6;

static void copy_pieces(Copier *copier) {
    size_t left = atomic_load(&copier->unclaimed);
    while (left) {
        if (!atomic_compare_exchange_weak(&copier->unclaimed, &left, left - 1)) continue;
        size_t at = (divide_up(copier->bytes, PIECE_BYTES) - left) * PIECE_BYTES;
        memcpy(copier->to + at, copier->from + at, min(PIECE_BYTES, copier->bytes - at));
        atomic_fetch_sub(&copier->unfinished, 1);
        left = atomic_load(&copier->unclaimed);
    }
}

/* False when the copier stops. */
static bool await_pieces(Copier *copier) {
    for (double until = seconds_now() + SPIN_SECONDS; seconds_now() < until;)
        if (atomic_load_explicit(&copier->unclaimed, memory_order_relaxed)) return true;
    pthread_mutex_lock(&copier->lock);
    while (!copier->stopping && !atomic_load(&copier->unclaimed)) pthread_cond_wait(&copier->wake, &copier->lock);
    bool running = !copier->stopping;
    pthread_mutex_unlock(&copier->lock);
    return running;
}

static void *work(void *copier) {
    while (await_pieces(copier)) copy_pieces(copier);
    return NULL;
}

/* About half the cores copy. The workers block all signals, which are the program's to handle. */
static void start_workers(Copier *copier) {
    copier->started = true;
    cpu_set_t cores;
    if (sched_getaffinity(0, sizeof cores, &cores)) return;
    uint64_t wanted = min((uint64_t)CPU_COUNT(&cores) / 2, COPIER_THREADS);
    sigset_t all, before;
    sigfillset(&all);
    pthread_sigmask(SIG_SETMASK, &all, &before);
    while (copier->thread_count < wanted && !pthread_create(&copier->threads[copier->thread_count], NULL, work, copier))
        copier->thread_count++;
    pthread_sigmask(SIG_SETMASK, &before, NULL);
}

/* Hands a copy to the workers. False if they are busy with another thread's. */
static bool offer(Copier *copier, void *to, const void *from, size_t bytes) {
    pthread_mutex_lock(&copier->lock);
    if (!copier->started) start_workers(copier);
    bool taken = !copier->busy && copier->thread_count;
    if (taken) {
        copier->busy = true;
        copier->to = to;
        copier->from = from;
        copier->bytes = bytes;
        atomic_store(&copier->unfinished, divide_up(bytes, PIECE_BYTES));
        atomic_store(&copier->unclaimed, divide_up(bytes, PIECE_BYTES));
        pthread_cond_broadcast(&copier->wake);
    }
    pthread_mutex_unlock(&copier->lock);
    return taken;
}

void copier_copy(Copier *copier, void *to, const void *from, size_t bytes) {
    if (bytes < SHARED_BYTES || !offer(copier, to, from, bytes)) {
        memcpy(to, from, bytes);
        return;
    }
    copy_pieces(copier);
    for (double until = seconds_now() + SPIN_SECONDS; atomic_load(&copier->unfinished);)
        if (seconds_now() > until) sched_yield();
    pthread_mutex_lock(&copier->lock);
    copier->busy = false;
    pthread_mutex_unlock(&copier->lock);
}

void copier_stop(Copier *copier) {
    pthread_mutex_lock(&copier->lock);
    copier->stopping = true;
    pthread_cond_broadcast(&copier->wake);
    pthread_mutex_unlock(&copier->lock);
    for (unsigned i = 0; i < copier->thread_count; i++) pthread_join(copier->threads[i], NULL);
}
