/* What the algorithms share. Each cuts its input into chunks, one for each tile. */
#ifndef NAM_ALGORITHMS_COMMON_H
#define NAM_ALGORITHMS_COMMON_H

#include <nam.h>

/* The user's call. Each function that records has a variable `call` of this type, so that errors name the user's
 * line. */
typedef struct {
    const char *file;
    int line;
    nam_flow *flow;
} Call;

#undef NAM_HERE_
#define NAM_HERE_ call.file, call.line

#define UNROLLED _Pragma("unroll")
#define AS(type, span) ((type){(void *)(span).handle, (span).len})

/* The tile is the largest that every device has. A chunk is a whole number of every algorithm's rounds. */
enum { TILE = 128, CHUNK_UNIT = 8192, MAX_CHUNKS = 8192 };

static inline size_t min(size_t a, size_t b) { return a < b ? a : b; }
static inline size_t divide_up(size_t count, size_t unit) { return count / unit + (count % unit != 0); }

static inline size_t chunk_size(size_t len) {
    return len ? divide_up(len, (size_t)CHUNK_UNIT * MAX_CHUNKS) * CHUNK_UNIT : CHUNK_UNIT;
}
/* The mask changes nothing, but shows the compiler that a chunk is aligned, so that it may merge accesses. */
static inline size_t chunk_start(size_t index, size_t chunk) { return index * chunk & ~(size_t)15; }
static inline size_t chunk_count(size_t len) { return len ? divide_up(len, chunk_size(len)) : 1; }
static inline nam_space chunk_space(size_t len) { return nam_tiled(nam_gpu_x(chunk_count(len) * TILE), TILE); }

/* Where a subgroup is one cell, as on a CPU, cells gain nothing by working together, so one cell takes a whole
 * chunk. */
static inline bool is_serial(Call call) { return nam_info(nam_flow_device(call.flow))->subgroup_size == 1; }
static inline nam_space serial_space(size_t len) { return nam_tiled(nam_gpu_x(chunk_count(len)), 1); }

/* Fails the flow unless the view has this length. */
static inline void require_length(Call call, const char *what, nam_span_ view, size_t len) {
    if (view.len != len)
        nam_flow_fail(call.flow, NAM_ERROR_RANGE, "%s has %zu elements, and needs %zu\n  help: cut it with nam_sub",
                      what, view.len, len);
}

/* The `len` elements of a view from element `first` on. */
static inline nam_span_ part_of(nam_span_ whole, size_t first, size_t len) {
    return (nam_span_){whole.handle + first * whole.size, len, whole.size};
}

static inline nam_span_ scratch_for(Call call, size_t len, size_t size) {
    return (nam_span_){(uintptr_t)nam_flow_scratch_(NAM_HERE_, call.flow, size, len).ptr, len, size};
}

/* Signed integers are combined as unsigned ones, with the sign bit flipped for a minimum or a maximum. */
typedef struct {
    nam_op op;
    bool flips_sign;
} Operation;

/* numbers.c, for each type. `totals` is room for chunk_count(values.len) elements. A reduction multiplies the values by
 * the weights, unless there are none. */
typedef void Reducer(Call call, Operation how, nam_span_ result, nam_span_ values, nam_span_ weights, nam_span_ totals);
typedef void Scanner(Call call, Operation how, bool is_exclusive, nam_span_ out, nam_span_ values, nam_span_ totals);
Reducer nam_reduce_u32_, nam_reduce_u64_, nam_reduce_f32_, nam_reduce_f64_;
Scanner nam_scan_u32_, nam_scan_u64_, nam_scan_f32_, nam_scan_f64_;

/* single_pass.c, for each width of integer. Returns false, having recorded nothing, if the device or the views do not
 * suit it. */
typedef bool SinglePassScanner(Call call, Operation how, bool is_exclusive, nam_span_ out, nam_span_ values);
SinglePassScanner nam_scan_once_32_, nam_scan_once_64_;

/* radix.c, for each width of key. There may be no values, with a size of 0. */
typedef void Sorter(Call call, nam_number_ number, nam_span_ out_keys, nam_span_ out_values, nam_span_ keys,
                    nam_span_ values);
Sorter nam_sort_32_, nam_sort_64_;

#endif
