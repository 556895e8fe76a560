/* Some flags must not shape device code, and yet show in the source: -O as __OPTIMIZE__, for one. */
#ifndef NAM_DRIVER_HOST_MACROS_H
#define NAM_DRIVER_HOST_MACROS_H

#include "driver/options.h"

/* The -U and -D flags that give such macros the values that they have on the host. */
StringList host_macro_flags(const Options *o);

#endif
