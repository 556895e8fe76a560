/* Critical sections and locks. They exclude every cell of a dispatch, since a loop form's team is the whole grid. */
#include "device/openmp/openmp.h"

/* omp_lock_t and omp_nest_lock_t have the size of a pointer. */
typedef struct {
    uint32_t is_held, waiters; /* the second only for __nam_omp_lock_fairly */
} Lock;

typedef struct {
    uint32_t owner, depth; /* the owner counts from 1 */
} NestLock;

/* These three stay calls for as long as namcc must tell which cells run what. */
__attribute__((noinline)) void omp_set_lock(Lock *lock) {
    while (__atomic_exchange_n(&lock->is_held, 1, __ATOMIC_ACQUIRE)) continue;
}

/* Of cells that run in lockstep the same one always wins, so one that polls under a lock would starve the others. Here
 * it lets all that are waiting go first. */
__attribute__((noinline)) void __nam_omp_lock_fairly(Lock *lock) {
    if (__nam_is_serial()) return omp_set_lock(lock);
    while (__atomic_load_n(&lock->waiters, __ATOMIC_RELAXED)) continue;
    __atomic_fetch_add(&lock->waiters, 1, __ATOMIC_RELAXED);
    omp_set_lock(lock);
    __atomic_fetch_sub(&lock->waiters, 1, __ATOMIC_RELAXED);
}

__attribute__((noinline)) static void acquire_as(NestLock *lock, uint32_t owner) {
    for (uint32_t free = 0;
         !__atomic_compare_exchange_n(&lock->owner, &free, owner, false, __ATOMIC_ACQUIRE, __ATOMIC_RELAXED);)
        free = 0;
}

void omp_unset_lock(Lock *lock) { __atomic_store_n(&lock->is_held, 0, __ATOMIC_RELEASE); }
int omp_test_lock(Lock *lock) { return !__atomic_exchange_n(&lock->is_held, 1, __ATOMIC_ACQUIRE); }
void omp_init_lock(Lock *lock) { *lock = (Lock){0}; }
void omp_init_lock_with_hint(Lock *lock, int hint) { (void)hint, *lock = (Lock){0}; }
void omp_destroy_lock(Lock *lock) { (void)lock; }

INLINE uint32_t own_name(void) { return self.tile * self.cells + self.cell + 1; }
INLINE bool is_held(NestLock *lock) { return __atomic_load_n(&lock->owner, __ATOMIC_RELAXED) == own_name(); }

void omp_set_nest_lock(NestLock *lock) {
    if (!is_held(lock)) acquire_as(lock, own_name());
    lock->depth++;
}

int omp_test_nest_lock(NestLock *lock) {
    uint32_t free = 0;
    bool has_it = is_held(lock) || __atomic_compare_exchange_n(&lock->owner, &free, own_name(), false, __ATOMIC_ACQUIRE,
                                                               __ATOMIC_RELAXED);
    return has_it ? (int)++lock->depth : 0;
}

void omp_unset_nest_lock(NestLock *lock) {
    if (!--lock->depth) __atomic_store_n(&lock->owner, 0, __ATOMIC_RELEASE);
}

void omp_init_nest_lock(NestLock *lock) { *lock = (NestLock){0}; }
void omp_init_nest_lock_with_hint(NestLock *lock, int hint) { (void)hint, *lock = (NestLock){0}; }
void omp_destroy_nest_lock(NestLock *lock) { (void)lock; }
