/* Pointers into any kind of memory, and every way that C has of looking at bytes. */
#include "oracle.h"

#include <string.h>

static const uint32_t primes[] = {2, 3, 5, 7, 11, 13, 17, 19};

AGREES(pointer_to_local_or_constant) {
    uint32_t local[8];
    for (int i = 0; i < 8; i++) local[i] = (uint32_t)(x >> i);
    const uint32_t *table = x & 1 ? local : primes;
    const char *text = x & 2 ? "constant" : (const char *)local;
    return mix(table[x >> 8 & 7], (uint64_t)text[x >> 4 & 7]);
}

AGREES(comparing_and_subtracting_pointers) {
    uint16_t a[10], b[4] = {0};
    uint16_t *end = a + x % 10, *either = x & 16 ? a : b, *maybe = x & 32 ? &a[3] : NULL;
    for (uint16_t *p = a; p < a + 10; p++) *p = (uint16_t)(p - a + (p <= end));
    either[x % 4] += 100;
    if (maybe) *maybe += 7;
    return mix(a[x % 10] + a[3], b[x % 4]) + (either == a) + (uint64_t)(end - a);
}

AGREES(a_pointer_to_a_local_in_pieces) {
    uint64_t local[4] = {x, x + 10, x * 3, ~x};
    uint8_t bytes[5 * sizeof(void *)];
    for (size_t i = 0; i < 4; i++)
        memcpy(bytes + x % 8 + i * sizeof(void *), &(uint64_t *){&local[3 - i]}, sizeof(void *));
    uint64_t *chosen;
    memcpy((void *)&chosen, bytes + x % 8 + (x >> 8 & 3) * sizeof chosen, sizeof chosen);
    return *chosen;
}

static NOINLINE const uint8_t *skip_bytes(const uint8_t *at, uint64_t count) {
    while (count-- && *at) at++;
    return at;
}

__attribute__((no_sanitize("alignment"))) static uint32_t word_after(const uint8_t *at, uint64_t count) {
    return *(const uint32_t __attribute__((may_alias)) *)skip_bytes(at, count);
}

AGREES(a_returned_pointer_may_be_misaligned) {
    uint8_t bytes[32];
    for (size_t i = 0; i < sizeof bytes; i++) bytes[i] = (uint8_t)(i * 7 + x) | 1;
    return word_after(bytes, x % 20);
}

typedef struct {
    _Alignas(64) uint64_t parts[4];
} parcel;

parcel first_parcel = {{1, 2, 3, 4}};

static uint64_t repack(parcel own, uint64_t depth) {
    volatile uintptr_t address = (uintptr_t)&own;
    own.parts[depth % 4] += depth + address % _Alignof(parcel);
    return depth ? mix(repack(own, depth - 1), repack(own, depth / 4)) + own.parts[1] : own.parts[0] + own.parts[3];
}

AGREES(a_recursive_callee_changes_only_its_own_copy) { return repack(first_parcel, x % 5); }

typedef struct link {
    struct link *next;
    uint64_t value;
} link;

AGREES(pointers_to_locals_in_memory) {
    link links[6], *head = NULL;
    for (unsigned i = 0; i < 6; i++) {
        link **place = &head;
        links[i].value = mix(x, i);
        while (*place && (*place)->value < links[i].value) place = &(*place)->next;
        links[i].next = *place;
        *place = &links[i];
    }
    uint64_t h = 0;
    for (const link *at = head; at; at = at->next) h = mix(h, (uint64_t)(at - links));
    return h;
}

AGREES(pointers_through_integers) {
    _Alignas(16) uint32_t words[12] = {0};
    uintptr_t hidden = (uintptr_t)&words[x % 8] ^ x;
    uint32_t *found = (uint32_t *)(hidden ^ x), *rounded = (uint32_t *)(((uintptr_t)found + 15) & ~(uintptr_t)15);
    *found = 5;
    *rounded += 9;
    return mix(words[x % 8], words[4]) + words[8];
}

AGREES(index_whose_arithmetic_wraps) {
    uint64_t words[5] = {x, x >> 1, x >> 2, x >> 3, x >> 4};
    ((uint8_t *)words)[x >> 61] ^= 1;
    return words[x % 5];
}

