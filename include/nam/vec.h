/* Vectors in device memory, and the host's access to them. A view is a vector or a slice. */
#ifndef NAM_VEC_H
#define NAM_VEC_H

#include "device.h"
#include "types.h"

/* A nam_vec(T) of `len` zeroed elements. `.ptr` is NULL on failure, never for length 0. `.len` is then at least 1,
 * which tells the vector from an empty slice. */
#define nam_vec_new(device, T, len) NAM_AS_VEC_(nam_vec(T), nam_vec_new_(NAM_HERE_, device, sizeof(T), len))

/* nam_vec_from(device, T, const T *host, size_t len): a nam_vec(T) that holds a copy of `host`. */
#define nam_vec_from(device, T, ...)                                                             \
    __extension__({                                                                              \
        NAM_CHECK_HOST_(T, __VA_ARGS__)                                                          \
        NAM_AS_VEC_(nam_vec(T), nam_vec_from_array_(NAM_HERE_, device, sizeof(T), __VA_ARGS__)); \
    })

/* nam_vec_wrap(device, T, const T *host, size_t len): a nam_vec(T) over the program's own memory, which must outlive
 * it. Host pointers into that memory may then stand wherever pointers into a vector may. The memory is the device's
 * from the end of a flow that uses it until the next nam_wait, and the host's otherwise. The vector cannot be resized,
 * nor overlap another of its device. Freeing it waits for its work and writes the results back, but frees none of the
 * program's. */
#define nam_vec_wrap(device, T, ...)                                                             \
    __extension__({                                                                              \
        NAM_CHECK_HOST_(T, __VA_ARGS__)                                                          \
        NAM_AS_VEC_(nam_vec(T), nam_vec_wrap_array_(NAM_HERE_, device, sizeof(T), __VA_ARGS__)); \
    })

/* A new vector with the same contents. */
#define nam_vec_clone(vec)                                                                        \
    __extension__({                                                                               \
        NAM_AUTO_ nam_clone_ = (vec);                                                             \
        nam_clone_.view_ = nam_vec_clone_(NAM_HERE_, nam_clone_.view_, sizeof *nam_clone_.cells); \
        nam_clone_;                                                                               \
    })

/* These three take a pointer to the vector, and invalidate its earlier copies, slices and addresses. Growth is
 * amortised and zero-filled; a failure leaves the vector as it was. Freeing a vector that work still uses is safe.
 *
 *     nam_status nam_vec_resize(&v, size_t len)
 *     nam_status nam_vec_append(&v, const T *host, size_t count)
 *     void nam_vec_free(&v)                                          leaves v zeroed; takes a zeroed vector */
#define nam_vec_resize(vec, len) nam_vec_resize_(NAM_HERE_, &(vec)->view_, sizeof *(vec)->cells, len)
#define nam_vec_append(vec, ...)                                                            \
    __extension__({                                                                         \
        NAM_CHECK_HOST_(__typeof__(*(vec)->cells), __VA_ARGS__)                             \
        nam_vec_append_array_(NAM_HERE_, &(vec)->view_, sizeof *(vec)->cells, __VA_ARGS__); \
    })
#define nam_vec_free(vec) nam_vec_free_(NAM_HERE_, &(vec)->view_)

/* The elements [begin, end) of a slice, at no cost. A bad range gives an empty slice that any use refuses with E2005.
 */
#define nam_sub(slice, begin, end) NAM_SUB_(NAM_JOIN_(nam_part_, __COUNTER__), slice, begin, end)

/* nam_status nam_read(view, T *host), nam_status nam_write(view, const T *host): copies `view.len` elements, and is
 * done with `host` on return. Waits only for the work on that vector. E2005 if the compiler can see that `host` is too
 * short. */
#define nam_read(view, ...)                                                                                    \
    __extension__({                                                                                            \
        NAM_AUTO_ nam_from_ = (view);                                                                          \
        NAM_ASSERT_(NAM_SAME_ELEMENT_(nam_from_.ptr, (__VA_ARGS__)), "nam_read: the element types differ");    \
        nam_status nam_result_;                                                                                \
        NAM_STRICT_(nam_result_ =                                                                              \
                        nam_read_(NAM_HERE_, NAM_VIEW_(nam_from_), NAM_HOST_(nam_host_target_, __VA_ARGS__));) \
        nam_result_;                                                                                           \
    })
#define nam_write(view, ...)                                                                               \
    __extension__({                                                                                        \
        NAM_AUTO_ nam_to_ = (view);                                                                        \
        NAM_ASSERT_(NAM_SAME_ELEMENT_(nam_to_.ptr, (__VA_ARGS__)), "nam_write: the element types differ"); \
        NAM_ASSERT_(NAM_IS_WRITABLE_(nam_to_.ptr), "nam_write: the slice is read only");                   \
        nam_write_(NAM_HERE_, NAM_VIEW_(nam_to_), NAM_HOST_(nam_host_source_, __VA_ARGS__));               \
    })

