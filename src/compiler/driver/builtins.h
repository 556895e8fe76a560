/* What -fno-builtin and -ffreestanding mean for device code. */
#ifndef NAM_DRIVER_BUILTINS_H
#define NAM_DRIVER_BUILTINS_H

#include "driver/source.h"

/* Under either flag, makes device code call the sources' own `abs`, `sqrtf` and so on, as the host does. Call it before
 * making the device's bitcode; only the first call does anything. */
void prefer_own_functions(Workspace *w);

#endif
