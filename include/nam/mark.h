/* Marking nams and their tile memory.
 *
 * A nam is `NAM void name(const nam_space *space, ...)`. Its other parameters, and their arguments in nam_run:
 *
 *     T value                    any expression    the same copy for every cell
 *     R (*f)(...)                a function        a value too, as in a struct, a global or a vector
 *     const T *cell, T *cell     v.cells           this cell's own element
 *     nam_slice(T) s             v.slice           s.ptr[0..s.len), read only
 *     nam_slice_mut(T) s         v.slice_mut       the same, writable; needs nam_run_unchecked
 *     _Atomic T *a               v.atomic          one atomic that all cells share
 *     nam_slice_atomic(T) s      v.slice_atomic    an array of them
 *     NAM_PER_TILE T *p          v.cells           this tile's element; only the leader's writes count
 *     NAM_TILE T name[N]         NAM_TILE_MEM      memory that a tile shares, not initialised
 *
 * NAM_TILE also marks a local or static variable that a tile shares. It takes no initialiser.
 *
 * NAM gives IEEE 754 arithmetic, bit for bit as on the host. NAM_FAST allows fused and approximate instructions. */
#ifndef NAM_MARK_H
#define NAM_MARK_H

#include "base.h"

#if defined(__NAM_SIGNATURES__) /* namcc is reading the file's nams. */
#define NAM __attribute__((annotate("nam")))
#define NAM_FAST __attribute__((annotate("nam_fast")))
#define NAM_TILE __attribute__((annotate("nam_tile")))
#define NAM_PER_TILE __attribute__((annotate("nam_per_tile")))
#elif defined(__NAM_DEVICE__)
#define NAM
#define NAM_FAST
#define NAM_TILE __attribute__((annotate("nam_tile")))
#define NAM_PER_TILE __attribute__((annotate("nam_per_tile")))
#elif defined(__NAMCC__)
#ifdef __NAMCC_EXPECTS_NO_NAM__ /* namcc sees this error, and starts again with its device compiler. */
#define NAM _Pragma("GCC error \"namcc expects no nam\"")
#else /* A nam is known by its address, and linkers fold identical functions only in .text. */
#define NAM __attribute__((section("nam_text")))
#endif
#define NAM_FAST NAM
#define NAM_TILE
#define NAM_PER_TILE
#else
#define NAM
#define NAM_FAST
#define NAM_TILE
#define NAM_PER_TILE
#endif

#define NAM_TILE_MEM_ADDRESS_ ((uintptr_t)0xFFFFFFFFFFFFF000u)

#ifdef __cplusplus
extern "C++" {
struct nam_tile_mem_ {
    template <class T> operator T *() const { return reinterpret_cast<T *>(NAM_TILE_MEM_ADDRESS_); }
};
}
#define NAM_TILE_MEM (nam_tile_mem_{})
#else
#define NAM_TILE_MEM ((void *)NAM_TILE_MEM_ADDRESS_)
#endif

#endif
