/* Containers: uthash counts keys in a hash table that grows, and sorts its list by merging. */
#include "harness.h"

#define uthash_fatal(message) abort()
#include <uthash.h>

enum { CELLS = 64, KEYS = 400 };

typedef struct {
    int keys[KEYS];
} input;

typedef struct {
    int distinct, buckets;
    int keys[KEYS], counts[KEYS];
} output;

typedef struct {
    int key, count;
    UT_hash_handle hh;
} entry;

static int by_key(const entry *a, const entry *b) { return a->key - b->key; }

static NAM void use_library(const nam_space *space, const input *in, output *out) {
    entry entries[KEYS], *table = NULL, *item;
    for (int i = 0; i < KEYS; i++) {
        HASH_FIND_INT(table, &in->keys[i], item);
        if (!item) {
            item = &entries[i];
            *item = (entry){.key = in->keys[i]};
            HASH_ADD_INT(table, key, item);
        }
        item->count++;
    }
    HASH_SORT(table, by_key);
    out->buckets = (int)table->hh.tbl->num_buckets;
    for (item = table; item; item = item->hh.next) {
        out->keys[out->distinct] = item->key;
        out->counts[out->distinct++] = item->count;
    }
    HASH_CLEAR(hh, table);
}

static void make_input(rng *random, size_t cell, input *in) {
    for (int i = 0; i < KEYS; i++) in->keys[i] = (int)rng_below(random, 1 + cell * 16);
}

static void check_output(const input *in, const output *out) {
    int total = out->counts[0];
    for (int i = 1; i < out->distinct; i++) {
        assert_true(out->keys[i - 1] < out->keys[i]);
        total += out->counts[i];
    }
    assert_int_equal(total, KEYS);
}

#include "compare.h"
