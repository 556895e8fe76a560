/* namcc puts this before glibc's own <features.h>. It keeps the other headers from replacing functions with inline or
 * fortified versions, which reach into the host's C library, while __OPTIMIZE__ and _FORTIFY_SOURCE stay the host's. */
#include_next <features.h>

#undef __USE_EXTERN_INLINES
#undef __USE_FORTIFY_LEVEL
#define __USE_FORTIFY_LEVEL 0
