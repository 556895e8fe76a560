/* The annotations that code makes under __has_feature(address_sanitizer) and the like. No sanitizer watches device
 * code, so they do nothing. */
#include <stddef.h>

#pragma clang diagnostic ignored "-Wmissing-prototypes"
#pragma clang diagnostic ignored "-Wunused-parameter"

void __asan_poison_memory_region(const volatile void *start, size_t size) {}
void __asan_unpoison_memory_region(const volatile void *start, size_t size) {}
void __sanitizer_annotate_contiguous_container(const void *start, const void *end, const void *old, const void *now) {}
void __lsan_ignore_object(const void *object) {}
void __msan_poison(const volatile void *start, size_t size) {}
void __msan_unpoison(const volatile void *start, size_t size) {}
void __msan_allocated_memory(const volatile void *start, size_t size) {}
void __msan_check_mem_is_initialized(const volatile void *start, size_t size) {}
void __tsan_acquire(void *address) {}
void __tsan_release(void *address) {}
