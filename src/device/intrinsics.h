/* What device code can ask of the back end. namcc lowers these calls; nothing defines them. */
#ifndef NAM_DEVICE_INTRINSICS_H
#define NAM_DEVICE_INTRINSICS_H

#include "abi/launch.h"

#define INTRINSIC __attribute__((const, nothrow))

/* `axis` must be a constant after inlining. Groups are the tiles of this piece of the dispatch. */
INTRINSIC uint32_t __nam_cell_id(uint32_t axis);
INTRINSIC uint32_t __nam_group_id(uint32_t axis);
INTRINSIC uint32_t __nam_group_count(uint32_t axis);
INTRINSIC uint32_t __nam_tile_size(uint32_t axis);
INTRINSIC uint32_t __nam_domain_size(uint32_t axis);

INTRINSIC const nam_header *__nam_header(void);
INTRINSIC char *__nam_stack_buffer(void);
INTRINSIC char *__nam_scratch(void); /* nam_header.scratch, as a pointer whose alignment the compiler knows */

INTRINSIC uint32_t __nam_subgroup_size(void);

/* NAM_TRAIT_* bits: a constant by the time the driver compiles, so that a branch on it costs nothing. */
INTRINSIC uint32_t __nam_traits(void);

/* The hardware's own instructions, with no more accuracy than Vulkan promises. The fma may be unfused. */
INTRINSIC float __nam_native_divf(float a, float b);
INTRINSIC double __nam_native_div(double a, double b);
INTRINSIC float __nam_native_fmaf(float a, float b, float c);
INTRINSIC double __nam_native_fma(double a, double b, double c);
INTRINSIC float __nam_native_sqrtf(float x);
INTRINSIC double __nam_native_sqrt(double x);
INTRINSIC float __nam_native_rsqrtf(float x);
INTRINSIC double __nam_native_rsqrt(double x);
INTRINSIC float __nam_native_exp2f(float x);
INTRINSIC float __nam_native_log2f(float x);
INTRINSIC float __nam_native_sinf(float x);
INTRINSIC float __nam_native_cosf(float x);
INTRINSIC float __nam_native_dotf(float a, float b, float c); /* (c, a) . (1, b) */

/* A zero that no compiler can know. */
INTRINSIC uint32_t __nam_native_zero(void);

#endif
