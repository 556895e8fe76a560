/* Runs work in parallel, in forked copies of namcc: neither LLVM's context nor the pool is safe for threads. */
#pragma once

#include "support/text.h"

/* By the next finish_workers, `result` holds what `work` returned. Nothing else that `work` changes comes back. */
void start_worker(Buffer (*work)(void *argument), void *argument, Buffer *result);

/* Exits if a worker has failed. */
void finish_workers(void);

size_t usable_cores(void);
