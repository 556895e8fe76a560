/* Running the user's own command, with the runtime if it links. */
#ifndef NAM_DRIVER_LINK_H
#define NAM_DRIVER_LINK_H

#include "driver/options.h"

/* `command` is from output_command, and `has_nams` tells whether its sources have any. Returns the exit status. */
int run_and_link(const Options *o, StringList command, const char *standard_input, bool has_nams);

#endif
