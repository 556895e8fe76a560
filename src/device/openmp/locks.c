/* Critical sections and locks. They exclude every cell of a dispatch, since a loop form's team is the whole grid. */
#include "device/openmp/openmp.h"

/* omp_nest_lock_t, like omp_lock_t, has the size of a pointer. */
typedef struct {
    uint32_t owner, depth; /* the owner counts from 1 */
} NestLock;

/* These two stay calls for as long as namcc must tell which cells run what. */
__attribute__((noinline)) void omp_set_lock(uint32_t *lock) {
    while (__atomic_exchange_n(lock, 1, __ATOMIC_ACQUIRE)) continue;
}

__attribute__((noinline)) static void acquire_as(NestLock *lock, uint32_t owner) {
    for (uint32_t free = 0;
         !__atomic_compare_exchange_n(&lock->owner, &free, owner, false, __ATOMIC_ACQUIRE, __ATOMIC_RELAXED);)
        free = 0;
}

void omp_unset_lock(uint32_t *lock) { __atomic_store_n(lock, 0, __ATOMIC_RELEASE); }
int omp_test_lock(uint32_t *lock) { return !__atomic_exchange_n(lock, 1, __ATOMIC_ACQUIRE); }
void omp_init_lock(uint32_t *lock) { *lock = 0; }
void omp_init_lock_with_hint(uint32_t *lock, int hint) { (void)hint, *lock = 0; }
void omp_destroy_lock(uint32_t *lock) { (void)lock; }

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
