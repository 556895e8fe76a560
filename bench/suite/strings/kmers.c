/* Counts the canonical k-mers of DNA reads in a table of hashes, one read to a cell. An unknown base starts afresh. */
#include "suite/kernel.h"

enum { READS, TABLE };
enum { K = 21, TABLE_BITS = 20 };

HELPER int code_of(char base) {
    switch (base) {
    case 'A': return 0;
    case 'C': return 1;
    case 'G': return 2;
    case 'T': return 3;
    default: return -1;
    }
}

KERNEL void count_kmers(const nam_space *s, nam_slice(char) reads, nam_slice_atomic(unsigned) table, int length,
                        int k) {
    const char *bases = reads.ptr + (int)s->x * length;
    uint64_t forward = 0, backward = 0, mask = ((uint64_t)1 << 2 * k) - 1;
    int known = 0;
    for (int i = 0; i < length; i++) {
        int code = code_of(bases[i]);
        if (code < 0) {
            known = 0;
            continue;
        }
        forward = (forward << 2 | code) & mask;
        backward = backward >> 2 | (uint64_t)(3 - code) << 2 * (k - 1);
        if (++known < k) continue;
        uint64_t canonical = forward < backward ? forward : backward;
        atomic_add(&table.ptr[canonical * 0x9E3779B97F4A7C15u >> (64 - TABLE_BITS)], 1u);
    }
}

static void pose(problem *task) {
    int length = task->width = 150, count = task->height = by_scale(task, 101, 6000, 300000);
    char *reads = INPUT(char, READS, count *length);
    for (int i = 0; i < count * length; i++) reads[i] = "ACGTN"[random_below(task, 401) / 100];
    OUTPUT(UINT32, TABLE, 1 << TABLE_BITS);
}

static void solve(const job *work) {
    CLEAR(TABLE);
    RUN(count_kmers, nam_gpu_x(work->height), SLICE(char, READS), SLICE_ATOMIC(unsigned, TABLE), work->width, K);
}

BENCHMARK(kmers, 0, 0, TUNING);
