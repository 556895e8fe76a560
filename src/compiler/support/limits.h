/* The limits on a nam's size. Beyond one, the run ends with E0014 at the nam's line. */
#pragma once

#include "support/diagnostic.h"

#include <stdint.h>

/* Names the nam that is compiled from now on, and starts its clock. The clock is a last resort, for a shape of code
 * that no limit on size foresees: it allows 100 s of processor time, or NAMCC_SECONDS, for which 0 means no limit. */
void begin_limits(Location at, const char *name);

/* A child of fork inherits no clock. */
void restart_clock(void);

/* `what` is a plural, such as "cases in one switch". */
void check_limit(uint64_t count, uint64_t most, const char *what, const char *help);

/* SPIR-V's limit on one switch. */
void check_cases(uint64_t count);
