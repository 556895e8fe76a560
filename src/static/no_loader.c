/* Stands for dlopen in the runtime of static programs. A driver would bring a second C library into the process, and
 * glibc warns of each static link that names dlopen. With no Vulkan loader, the runtime offers the cpu device alone. */
#include "compiler/driver/static_mark.h"

#include <stddef.h>

__asm__(".ident \"" STATIC_RUNTIME_MARK "\"");

void *nam_no_dlopen_(const char *path, int mode);

void *nam_no_dlopen_(const char *path, int mode) {
    (void)path;
    (void)mode;
    return NULL;
}
