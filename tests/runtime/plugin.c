/* A library for unloading.c, built twice with different values of AMOUNT. */
#include <assert.h>
#include <nam.h>
#include <stdatomic.h>

#ifndef AMOUNT
#define AMOUNT 1
#endif

NAM void plugin_spin(const nam_space *s, uintptr_t flag) {
    /* NOLINTNEXTLINE(bugprone-infinite-loop): another thread raises it */
    while (!atomic_load((_Atomic uint32_t *)flag)) continue;
}

NAM void plugin_add(const nam_space *s, uint32_t *cell) {
    assert(*cell < 1000);
    *cell += AMOUNT;
}
