/* Whole-function vectorisation, as in ISPC: the entry comes to run a gang of cells at once, one in each SIMD lane.
 *
 *     out[x] = in[x] < 0 ? 0 : in[x];    =>    v = load <16 x float> in + x; store select(v < 0, 0, v), out + x
 *
 * The files, in order:
 *
 * 1. Preparation. cleanup.c, small_integers.c, objects.c, prepare.c and block_order.c bring the entry to a normal form.
 *    plan.c turns the optimisations on, and cost.c may give up. flatten_loops.c, buffer_streams.c and lockstep.c
 *    rewrite loops.
 * 2. Analysis. shapes.c finds strides, with guards.c. Then come base_offset.c, interleave_groups.c, streams.c, yields.c
 *    and gang_width.c.
 * 3. Emission. vectorize.c and calls.c choose the functions to build. linearize.c and main_loop.c write their control
 *    flow, and arithmetic.c and accesses.c the rest. gang_builder.h lists the files that help.
 * 4. Scheduling. schedule.c reduces register pressure. */
#pragma once

#include "cpu/executor.h"

#include <stdlib.h>

static inline bool ignores_costs(void) { return getenv("NAMCC_ALWAYS_VECTORIZE"); }

/* False if the nam is plainly better left scalar. */
bool may_vectorize(const Executor *code);

/* Whether the nam computes with bytes or shorts, and has nothing else that `legalize` would have to change. */
bool keeps_small_integers(const Kernel *nam);
