/* The OpenCL twin of hash.c. */
#include "peers/opencl.h"

#include "hash.h"

#ifdef DEVICE_SIDE
kernel void hash(global const uint *restrict keys, global uint *restrict digests) {
    digests[get_global_id(0)] = stretch(keys[get_global_id(0)], SEED);
}
#else
TWIN(hash) { LAUNCH(hash, (range){.cells = {work->width}}, BUFFER(KEYS), BUFFER(DIGESTS)); }
#endif
