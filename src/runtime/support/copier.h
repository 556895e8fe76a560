/* memcpy on several threads: one core cannot keep a PCIe link busy. */
#ifndef NAM_RUNTIME_SUPPORT_COPIER_H
#define NAM_RUNTIME_SUPPORT_COPIER_H

#include "base.h"

#include <pthread.h>
#include <stdatomic.h>

enum { COPIER_THREADS = 7 };

typedef struct {
    pthread_mutex_t lock;
    pthread_cond_t wake;
    pthread_t threads[COPIER_THREADS];
    unsigned thread_count;
    bool started, busy, stopping;
    char *to; /* the current copy; set before `unclaimed` rises */
    const char *from;
    size_t bytes;
    atomic_size_t unclaimed, unfinished; /* counts of its pieces */
} Copier;

#define COPIER_INITIALIZER {.lock = PTHREAD_MUTEX_INITIALIZER, .wake = PTHREAD_COND_INITIALIZER}

/* Any thread may call this. The workers start at the first large copy; without them, this is plain memcpy. */
void copier_copy(Copier *copier, void *to, const void *from, size_t bytes);
void copier_stop(Copier *copier);

#endif
