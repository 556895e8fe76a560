/* A nam, for C and C++ alike. */
#include <nam.h>

#ifdef __cplusplus
extern "C"
#endif
    void
    gain(const nam_space *space, int *value);