AGREES(type_punning) {
    union {
        uint64_t whole;
        double real;
        float halves[2];
        int16_t shorts[4];
        uint8_t bytes[8];
    } u = {x};
    u.bytes[x % 8] ^= 0x5A;
    u.shorts[x >> 3 & 3] += 77;
    uint64_t h = u.whole;
    u.real = (double)(x & 0xFFFF);
    u.halves[x & 1] = 1.5f;
    return mix(h, u.whole) + (uint64_t)u.shorts[x >> 5 & 3];
}

typedef uint16_t __attribute__((may_alias)) any_u16;
typedef uint32_t __attribute__((may_alias)) any_u32;
typedef uint64_t __attribute__((may_alias)) any_u64;

/* Undefined in C, but what x86 and AArch64 forgive, and much code does. */
__attribute__((no_sanitize("alignment"))) static uint64_t cast_anywhere(uint8_t *bytes, uint64_t x) {
    *(any_u32 *)(bytes + x % 13) = (uint32_t)x;
    *(any_u16 *)(bytes + x % 7) += 3;
    return mix(*(any_u64 *)(bytes + x % 11), *(const any_u32 *)((const char *)primes + x % 5));
}

AGREES(misaligned_casts) {
    uint8_t bytes[24];
    for (int i = 0; i < 24; i++) bytes[i] = (uint8_t)(x >> i);
    return cast_anywhere(bytes, x);
}

typedef struct __attribute__((packed)) {
    uint8_t tag;
    uint64_t wide;
    int16_t small;
    double real;
    const uint32_t *table;
    float single;
} packed;

AGREES(packed_structs) {
    static const packed fixed[2] = {{1, 2, -3, 4.5, primes, 6}, {7, UINT64_MAX, 9, -1, primes + 2, 0.5f}};
    packed items[3] = {fixed[0], fixed[1], {(uint8_t)x, x, (int16_t)x, (double)(x & 255), primes + 1, 2}};
    packed *p = &items[x % 3];
    p->wide += (uint64_t)p->small;
    p->real *= p->single;
    return mix(items[x >> 8 & 1].wide + p->tag, p->table[2]) + (uint64_t)(int64_t)p->real + fixed[x & 1].table[1];
}

AGREES(bit_fields) {
    struct __attribute__((packed)) {
        unsigned a : 3;
        int b : 13;
        uint64_t c : 41;
        int64_t d : 50;
        bool e : 1;
    } f[2] = {{1, -2, 3, -4, true}, {x & 7, (int)(x % 4000), x >> 23, (int64_t)x >> 14, x & 1}};
    f[x & 1].b -= 77;
    f[x >> 1 & 1].c ^= x >> 30;
    f[x >> 2 & 1].d /= 3;
    return mix(mix(f[1].a + f[1].c, (uint64_t)f[1].d), (uint64_t)(f[0].b + f[0].d + f[1].b + f[x & 1].e)) + f[0].c;
}

AGREES(filling_and_shifting) {
    uint32_t words[100];
    uint8_t bytes[70];
    for (int i = 0; i < 100; i++) words[i] = 0;
    for (int i = 0; i < 70; i++) bytes[i] = (uint8_t)(i * 7);
    words[x % 100] = 9;
    for (size_t i = x % 99; i > 0; i--) words[i] = words[i - 1] + (i == 5);
    memmove(bytes + x % 9, bytes + x % 7, x % 60);
    memmove(words + x % 3, words + 1, 4 * (x % 90));
    memset(bytes + 1, (int)x, x % 5);
    memcpy(words + 20, bytes, 67);
    uint64_t h = 0;
    for (int i = 0; i < 100; i++) h = mix(h, words[i]);
    return h;
}

typedef struct tree {
    const struct tree *left, *right;
    const char *name;
} tree;

static const tree forest[] = {
    {&forest[1], &forest[2], "root"}, {NULL, &forest[0], "left"}, {&forest[2], NULL, &"the right"[4]}};
static int never_written[] = {4, 8, 15, 16, 23, 42};

AGREES(constant_data_with_pointers) {
    uint64_t h = (uint64_t)never_written[x % 6];
    for (const tree *at = forest; at && x; x >>= 7) {
        h = mix(h, (uint64_t)at->name[x & 3]);
        at = x & 4 ? at->left : at->right;
    }
    return h;
}

AGREES(large_local_array) {
    uint32_t table[3000];
    for (uint32_t i = 0; i < 3000; i += 3) table[i] = i * (uint32_t)x;
    return table[x % 1000 * 3];
}

