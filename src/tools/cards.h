/* What the kernel knows of graphics cards, which explains why Vulkan offers none. */
#ifndef NAM_TOOLS_CARDS_H
#define NAM_TOOLS_CARDS_H

#include <stdio.h>

/* Writes a line for each card with what it most likely lacks. `root` holds sys and dev, and is "" for this system's. */
void cards_explain(const char *root, FILE *out);

#endif
