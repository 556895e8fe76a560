/* What namcc refuses.
 *
 * All of it is judged on the source's structure, before optimisation. Most checks only leave a marker at the place,
 * and the markers that optimisation does not prove unreachable are reported: so a library's `if (!buffer) malloc(n)`
 * is no error when a buffer is given. */
#ifndef NAM_DIAGNOSE_DIAGNOSE_H
#define NAM_DIAGNOSE_DIAGNOSE_H

#include "analysis/uniformity.h"
#include "kernel.h"

/* E0001, E0002, E0004 and E0006; and a global or a NAM_TILE variable that no nam can use. */
void mark_host_only_code(Kernel *nam);

/* E0007. Needs plan_globals, and comes before bind_globals. */
void guard_globals(Kernel *nam);

/* These two need calls inlined, and the entry not yet built. The first reports E0009 and finds whether the nam is
 * collective; the second marks E0012 and E0013. */
void check_collectives(Kernel *nam);
void mark_borrow_errors(Kernel *nam);

#define REFUSAL_MARKER "nam.refuse"

void mark_refusal(Kernel *nam, Value instruction, Refusal reason);
void report_refusals(Kernel *nam);

/* Reports an error at an instruction, with the calls that lead there. Returns false, and prints nothing, if that
 * line has had the same error; else the caller ends the report with its help. */
bool begin_report(Kernel *nam, Value instruction, ErrorCode code, const char *message);

#endif
