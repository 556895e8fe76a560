/* OpenMP's allocators. All take from the device's heap, and of their traits only the alignment has an effect. */
#include "device/openmp/openmp.h"

void *aligned_alloc(size_t align, size_t bytes);
void *realloc(void *block, size_t bytes);
void free(void *block);
_Noreturn void abort(void);

typedef struct {
    int32_t key;
    uintptr_t value;
} Trait;

/* An allocator that is made on the device is its alignment above these bits. One from the host is a pointer. */
enum { ALIGNMENT_TRAIT = 2, OWN_MARK = 0x7ff, OWN_BITS = 11, LEAST_ALIGN = 16 };

uintptr_t omp_init_allocator(uintptr_t space, int count, const Trait *traits) {
    (void)space;
    uintptr_t align = LEAST_ALIGN;
    for (int i = 0; i < count; i++)
        if (traits[i].key == ALIGNMENT_TRAIT && traits[i].value > align) align = traits[i].value;
    return align << OWN_BITS | OWN_MARK;
}

void omp_destroy_allocator(uintptr_t allocator) { (void)allocator; }
void omp_set_default_allocator(uintptr_t allocator) { self.task.allocator = allocator; }
uintptr_t omp_get_default_allocator(void) { return self.task.allocator; }

INLINE size_t alignment_of(uintptr_t allocator) {
    return (allocator & OWN_MARK) == OWN_MARK ? allocator >> OWN_BITS : LEAST_ALIGN;
}

void *omp_aligned_alloc(size_t align, size_t bytes, uintptr_t allocator) {
    size_t own = alignment_of(allocator ?: self.task.allocator);
    return bytes ? aligned_alloc(align > own ? align : own, bytes) : NULL;
}

void *omp_aligned_calloc(size_t align, size_t count, size_t size, uintptr_t allocator) {
    size_t bytes;
    void *block = __builtin_mul_overflow(count, size, &bytes) ? NULL : omp_aligned_alloc(align, bytes, allocator);
    return block ? __builtin_memset(block, 0, bytes) : NULL;
}

void *omp_alloc(size_t bytes, uintptr_t allocator) { return omp_aligned_alloc(1, bytes, allocator); }
void *omp_calloc(size_t count, size_t size, uintptr_t allocator) {
    return omp_aligned_calloc(1, count, size, allocator);
}
void omp_free(void *block, uintptr_t allocator) { (void)allocator, free(block); }

void *omp_realloc(void *block, size_t bytes, uintptr_t allocator, uintptr_t old_allocator) {
    if (!bytes) return omp_free(block, old_allocator), NULL;
    return block ? realloc(block, bytes) : omp_alloc(bytes, allocator);
}

/* For a variable of the `allocate` directive or clause. */
__attribute__((noinline)) void *__nam_omp_allocate(uint64_t bytes, uint64_t align, uintptr_t allocator) {
    size_t own = alignment_of(allocator);
    void *block = aligned_alloc(align > own ? align : own, bytes ?: 1);
    if (!block) abort();
    return block;
}

/* For a team's variable whose size is known only now. `old` is its last instance, or NULL. */
__attribute__((noinline)) void *__nam_omp_renew_variable(void *old, uint64_t bytes, uint64_t align) {
    free(old);
    void *block = aligned_alloc(align, bytes ?: 1);
    if (!block) abort();
    return block;
}
