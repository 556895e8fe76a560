/* The checks that reject a nam. They look at the source's structure, before optimisation.
 *
 * Most of their errors are deferred diagnostics, as in clang's CUDA: the check leaves a call of nam.error at the place,
 * and report_errors reports the calls that survive optimisation. So a library's `if (!text) text = getenv(name)` is no
 * error when a text is given. */
#pragma once

#include "analysis/address.h"
#include "analysis/divergence.h"
#include "kernel/kernel.h"

/* Puts a call of nam.error before the instruction, or a fault if it has SPECULATIVE_FLAG. */
void defer_error(Kernel *nam, Value instruction, DeferredError error);

/* Reports an error at an instruction, with the calls that lead there, and the caller then adds its help. Returns false,
 * and prints nothing, if that line has had the same error or there have been too many. */
bool begin_report(Kernel *nam, Value instruction, ErrorCode code, const char *message);
