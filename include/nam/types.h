/* The types of vectors and slices. Each element type has a family of them, named by one identifier.
 *
 * On the host, `.ptr` and `.cells` are handles: they allow arithmetic inside the vector, and fault if dereferenced. */
#ifndef NAM_TYPES_H
#define NAM_TYPES_H

#include "space.h"

/* A compiler quotes these lines when T has no family, so their comments are its help. */
#define nam_vec(T) NAM_JOIN_(nam_vec_of_, T)                   /* if this is unknown, write NAM_TYPE(T); first */
#define nam_slice(T) NAM_JOIN_(nam_slice_of_, T)               /* if this is unknown, write NAM_TYPE(T); first */
#define nam_slice_mut(T) NAM_JOIN_(nam_slice_mut_of_, T)       /* if this is unknown, write NAM_TYPE(T); first */
#define nam_slice_atomic(T) NAM_JOIN_(nam_slice_atomic_of_, T) /* if this is unknown, write NAM_TYPE(T); first */

/* What nam_vec(struct p) and its like begin with. */
#define NAM_NEEDS_TYPEDEF_ \
    _Pragma("GCC error \"an element type must be one word: write typedef struct p p; NAM_TYPE(p); and use p\"")
#define nam_vec_of_struct NAM_NEEDS_TYPEDEF_ struct
#define nam_slice_of_struct NAM_NEEDS_TYPEDEF_ struct
#define nam_slice_mut_of_struct NAM_NEEDS_TYPEDEF_ struct
#define nam_slice_atomic_of_struct NAM_NEEDS_TYPEDEF_ struct
#define nam_vec_of_union NAM_NEEDS_TYPEDEF_ union
#define nam_slice_of_union NAM_NEEDS_TYPEDEF_ union
#define nam_slice_mut_of_union NAM_NEEDS_TYPEDEF_ union
#define nam_slice_atomic_of_union NAM_NEEDS_TYPEDEF_ union
#define nam_vec_of_enum NAM_NEEDS_TYPEDEF_ enum
#define nam_slice_of_enum NAM_NEEDS_TYPEDEF_ enum
#define nam_slice_mut_of_enum NAM_NEEDS_TYPEDEF_ enum
#define nam_slice_atomic_of_enum NAM_NEEDS_TYPEDEF_ enum

/* `_Atomic T`, for headers that C++ reads too. */
#ifdef __cplusplus
#define nam_atomic(T) std::atomic<T>
#else
#define nam_atomic(T) _Atomic T
#endif

/* Declares the family of your own typedef, which may be an array or an incomplete type. */
#define NAM_TYPE(T) NAM_FAMILY_(T, T, )

/* Declares `name` as a second name for the family of T. */
#define NAM_TYPE_ALIAS(name, T)                         \
    typedef nam_slice(T) nam_slice(name);               \
    typedef nam_slice_mut(T) nam_slice_mut(name);       \
    typedef nam_slice_atomic(T) nam_slice_atomic(name); \
    typedef nam_vec(T) nam_vec(name)

/* A view of any element type. */
typedef struct nam_view_ {
    void *ptr;
    size_t len;
} nam_view_;

/* namcc knows a slice by the prefix of its struct's tag. */
#define NAM_FAMILY_(name, T, atomic_members)                      \
    typedef struct nam_slice(name) {                              \
        const T *ptr;                                             \
        size_t len;                                               \
    } nam_slice(name);                                            \
    typedef struct nam_slice_mut(name) {                          \
        T *ptr;                                                   \
        size_t len;                                               \
    } nam_slice_mut(name);                                        \
    typedef struct nam_slice_atomic(name) nam_slice_atomic(name); \
    typedef union nam_vec(name) {                                 \
        __extension__ struct {                                    \
            T *ptr;                                               \
            size_t len;                                           \
        };                                                        \
        T *cells;                                                 \
        nam_slice(name) slice;                                    \
        nam_slice_mut(name) slice_mut;                            \
        nam_view_ view_;                                          \
        atomic_members                                            \
    } nam_vec(name)

#define NAM_ATOMIC_FAMILY_(T)    \
    struct nam_slice_atomic(T) { \
        nam_atomic(T) *ptr;      \
        size_t len;              \
    };                           \
    NAM_FAMILY_(T, T, nam_atomic(T) *atomic; nam_slice_atomic(T) slice_atomic;)

NAM_TYPE(bool);
NAM_TYPE(char);
NAM_TYPE(int8_t);
NAM_TYPE(uint8_t);
NAM_TYPE(int16_t);
NAM_TYPE(uint16_t);
NAM_ATOMIC_FAMILY_(int32_t);
NAM_ATOMIC_FAMILY_(uint32_t);
NAM_ATOMIC_FAMILY_(int64_t);
NAM_ATOMIC_FAMILY_(uint64_t);
NAM_ATOMIC_FAMILY_(float);
NAM_ATOMIC_FAMILY_(double);
#ifdef __FLT16_MAX__
__extension__ typedef _Float16 nam_half_;
NAM_FAMILY_(_Float16, nam_half_, );
#endif
NAM_TYPE(nam_float2);
NAM_TYPE(nam_float3);
NAM_TYPE(nam_size2);
NAM_TYPE(nam_size3);

#if !defined(bool) && !defined(__cplusplus) /* C23, where bool is a keyword. */
NAM_TYPE_ALIAS(_Bool, bool);
#endif

#define NAM_INTEGER_ALIAS_(name, bits)                                          \
    NAM_TYPE_ALIAS(NAM_PASTE_(int, name), NAM_JOIN_(NAM_JOIN_(int, bits), _t)); \
    NAM_TYPE_ALIAS(NAM_PASTE_(uint, name), NAM_JOIN_(NAM_JOIN_(uint, bits), _t))

NAM_TYPE_ALIAS(short, int16_t);
NAM_TYPE_ALIAS(int, int32_t);
NAM_TYPE_ALIAS(unsigned, uint32_t);
NAM_TYPE_ALIAS(long, int64_t);
NAM_TYPE_ALIAS(size_t, uint64_t);
NAM_TYPE_ALIAS(ptrdiff_t, int64_t);
NAM_INTEGER_ALIAS_(ptr_t, 64);
NAM_INTEGER_ALIAS_(max_t, 64);
NAM_INTEGER_ALIAS_(_least8_t, 8);
NAM_INTEGER_ALIAS_(_least16_t, 16);
NAM_INTEGER_ALIAS_(_least32_t, 32);
NAM_INTEGER_ALIAS_(_least64_t, 64);
NAM_INTEGER_ALIAS_(_fast8_t, 8);
#if INT_FAST32_MAX == INT64_MAX
NAM_INTEGER_ALIAS_(_fast16_t, 64);
NAM_INTEGER_ALIAS_(_fast32_t, 64);
#else
NAM_INTEGER_ALIAS_(_fast16_t, 32);
NAM_INTEGER_ALIAS_(_fast32_t, 32);
#endif
NAM_INTEGER_ALIAS_(_fast64_t, 64);

#endif
