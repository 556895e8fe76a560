/* The targets that this installation has code for. */
#ifndef NAM_DRIVER_TARGET_H
#define NAM_DRIVER_TARGET_H

#include "driver/options.h"
#include "frontend/view.h"

/* The path of the device library for the view's target. Fails if there is none; `source` is for that message. */
const char *find_device_library(const View *v, const char *source);

/* Whether the command is for the target that the installed runtime was built for. */
bool targets_own_machine(const Options *o);

#endif
