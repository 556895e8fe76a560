/* nam_argmax and nam_argmin, for numbers of BITS bits. Each tile finds the winner of its chunk, and then one tile finds
 * the winner among those. Numbers are compared as integers, so a device needs no doubles and may flush subnormals. */
#include "common.h"

typedef NAM_JOIN_(NAM_JOIN_(uint, BITS), _t) word;
NAM_TYPE(word);

#define SIGN ((word)1 << (BITS - 1))
#define INFINITE ((word)(BITS == 32 ? 0x7F800000u : 0x7FF0000000000000u))
#define NOWHERE UINT32_MAX

typedef struct {
    nam_number_ number;
    bool seeks_least;
} Order;

/* The greatest key so far, and the first place that has it. */
typedef struct {
    word key;
    uint32_t place;
} Leader;

/* A key that is greater for a better number, and the same for both zeros. */
static word key_of(Order order, word bits) {
    word magnitude = bits & ~SIGN, key = order.number == NAM_SIGNED_ ? bits ^ SIGN : bits;
    if (order.number == NAM_REAL_) key = bits & SIGN ? SIGN - magnitude : SIGN + magnitude;
    return order.seeks_least ? ~key : key;
}

/* Places must come in rising order. */
static Leader challenged(Leader leader, Order order, word bits, uint32_t place) {
    bool is_nan = order.number == NAM_REAL_ && (bits & ~SIGN) > INFINITE;
    word key = key_of(order, bits);
    return !is_nan && (key > leader.key || leader.place == NOWHERE) ? (Leader){key, place} : leader;
}

static uint32_t winning_place(const nam_space *s, Leader own) {
    word best = nam_tile_reduce(s, NAM_MAX, own.key);
    return nam_tile_reduce(s, NAM_MIN, own.key == best ? own.place : NOWHERE);
}

static NAM void search_chunks(const nam_space *s, nam_slice(word) values, Order order, size_t chunk,
                              NAM_PER_TILE uint64_t *winner) {
    size_t first = chunk_start(s->tile_x, chunk);
    uint32_t count = (uint32_t)min(chunk, values.len - first);
    Leader own = {0, NOWHERE};
    for (uint32_t at = (uint32_t)s->cell_x; at < count; at += TILE)
        own = challenged(own, order, values.ptr[first + at], at);
    uint32_t place = winning_place(s, own);
    *winner = place == NOWHERE ? values.len : first + place;
}

static NAM void search_winners(const nam_space *s, nam_slice(word) values, Order order, nam_slice(uint64_t) winners,
                               NAM_PER_TILE uint64_t *winner) {
    Leader own = {0, NOWHERE};
    for (uint32_t at = (uint32_t)s->cell_x; at < winners.len; at += TILE)
        if (winners.ptr[at] < values.len) own = challenged(own, order, values.ptr[winners.ptr[at]], at);
    uint32_t place = winning_place(s, own);
    *winner = place == NOWHERE ? values.len : winners.ptr[place];
}

void NAM_JOIN_(NAM_JOIN_(nam_extreme_, BITS), _)(NAM_SITE_, nam_flow *flow, nam_number_ number, bool seeks_least,
                                                 nam_span_ index, nam_span_ values) {
    Call call = {file, line, flow};
    require_length(call, seeks_least ? "the result of nam_argmin" : "the result of nam_argmax", index, 1);
    Order order = {number, seeks_least};
    size_t chunks = chunk_count(values.len);
    nam_span_ winners = chunks > 1 ? scratch_for(call, chunks, sizeof(uint64_t)) : index;
    nam_run(flow, search_chunks, chunk_space(values.len), AS(nam_slice(word), values), order, chunk_size(values.len),
            (uint64_t *)winners.handle);
    if (chunks > 1)
        nam_run(flow, search_winners, chunk_space(1), AS(nam_slice(word), values), order,
                AS(nam_slice(uint64_t), winners), (uint64_t *)index.handle);
}
