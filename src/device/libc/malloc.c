/* The C library's allocation functions, over support/allocator.c. Sizes of 0 are treated as glibc treats them. */
#include "abi/heap.h"
#include "device/support/support.h"

#include <assert.h>
#include <errno.h>
#include <malloc.h>
#include <stdlib.h>
#include <string.h>

/* Drivers inline each call of these, so LLVM must not copy one. On the definitions, clang would drop noinline for it.
 */
// NOLINTBEGIN(readability-redundant-declaration)
__attribute__((noduplicate)) __typeof__(__nam_allocate) __nam_allocate;
__attribute__((noduplicate)) __typeof__(__nam_release) __nam_release;
// NOLINTEND(readability-redundant-declaration)

INLINE void *aligned(void *block) { return __builtin_assume_aligned(block, NAM_GRANULE_BYTES); }
INLINE bool is_power_of_two(size_t number) { return number && !(number & (number - 1)); }

INLINE void *allocate(size_t size, size_t align) {
    void *block = __nam_allocate(size, align);
    if (!block) errno = ENOMEM;
    return aligned(block);
}

/* No heap has SIZE_MAX bytes, so an overflow fails as any other request that is too large. */
INLINE size_t product(size_t count, size_t size) {
    size_t bytes;
    return __builtin_mul_overflow(count, size, &bytes) ? SIZE_MAX : bytes;
}

void *malloc(size_t size) { return allocate(size, NAM_GRANULE_BYTES); }

void free(void *block) {
    if (block) __nam_release((uintptr_t)block);
}

/* The size of the host's blocks is unknown, so realloc could only lose their contents. */
size_t malloc_usable_size(void *block) {
    size_t size = block ? __nam_block_size((uintptr_t)block) : 0;
    if (size == SIZE_MAX) __assert_fail("realloc is given a block that a nam allocated", "", 0, "");
    return size;
}

void *calloc(size_t count, size_t size) {
    void *block = malloc(product(count, size));
    return block ? __builtin_memset(block, 0, count * size) : NULL;
}

void *realloc(void *old, size_t size) {
    size_t old_size = malloc_usable_size(old), kept = (size + NAM_GRANULE_BYTES - 1) & -(size_t)NAM_GRANULE_BYTES;
    char *block = old && size ? __nam_resize((uintptr_t)old, old_size, size) : NULL, *spare = old;
    if (block) {
        spare = kept < old_size ? block + kept : NULL;
    } else if (size || !old) {
        if (!(block = malloc(size))) return NULL;
        if (old) __builtin_memcpy(block, aligned(old), size < old_size ? size : old_size);
    }
    free(spare);
    return aligned(block);
}

void *reallocarray(void *old, size_t count, size_t size) { return realloc(old, product(count, size)); }

void *aligned_alloc(size_t align, size_t size) {
    if (is_power_of_two(align)) return allocate(size, align);
    errno = EINVAL;
    return NULL;
}

void *memalign(size_t align, size_t size) {
    return allocate(size, align > 1 ? (SIZE_MAX >> __builtin_clzl(align - 1)) + (align <= SIZE_MAX / 2) : 1);
}

int posix_memalign(void **result, size_t align, size_t size) {
    if (!is_power_of_two(align) || align < sizeof(void *)) return EINVAL;
    void *block = __nam_allocate(size, align);
    if (block) *result = block;
    return block ? 0 : ENOMEM;
}

char *strndup(const char *text, size_t limit) {
    size_t length = strnlen(text, limit);
    char *copy = malloc(length + 1);
    if (copy) *(char *)mempcpy(copy, text, length) = 0;
    return copy;
}

char *strdup(const char *text) { return strndup(text, SIZE_MAX); }
