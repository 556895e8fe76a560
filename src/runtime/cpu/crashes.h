/* Turns the signal of a nam that crashes into a fault, for nam_options.catches_crashes. */
#ifndef NAM_RUNTIME_CPU_CRASHES_H
#define NAM_RUNTIME_CPU_CRASHES_H

#include "abi/launch.h"

#include <stdatomic.h>
#include <stdbool.h>

/* A device's first crash since one was last taken. Zero is none. */
typedef struct {
    atomic_int state;
    nam_fault fault;
} CrashRecord;

/* Adds the handlers, once for the process. A signal from outside crashes_guard goes where it went before. */
void crashes_install(void);

/* Runs `work`, and returns the signal that cut it short, or 0. */
int crashes_guard(void (*work)(void *argument), void *argument);

/* Any thread may record, and one at a time may take. */
void crash_record(CrashRecord *record, int number, uint32_t tag);
bool crash_take(CrashRecord *record, nam_fault *fault);

#endif
