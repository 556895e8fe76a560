/* What the other headers' macros are made of: linkage, call sites and compile-time checks, for C and for C++. */
#ifndef NAM_BASE_H
#define NAM_BASE_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#define NAM_VERSION "0.2.0"
#define NAM_RELEASE_ 2 /* 32 * major + minor, which the build checks */

#ifdef __cplusplus
#define NAM_API extern "C" __attribute__((visibility("default")))
#else
#define NAM_API extern __attribute__((visibility("default")))
#endif

#define NAM_INLINE_ static inline __attribute__((unused))
#define NAM_PASTE_(a, b) a##b
#define NAM_JOIN_(a, b) NAM_PASTE_(a, b)
#define NAM_PRAGMA_(text) _Pragma(#text)

/* Functions that can fail take the place of the user's call first. The line's high bits say which release's headers
 * compiled the call, so that libnam refuses any other with E1012 before it reads the other arguments. */
#define NAM_SITE_ const char *file, int line
#define NAM_LINES_ 0x1000000
#define NAM_HERE_ __FILE__, (NAM_RELEASE_ * NAM_LINES_ + __LINE__ % NAM_LINES_)

/* libnam 0.1 makes no such check, and would misread some calls. It lacks this symbol, so the linker names the fault. */
#define NAM_LIBRARY_MARK_ nam_E1012_libnam_is_too_old_rebuild_with_one_release_
NAM_API const char NAM_LIBRARY_MARK_;
NAM_INLINE_ void nam_require_library_(void) { __asm__ __volatile__("" : : "r"(&NAM_LIBRARY_MARK_)); }

#ifdef __cplusplus

extern "C++" {
#include <atomic>
#include <type_traits>

template <class T> struct nam_plain_ {
    typedef T type;
};
template <class T> struct nam_plain_<std::atomic<T>> {
    typedef T type;
};
template <class P> using nam_target_ = typename std::remove_pointer<typename std::decay<P>::type>::type;
template <class P> using nam_element_ = typename nam_plain_<typename std::remove_cv<nam_target_<P>>::type>::type;
}

#define NAM_AUTO_ auto
#define NAM_ASSERT_ static_assert
#define NAM_STRICT_(...) __VA_ARGS__
#define NAM_IS_WRITABLE_(p) (!std::is_const<nam_target_<decltype(p)>>::value)
#define NAM_SAME_ELEMENT_(p, q)                                                   \
    (std::is_same<nam_element_<decltype(p)>, nam_element_<decltype(q)>>::value || \
     std::is_void<nam_element_<decltype(q)>>::value)
#define NAM_VALUE_TYPE_(p) typename std::decay<const nam_element_<decltype(p)>>::type
#define NAM_IS_ARRAY_(x) (std::is_array<typename std::remove_reference<decltype(x)>::type>::value)

#else

#define NAM_AUTO_ __auto_type
#define NAM_ASSERT_ _Static_assert

#ifdef __clang__
#define NAM_STRICT_QUALIFIERS_ NAM_PRAGMA_(GCC diagnostic error "-Wincompatible-pointer-types-discards-qualifiers")
#else
#define NAM_STRICT_QUALIFIERS_ NAM_PRAGMA_(GCC diagnostic error "-Wdiscarded-qualifiers")
#endif

/* Statements in which a pointer of the wrong type is an error, whatever the warning flags say. */
#define NAM_STRICT_(...) \
    NAM_PRAGMA_(GCC diagnostic push)          \
    NAM_PRAGMA_(GCC diagnostic error "-Wincompatible-pointer-types")          \
    NAM_PRAGMA_(GCC diagnostic error "-Wint-conversion")          \
    NAM_PRAGMA_(GCC diagnostic error "-Wpointer-sign")          \
    NAM_STRICT_QUALIFIERS_ __VA_ARGS__ NAM_PRAGMA_(GCC diagnostic pop)

/* The type of an element as a value: without qualifiers or _Atomic, and a pointer to const if it is an array. */
#define NAM_VALUE_TYPE_(p) __typeof__((void)0, *(const __typeof__(*(p)) *)0)
#define NAM_IS_WRITABLE_(p) (!__builtin_types_compatible_p(__typeof__(p), const __typeof__(*(p)) *))
#define NAM_IS_ARRAY_(x)                             \
    (__builtin_classify_type(((void)0, (x))) == 5 && \
     !__builtin_types_compatible_p(__typeof__(x), __typeof__((void)0, (x))))
#define NAM_TYPED_OR_(q, p) _Generic((q), void *: (p), const void *: (p), default: (q))
#define NAM_SAME_TARGET_(p, q)                                           \
    (__builtin_types_compatible_p(__typeof__(*(p)), __typeof__(*(q))) || \
     (__builtin_types_compatible_p(NAM_VALUE_TYPE_(p), NAM_VALUE_TYPE_(q)) && sizeof *(p) == sizeof *(q)))
#define NAM_SAME_ELEMENT_(p, q) NAM_SAME_TARGET_(p, NAM_TYPED_OR_(q, p))

#endif

/* The most bytes that can follow a pointer in its object, or SIZE_MAX if the compiler cannot tell. The pointer is not
 * evaluated. A NAM_SEES_ROOM_ function may apply this to a parameter that is marked NAM_WITH_ROOM_. */
#if defined(__clang__) || __GNUC__ >= 12
#define NAM_ROOM_(p) __builtin_dynamic_object_size(p, 0)
#else
#define NAM_ROOM_(p) __builtin_object_size(p, 0)
#endif
#define NAM_SEES_ROOM_ NAM_INLINE_ __attribute__((always_inline))
#ifdef __clang__
#define NAM_WITH_ROOM_ __attribute__((pass_dynamic_object_size(0)))
#else
#define NAM_WITH_ROOM_
#endif

/* Checks, without evaluating them, that the arguments are a `const T *` and a count. */
#define NAM_CHECK_HOST_(T, ...) NAM_STRICT_((void)sizeof(((int (*)(const T *, size_t))0)(__VA_ARGS__));)

#endif
