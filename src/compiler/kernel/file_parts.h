/* Each nam starts as a copy of the file's module, which for many nams would take quadratic time. So the file is halved
 * again and again, and a nam is copied from a part that holds only a few others. */
#pragma once

#include "ir/ir.h"

typedef struct {
    Module module;
    size_t first, end; /* the nams that it holds */
} FilePart;

/* The whole file, and then a half of each part before. */
typedef LIST(FilePart) FileParts;

/* The module stays valid until the next call. It is fastest to ask for the nams in order. */
Module part_with_nam(FileParts *parts, size_t index);
