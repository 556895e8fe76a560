/* The same device twice: as it runs nams one by one, and as it fuses and packs all that it can. */
#ifndef NAM_TEST_FUSION_DEVICES_H
#define NAM_TEST_FUSION_DEVICES_H

#include "../runtime/common.h"
#include "counts.h"

static nam_device *plain, *eager;

static inline nam_device *open_without(const char *disable) { return open_lesser(disable, (nam_options){0}); }

static inline int open_both(void **state) {
    plain = open_without("fusion,widening");
    eager = open_without("fusion-thresholds");
    return !plain || !eager;
}

static inline int close_both(void **state) {
    nam_close(plain);
    nam_close(eager);
    return 0;
}

#endif