AGREES(empty_assembly) {
    uint32_t low = (uint32_t)x;
    __asm__ volatile("" ::: "memory");
    __asm__("" : "+r"(x), "+r"(low));
    __asm__ volatile("" : "+m"(x) : "r"(low));
    return x + low;
}

static _Thread_local uint32_t counter = 5;
static _Thread_local uint64_t history[20] = {1, 2, 3};

static NOINLINE void remember(uint64_t value) { history[counter++ % 20] += value; }

static NAM void use_thread_locals(const nam_space *s, uint64_t *out) {
    for (size_t i = 0; i < s->x; i++) remember(i);
    *out = counter * 1000ull + history[2] + history[6];
}

static void each_cell_has_fresh_thread_locals(void **state) {
    uint64_t got[16];
    nam_vec(uint64_t) out = nam_vec_new(test_device, uint64_t, 16);
    nam_flow *flow = nam_flow_begin(test_device);
    for (int twice = 0; twice < 2; twice++) nam_run(flow, use_thread_locals, nam_gpu_x(16), out.cells);
    assert_ok(nam_flow_end(flow));
    assert_ok(nam_read(out, got));
    for (uint64_t i = 0; i < 16; i++) assert_int_equal(got[i], (5 + i) * 1000 + 3 + (i > 1));
}

NAM_TYPE(link);

static NAM void chain_cells(const nam_space *s, nam_slice_mut(link) links) {
    links.ptr[s->x] = (link){s->x % 4 ? &links.ptr[s->x - 1] : NULL, s->x};
}

static NAM void follow(const nam_space *s, const link *start, uint64_t *sum) {
    *sum = 0;
    for (const link *at = start->next; at; at = at->next) *sum += at->value;
}

static NAM void write_through(const nam_space *s, const link *start) {
    if (start->next) start->next->value += 100;
}

static void pointers_stored_by_a_nam(void **state) {
    uint64_t got[8];
    nam_vec(link) links = nam_vec_new(test_device, link, 8), copies = nam_vec_clone(links);
    nam_vec(uint64_t) sums = nam_vec_new(test_device, uint64_t, 8);
    nam_flow *flow = nam_flow_begin(test_device);
    nam_run(flow, write_through, nam_gpu_x(8), copies.cells);
    assert_int_equal(nam_flow_end(flow), NAM_ERROR_SHARED_WRITE);

    flow = nam_flow_begin(test_device);
    nam_run(flow, follow, nam_gpu_x(8), copies.cells, sums.cells); /* All null, and uniformly so. */
    nam_run_unchecked(flow, chain_cells, nam_gpu_x(8), links.slice_mut);
    nam_copy(flow, copies, links);
    nam_run_unchecked(flow, write_through, nam_gpu_x(8), copies.cells);
    nam_run(flow, follow, nam_gpu_x(8), copies.cells, sums.cells);
    assert_ok(nam_flow_end(flow));
    assert_ok(nam_read(sums, got));
    assert_memory_equal(got, ((uint64_t[]){0, 100, 201, 303, 0, 104, 209, 315}), sizeof got);
}

typedef struct {
    float x, y, z, w;
} quad;
NAM_TYPE(quad);

static NAM void swizzle(const nam_space *s, const quad *in, quad *out) {
    *out = (quad){in->w, in->z + 1, in->y, in->x};
}

/* The first launch takes the variant with 16-byte accesses, and the second must not. */
static void arguments_of_any_alignment(void **state) {
    float ramp[41], got[41];
    for (int i = 0; i < 41; i++) ramp[i] = (float)i;
    nam_vec(float) in = nam_vec_from(test_device, float, ramp, 41), out = nam_vec_clone(in);
    for (int skip = 0; skip < 2; skip++) {
        nam_flow *flow = nam_flow_begin(test_device);
        nam_run(flow, swizzle, nam_gpu_x(10), (const quad *)(in.cells + skip), (quad *)(out.cells + skip));
        assert_ok(nam_flow_end(flow));
        assert_ok(nam_read(out, got));
        for (int i = 0; i < 40; i++) assert_true(got[skip + i] == (float)(skip + (i ^ 3) + (i % 4 == 1)));
    }
}

static NAM void add_twice(const nam_space *s, const int *in, int *out) {
    *out += *in;
    *out += *in;
}

