/* The back end that runs executors, the machine code of nams, on a pool of threads. */
#ifndef NAM_RUNTIME_CPU_BACKEND_H
#define NAM_RUNTIME_CPU_BACKEND_H

#include "runtime/backend/backend.h"

extern const Backend cpu_backend;

#endif
