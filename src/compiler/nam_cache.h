/* Keeps compiled nams between links, so that only those whose own code has changed are compiled again. */
#pragma once

#include "compile.h"
#include "kernel/kernel.h"

typedef struct NamKey NamKey;

/* Takes the result of isolate_nam, and disposes of its module. */
const NamKey *key_of_nam(Kernel nam);

bool load_nam(const NamKey *key, CompiledNam *nam, CpuCode *executors);
void store_nam(const NamKey *key, const CompiledNam *nam, const CpuCode *executors);
