/* Work that runs beside namcc, in copies of its process: neither LLVM's context nor the pool is for threads. */
#ifndef NAM_CPU_JOBS_H
#define NAM_CPU_JOBS_H

#include "support/text.h"

/* By the next finish_jobs, `result` holds what `work` returned. Nothing else that it changes comes back. */
void start_job(Buffer (*work)(void *argument), void *argument, Buffer *result);

/* Exits if a job has failed. */
void finish_jobs(void);

#endif
