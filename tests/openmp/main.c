/* The tests of data mapping. They are plain OpenMP, so that they also run with clang's own offload to the host. */
#include "regions.h"

#include <stdio.h>

int main(void) {
    /* The device under test, and a second one. */
    char devices[256];
    snprintf(devices, sizeof devices, "%s,cpu", getenv("NAM_DEVICE") ?: "vulkan");
    setenv("NAM_OPENMP_DEVICES", devices, false);
    return test_map_types() + test_pointers() + test_routines() + test_order() != 0;
}
