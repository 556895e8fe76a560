/* qsort and bsearch. The sort is stable, as glibc's is, so that ties fall as they do on the host. It needs neither heap
 * nor recursion: a bottom-up merge sort whose merges rotate in place (Kim and Kutzner's SymMerge), O(n log^2 n) swaps.
 */
#include "device/inline.h"

#include <stdbool.h>
#include <stdint.h>
#include <stdlib.h>

typedef uint32_t __attribute__((may_alias)) chunk;

typedef struct {
    char *base;
    size_t size;
    int (*compare)(const void *, const void *);
} array;

INLINE bool in_order(array a, size_t i, size_t j) { return a.compare(a.base + i * a.size, a.base + j * a.size) <= 0; }

#define SWAP(type, x, y, count)              \
    for (size_t k = 0; k < (count); k++) {   \
        type kept = ((type *)(x))[k];        \
        ((type *)(x))[k] = ((type *)(y))[k]; \
        ((type *)(y))[k] = kept;             \
    }

/* Exchanges the neighbouring ranges [begin, middle) and [middle, end), by swapping equal blocks. */
INLINE void rotate(array a, size_t begin, size_t middle, size_t end) {
    bool is_aligned = ((uintptr_t)a.base | a.size) % sizeof(chunk) == 0;
    while (begin < middle && middle < end) {
        size_t left = middle - begin, right = end - middle, count = left < right ? left : right;
        char *x = a.base + begin * a.size, *y = a.base + middle * a.size;
        if (is_aligned) {
            SWAP(chunk, x, y, count * a.size / sizeof(chunk))
        } else {
            SWAP(char, x, y, count *a.size)
        }
        begin += count;
        if (begin == middle) middle += count;
    }
}

/* Merges two sorted neighbours. Each step leaves two merges of half the size: one is next, and the other waits. */
INLINE void merge(array a, size_t begin, size_t middle, size_t end) {
    enum { ADDRESS_BITS = 48 };
    size_t waiting_middle[ADDRESS_BITS], waiting_end[ADDRESS_BITS];
    for (int depth = 0;;) {
        if (begin == middle || middle == end || in_order(a, middle - 1, middle)) {
            if (!depth--) return;
            begin = end, middle = waiting_middle[depth], end = waiting_end[depth];
            continue;
        }
        size_t half = begin + (end - begin) / 2, mirror = half + middle;
        size_t low = middle > half ? mirror - end : begin, high = middle > half ? half : middle;
        while (low < high) {
            size_t probe = low + (high - low) / 2;
            if (in_order(a, probe, mirror - 1 - probe))
                low = probe + 1;
            else
                high = probe;
        }
        rotate(a, low, middle, mirror - low);
        waiting_middle[depth] = mirror - low, waiting_end[depth++] = end;
        middle = low, end = half;
    }
}

void qsort(void *base, size_t count, size_t size, int (*compare)(const void *, const void *)) {
    array a = {base, size, compare};
    for (size_t run = 1; run < count; run *= 2)
        for (size_t begin = 0; begin + run < count; begin += 2 * run)
            merge(a, begin, begin + run, count - begin < 2 * run ? count : begin + 2 * run);
}

void *bsearch(const void *key, const void *base, size_t count, size_t size,
              int (*compare)(const void *, const void *)) {
    for (size_t low = 0, high = count; low < high;) {
        size_t probe = low + (high - low) / 2;
        const char *element = (const char *)base + probe * size;
        int order = compare(key, element);
        if (!order) return (void *)element;
        if (order < 0)
            high = probe;
        else
            low = probe + 1;
    }
    return NULL;
}
