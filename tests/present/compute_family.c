/* Gives the device of a test a queue family that cannot draw, which the runtime then prefers for all but windows. */
#include "../runtime/spy.h"

__attribute__((constructor)) static void pose(void) { spy.pose.has_compute_family = true; }