static void per_cell_arguments_may_be_one_vector(void **state) {
    int got = 3;
    nam_vec(int) v = nam_vec_from(test_device, int, &got, 1);
    nam_flow *flow = nam_flow_begin(test_device);
    nam_run(flow, add_twice, nam_gpu_x(1), v.cells, v.cells);
    assert_ok(nam_flow_end(flow));
    assert_ok(nam_read(v, &got));
    assert_int_equal(got, 12);
}

/* As libraries do: one struct points at the input and at local memory, which holds pointers too. That is no E1009. */
typedef struct {
    const uint64_t *input;
    uint64_t **rows;
} decoder;

static NOINLINE void decode(const decoder *d, uint64_t row) { *d->rows[row] = mix(*d->input, row); }

static NAM void decode_locally(const nam_space *s, const uint64_t *in, uint64_t *out) {
    uint64_t a = 1, b = 2, *rows[] = {&a, &b};
    decoder decoders[] = {{in, rows}, {&a, rows}};
    decode(&decoders[*in & 1], *in >> 1 & 1);
    decode(&decoders[*in >> 2 & 1], *in >> 3 & 1);
    *out = mix(a, b);
}

static void local_state_beside_the_input(void **state) { check_against_direct_calls(decode_locally); }

static NAM void write_through_number(const nam_space *s, const uint64_t *address) {
    int local[2] = {0}, *stored = *(int *const *)address;
    (s->x & 1 ? stored : local)[s->x >> 1 & 1] = 1;
}

static void a_pointer_stored_as_a_number_is_still_shared(void **state) {
    nam_vec(uint64_t) addresses = nam_vec_new(test_device, uint64_t, 4);
    nam_flow *flow = nam_flow_begin(test_device);
    nam_run(flow, write_through_number, nam_gpu_x(4), addresses.cells);
    assert_int_equal(nam_flow_end(flow), NAM_ERROR_SHARED_WRITE);
}

/* The host forgives these misaligned accesses, whose pointers arrive through memory and through a call. */
AGREES(stored_address_of_a_packed_member) {
    struct __attribute__((packed)) {
        uint8_t before;
        uint64_t members[2];
        uint8_t after;
    } record = {1, {2, 3}, 4};
    uint64_t plain = 5;
    void *volatile places[] = {(char *)&record + 1, (char *)&record + 9, &plain};
    *(uint64_t *)places[x % 3] = x;
    return mix(mix(record.before, record.members[0]), mix(record.members[1], record.after + plain));
}

static NOINLINE uint32_t word_at(const void *bytes) { return *(const any_u32 *)bytes; }

AGREES(misaligned_argument) {
    uint64_t words[] = {x, mix(x, 1), mix(x, 2)};
    return mix(word_at((const char *)words + x % 17), word_at(words + x % 3));
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(stored_address_of_a_packed_member),
        cmocka_unit_test(misaligned_argument),
        cmocka_unit_test(local_state_beside_the_input),
        cmocka_unit_test(a_pointer_stored_as_a_number_is_still_shared),
        cmocka_unit_test(pointer_to_local_or_constant),
        cmocka_unit_test(comparing_and_subtracting_pointers),
        cmocka_unit_test(pointers_to_locals_in_memory),
        cmocka_unit_test(pointers_through_integers),
        cmocka_unit_test(index_whose_arithmetic_wraps),
        cmocka_unit_test(type_punning),
        cmocka_unit_test(misaligned_casts),
        cmocka_unit_test(packed_structs),
        cmocka_unit_test(a_pointer_to_a_local_in_pieces),
        cmocka_unit_test(a_returned_pointer_may_be_misaligned),
        cmocka_unit_test(a_recursive_callee_changes_only_its_own_copy),
        cmocka_unit_test(bit_fields),
        cmocka_unit_test(filling_and_shifting),
        cmocka_unit_test(constant_data_with_pointers),
        cmocka_unit_test(large_local_array),
        cmocka_unit_test(empty_assembly),
        cmocka_unit_test(each_cell_has_fresh_thread_locals),
        cmocka_unit_test(pointers_stored_by_a_nam),
        cmocka_unit_test(arguments_of_any_alignment),
        cmocka_unit_test(per_cell_arguments_may_be_one_vector),
    };
    return RUN_DEVICE_TESTS(tests);
}
