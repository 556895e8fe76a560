/* Memory and containers for the compiler. namcc is a short run: all it allocates lives until it exits, so nothing is
 * freed, and running out of memory ends the run with a message. */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

_Noreturn void out_of_memory(void);

/* Zeroed, and aligned to 16. */
void *pool_alloc(size_t bytes) __attribute__((returns_nonnull));

#define NEW(T) ((T *)pool_alloc(sizeof(T)))
#define NEW_ARRAY(T, count) ((T *)pool_alloc(sizeof(T) * (count)))

#define COUNT_OF(array) (sizeof(array) / sizeof *(array))
#define MIN(a, b) ((a) < (b) ? (a) : (b))
#define MAX(a, b) ((a) > (b) ? (a) : (b))

static inline uint64_t round_up(uint64_t value, uint64_t unit) { return (value + unit - 1) / unit * unit; }

/* A growing array; zero is the empty list. Growth moves the items. */
#define LIST(T)             \
    struct {                \
        T *at;              \
        size_t count, room; \
    }

/* Returns storage for at least one more item than `count`. */
void *list_grow(void *items, size_t count, size_t *room, size_t item_size) __attribute__((returns_nonnull));

#define PUSH(list, ...)                                                                  \
    do {                                                                                 \
        __typeof__(*(list).at) pushed_ = __VA_ARGS__;                                    \
        (list).at = list_grow((list).at, (list).count, &(list).room, sizeof *(list).at); \
        (list).at[(list).count++] = pushed_;                                             \
    } while (0)

#define POP(list) ((list).at[--(list).count])

/* Declares `item`, a pointer to each element in turn. The list must not grow meanwhile. */
#define EACH(item, list) for (__auto_type item = (list).at; (list).count && item < (list).at + (list).count; item++)