/* The address of an element as nams see it, to store in device data. It is not an argument to nam_run. NULL stays
 * NULL, and a failure gives NULL. */
#define nam_address(element) ((__typeof__((element) + 0))nam_address_(NAM_HERE_, (uintptr_t)(element)))

/* Views cross into the library as a handle, a length and an element size. */
#define NAM_VIEW_(view) (uintptr_t)(view).ptr, (view).len, sizeof *(view).ptr

/* The host's memory, and how many bytes follow the pointer in its object; SIZE_MAX if the compiler cannot tell. */
typedef struct nam_host_ {
    const void *ptr;
    size_t room;
} nam_host_;

#define NAM_HOST_(make, ...) make(__VA_ARGS__, NAM_ROOM_((__VA_ARGS__)))

#define NAM_AS_VEC_(type, view)   \
    __extension__({               \
        type nam_made_;           \
        nam_made_.view_ = (view); \
        nam_made_;                \
    })

#define NAM_SUB_(part, slice, begin, end)                                                              \
    __extension__({                                                                                    \
        NAM_AUTO_ part = (slice);                                                                      \
        nam_view_ NAM_JOIN_(part, _view) = nam_sub_(part.ptr, part.len, sizeof *part.ptr, begin, end); \
        part.ptr = (__typeof__(part.ptr))NAM_JOIN_(part, _view).ptr;                                   \
        part.len = NAM_JOIN_(part, _view).len;                                                         \
        part;                                                                                          \
    })

NAM_API nam_view_ nam_vec_new_(NAM_SITE_, nam_device *device, size_t size, size_t len);
NAM_API nam_view_ nam_vec_from_(NAM_SITE_, nam_device *device, size_t size, nam_host_ host, size_t len);
NAM_API nam_view_ nam_vec_wrap_(NAM_SITE_, nam_device *device, size_t size, nam_host_ host, size_t len);
NAM_API nam_view_ nam_vec_clone_(NAM_SITE_, nam_view_ vec, size_t size);
NAM_API nam_status nam_vec_resize_(NAM_SITE_, nam_view_ *vec, size_t size, size_t len);
NAM_API nam_status nam_vec_append_(NAM_SITE_, nam_view_ *vec, size_t size, nam_host_ host, size_t count);
NAM_API void nam_vec_free_(NAM_SITE_, nam_view_ *vec);
NAM_API nam_status nam_read_(NAM_SITE_, uintptr_t handle, size_t len, size_t size, nam_host_ host);
NAM_API nam_status nam_write_(NAM_SITE_, uintptr_t handle, size_t len, size_t size, nam_host_ host);
NAM_API void *nam_address_(NAM_SITE_, uintptr_t handle);

NAM_INLINE_ nam_host_ nam_host_source_(const void *ptr, size_t room) {
    nam_host_ host = {ptr, room};
    nam_require_library_();
    return host;
}

NAM_INLINE_ nam_host_ nam_host_target_(void *ptr, size_t room) { return nam_host_source_(ptr, room); }

/* A macro cannot take a compound literal apart from the count that follows it, so these three are functions. */
NAM_SEES_ROOM_ nam_view_ nam_vec_from_array_(NAM_SITE_, nam_device *device, size_t size,
                                             const void *const host NAM_WITH_ROOM_, size_t len) {
    return nam_vec_from_(file, line, device, size, NAM_HOST_(nam_host_source_, host), len);
}

NAM_SEES_ROOM_ nam_view_ nam_vec_wrap_array_(NAM_SITE_, nam_device *device, size_t size,
                                             const void *const host NAM_WITH_ROOM_, size_t len) {
    return nam_vec_wrap_(file, line, device, size, NAM_HOST_(nam_host_source_, host), len);
}

NAM_SEES_ROOM_ nam_status nam_vec_append_array_(NAM_SITE_, nam_view_ *vec, size_t size,
                                                const void *const host NAM_WITH_ROOM_, size_t count) {
    return nam_vec_append_(file, line, vec, size, NAM_HOST_(nam_host_source_, host), count);
}

/* A handle that remembers the bad range for the error that its use will raise. */
NAM_API void *nam_bad_slice_(size_t begin, size_t end, size_t len);

NAM_INLINE_ nam_view_ nam_sub_(const void *ptr, size_t len, size_t size, size_t begin, size_t end) {
    nam_view_ part = {NULL, 0};
    if (begin <= end && end <= len) {
#ifdef __NAM_DEVICE__
        part.ptr = (char *)ptr + begin * size;
#else
        part.ptr = (void *)((uintptr_t)ptr + begin * size);
#endif
        part.len = end - begin;
    } else {
#ifndef __NAM_DEVICE__
        part.ptr = nam_bad_slice_(begin, end, len);
#endif
    }
    return part;
}

#endif
