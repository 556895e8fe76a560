/* The task of a construct with `nowait`. libomp would give it to a hidden helper thread, at a cost of tens of
 * microseconds, and then neither a barrier nor exit always waits for it. Since work is put off anyway, it is made an
 * ordinary task, unless the user has set libomp's own variable for those threads. */
#include "clang.h"

#include <dlfcn.h>
#include <pthread.h>
#include <stdlib.h>

static __typeof__(__kmpc_omp_target_task_alloc) *libomps_own;

static void choose_allocator(void) {
    if (getenv("LIBOMP_USE_HIDDEN_HELPER_TASK")) libomps_own = dlsym(RTLD_NEXT, "__kmpc_omp_target_task_alloc");
}

void *__kmpc_omp_target_task_alloc(TASK_PARAMETERS, int64_t device) {
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, choose_allocator);
    if (libomps_own) return libomps_own(site, thread, flags, task_bytes, shared_bytes, entry, device);
    return __kmpc_omp_task_alloc(site, thread, flags, task_bytes, shared_bytes, entry);
}
