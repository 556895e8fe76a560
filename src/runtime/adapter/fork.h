/* Vulkan drivers do not survive a fork, since their threads stay with the parent. */
#ifndef NAM_RUNTIME_ADAPTER_FORK_H
#define NAM_RUNTIME_ADAPTER_FORK_H

#include <stdbool.h>

/* Call this before loading Vulkan. False if an ancestor of this process has loaded it already. */
bool fork_allows_vulkan(void);

/* Keeps a child from running the exit handlers that have been added so far. Call this after loading a driver. */
void fork_guard_exit(void);

#endif
