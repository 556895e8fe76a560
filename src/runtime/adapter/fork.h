/* Vulkan drivers do not survive a fork, since their threads stay with the parent. */
#ifndef NAM_RUNTIME_ADAPTER_FORK_H
#define NAM_RUNTIME_ADAPTER_FORK_H

#include <stdbool.h>

/* Call it before Vulkan is loaded. False if an ancestor of this process has done that already. */
bool fork_allows_vulkan(void);

/* Keeps a child from running the exit handlers that have been added so far. Call it once a driver has added its own. */
void fork_guard_exit(void);

#endif
