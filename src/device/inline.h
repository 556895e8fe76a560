/* For the device library's helpers, which leave no function behind. */
#ifndef NAM_DEVICE_INLINE_H
#define NAM_DEVICE_INLINE_H

#define INLINE static inline __attribute__((always_inline, unused))

#endif
