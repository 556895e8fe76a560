/* The functions that the compiler's passes call. Their signatures use no type that an ABI would split or widen. */
#ifndef NAM_DEVICE_SUPPORT_H
#define NAM_DEVICE_SUPPORT_H

#include "device/inline.h"
#include "device/intrinsics.h"

#include <nam/space.h>

#define ALWAYS_INLINED __attribute__((always_inline))

/* entry.c */
uint32_t __nam_locate(nam_space *s, uint32_t whole_tiles);
char *__nam_own_element(const nam_space *s, char *base, uint64_t size);
char *__nam_element_or_scratch(const nam_space *s, char *base, uint64_t size, uint64_t offset, uint64_t stride);
void __nam_report_fault(uint32_t site);
void __nam_report_access(uint32_t event, uint64_t offset, uint64_t extent, uint64_t bytes);
uint32_t __nam_has_fault(void); /* any cell of the flow */
void __nam_check_loop_cap(void);
void __nam_check_lanes(void);

/* checks.c: a place in memory is the start of its object, an offset and the object's extent. */
uint64_t __nam_shadow_offset(char *object, uint64_t offset, uint64_t extent);
uint64_t __nam_shadow_extent(char *object, uint64_t offset, uint64_t extent, const void *pointer);
void __nam_shadow_store(char *object, uint64_t offset, uint64_t extent, const void *pointer, uint64_t pointer_offset,
                        uint64_t pointer_extent);
void __nam_shadow_clear_word(char *object, uint64_t offset, uint64_t extent);
void __nam_shadow_clear(char *object, uint64_t offset, uint64_t extent, uint64_t bytes);
void __nam_shadow_copy(char *to, uint64_t to_offset, uint64_t to_extent, char *from, uint64_t from_offset,
                       uint64_t from_extent, uint64_t bytes);
uint32_t __nam_is_in_vector(uint64_t address, uint64_t bytes);
void __nam_race_access(uint32_t event, uint64_t offset, uint64_t extent, uint64_t bytes);
void __nam_race_order(uint32_t event);

/* allocator.c: only blocks that are handed out are pointers, so that --checked adds no bounds to the parameters. The
 * compiler knows these calls by name, so they stay calls. `align` is a power of two. */
#define KEPT_APART __attribute__((noinline))
KEPT_APART __attribute__((malloc)) void *__nam_allocate(uint64_t bytes, uint64_t align);
/* NULL unless the block can stay in its place. `old_bytes` is what __nam_block_size gave. The granules that a block
 * loses become a block of their own, for the caller to release. */
KEPT_APART void *__nam_resize(uint64_t address, uint64_t old_bytes, uint64_t bytes);
KEPT_APART void __nam_release(uint64_t address);
KEPT_APART uint64_t __nam_block_size(uint64_t address); /* UINT64_MAX outside the heap */

/* heap_checks.c: a check gives 0, or an extent of abi/checked.h that says what is wrong. */
KEPT_APART void __nam_guard_block(uint64_t address, uint64_t bytes);
KEPT_APART uint64_t __nam_check_heap_access(uint64_t address, uint64_t bytes);
KEPT_APART uint64_t __nam_check_block(uint64_t address);

/* wide.c: 128-bit integers travel as a low and a high half. */
uint64_t __nam_divide64(uint64_t a, uint64_t b);
void __nam_divide128(uint64_t a_low, uint64_t a_high, uint64_t b_low, uint64_t b_high, uint64_t results[4]);
float __nam_u128_to_float(uint64_t low, uint64_t high);
double __nam_u128_to_double(uint64_t low, uint64_t high);
void __nam_float_to_u128(float x, uint64_t halves[2]);
void __nam_double_to_u128(double x, uint64_t halves[2]);
float __nam_narrow_to_odd(double x);

#endif
