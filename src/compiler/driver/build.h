/* Carrying out a command line. */
#ifndef NAM_DRIVER_BUILD_H
#define NAM_DRIVER_BUILD_H

#include "driver/options.h"

/* Returns the exit status. */
int build(const Options *o);

#endif
