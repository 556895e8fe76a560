/* A mirror is a device's copy of a large global variable. It keeps the bytes that it last sent, and makes a new vector
 * when the variable differs from them, so that work recorded earlier keeps the value that it was given. */
#ifndef NAM_RUNTIME_MIRROR_H
#define NAM_RUNTIME_MIRROR_H

#include "runtime/memory/vector.h"

/* Locked. All kernels that read one variable share its mirror. */
nam_status mirror_acquire(nam_device *device, const void *variable, const nam_global *global, Mirror **mirror);
void mirror_release(nam_device *device, Mirror *mirror);

/* Unlocked. Gives a reference to a vector with the variable's present value. Its handle lasts as long as it does. */
nam_status mirror_update(nam_device *device, Mirror *mirror, Vector **vector);

#endif
