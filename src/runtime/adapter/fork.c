/* Keeps a forked child away from its parent's Vulkan driver. The driver's exit handlers take its locks and join its
 * threads, so in a child they hang or crash. No handler can be removed, so a child's exit ends just before the
 * driver's: it runs the handlers that were added later and flushes its streams, but skips earlier handlers and
 * destructors. */
#include "fork.h"

#include "runtime/support/base.h"

#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

static atomic_bool has_loaded_vulkan, has_inherited_vulkan, is_unloading;

IN_FORKED_CHILD { has_inherited_vulkan = has_loaded_vulkan; }

bool fork_allows_vulkan(void) {
    has_loaded_vulkan = true;
    return !has_inherited_vulkan;
}

/* dlclose runs a library's exit handlers too, but only after this destructor. */
__attribute__((destructor)) static void note_unloading(void) { is_unloading = true; }

static void leave(int status, void *unused) {
    (void)unused;
    fflush(NULL);
    _exit(status);
}

/* Only an on_exit handler learns the exit status, and one that is added during exit runs next. */
static void stop_short_of_drivers(void) {
    if (has_inherited_vulkan && !is_unloading) on_exit(leave, NULL);
}

void fork_guard_exit(void) { atexit(stop_short_of_drivers); }
