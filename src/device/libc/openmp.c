/* All of the OpenMP runtime that makes sense in a cell. clang calls it for `omp flush`, and around an `omp atomic`
 * whose order is stronger than relaxed. */
#include <stdatomic.h>

void __kmpc_flush(void *location);

void __kmpc_flush(void *location) {
    (void)location;
    atomic_thread_fence(memory_order_seq_cst);
}
