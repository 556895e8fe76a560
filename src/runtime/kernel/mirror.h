/* A mirror is a device's copy of a large global variable. It keeps the bytes that it last sent, and makes a new vector
 * when the variable differs from them, so that work recorded earlier keeps the value that it was given.
 * A pinned mirror, whose address nams may store, writes the new bytes to its one vector instead. */
#ifndef NAM_RUNTIME_KERNEL_MIRROR_H
#define NAM_RUNTIME_KERNEL_MIRROR_H

#include "runtime/memory/vector.h"

typedef struct Mirror Mirror;

/* Locked. All kernels that read one variable share its mirror, which they find in the device's `list`. */
nam_status mirror_acquire(Mirror **list, VectorPool *pool, const void *variable, const nam_global *global,
                          Mirror **mirror);
void mirror_release(Mirror **list, Mirror *mirror);

/* Locked. Whether it is pinned, and has a vector that stored pointers may lead to. Takes NULL. */
bool mirror_is_addressed(const Mirror *mirror);

/* Unlocked. Gives a reference to a vector with the variable's present value. The vector's handle stays valid. `name` is
 * the variable's, for messages. */
nam_status mirror_update(Mirror *mirror, const char *name, Vector **vector);

#endif
