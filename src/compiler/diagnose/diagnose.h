/* What namcc refuses.
 *
 * All of it is judged on the source's structure, before optimisation. Most checks only leave a marker at the place,
 * and the markers that optimisation does not prove unreachable are reported: so a library's `if (!buffer) malloc(n)`
 * is no error when a buffer is given. */
#ifndef NAM_DIAGNOSE_DIAGNOSE_H
#define NAM_DIAGNOSE_DIAGNOSE_H

#include "analysis/divergence.h"
#include "kernel/kernel.h"

/* Leaves a marker before the instruction, for report_errors. */
void defer_error(Kernel *nam, Value instruction, DeferredError reason);

/* Reports an error at an instruction, with the calls that lead there. Returns false, and prints nothing, if that
 * line has had the same error; else the caller ends the report with its help. */
bool begin_report(Kernel *nam, Value instruction, ErrorCode code, const char *message);

#endif
