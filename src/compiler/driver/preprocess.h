/* -E and -M for sources with nams. */
#ifndef NAM_DRIVER_PREPROCESS_H
#define NAM_DRIVER_PREPROCESS_H

#include "driver/options.h"

/* Runs the user's command. Returns the exit status. */
int preprocess(const Options *o);

#endif
