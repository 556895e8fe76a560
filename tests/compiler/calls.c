/* Calls that stay calls, function pointers, variadic functions and recursion. */
#include "oracle.h"

#include <string.h>

typedef struct {
    uint64_t words[5];
    uint8_t tag;
} large;

typedef struct {
    float x, y, z;
} triple;

typedef struct {
    const uint64_t *at;
    int count;
} span;

static NOINLINE large bump(large l, unsigned index) {
    l.words[index % 5] += l.tag++;
    return l;
}

static NOINLINE triple rotate(triple t) { return (triple){t.y, t.z + 1, t.x}; }
static NOINLINE span rest(span s) { return (span){s.at + 1, s.count - 1}; }
static NOINLINE int8_t narrow(int8_t a, bool negate) { return (int8_t)(negate ? -a : a); }

AGREES(structs_by_value) {
    large l = {{x, x >> 1, x >> 2, x >> 3, x >> 4}, (uint8_t)x}, m = bump(l, (unsigned)x);
    triple t = rotate(rotate((triple){(float)(x & 255), 2, 3}));
    span s = rest((span){m.words, 5});
    return mix(mix(l.words[x % 5], m.words[x % 5]), s.at[x % 4]) + m.tag + (uint64_t)(t.x + 2 * t.y) +
           (uint64_t)(s.count + narrow((int8_t)x, x & 256));
}

static NOINLINE void accumulate(uint32_t *total, const uint32_t *values, size_t count) {
    while (count--) *total += *values++;
}

AGREES(locals_passed_to_a_call) {
    uint32_t a[6], b[3] = {1, 2, 3}, total = 0;
    for (int i = 0; i < 6; i++) a[i] = (uint32_t)(x >> i);
    accumulate(&total, a, x % 7);
    accumulate(&a[2], b, 3);
    return mix(total, a[2]);
}

static uint64_t twice(uint64_t a) { return 2 * a; }
static uint64_t third(uint64_t a) { return a / 3; }
static uint64_t scrambled(uint64_t a) { return mix(a, a); }

typedef struct {
    const char *name;
    uint64_t (*apply)(uint64_t);
} operation;

#pragma clang diagnostic push
#pragma clang diagnostic ignored "-Wdeprecated-non-prototype"
static uint64_t seven(void) { return 7; }

AGREES(pointers_without_prototypes) {
    static uint64_t (*const table[])() = {twice, third, seven};
    return x % 3 == 2 ? table[x % 3]() : table[x % 3](x);
}
#pragma clang diagnostic pop

AGREES(function_pointers) {
    static const operation table[] = {{"twice", twice}, {"third", third}, {"scrambled", scrambled}, {"none", NULL}};
    operation local[2] = {table[x & 3], table[x >> 2 & 3]};
    void *(*copy)(void *, const void *, size_t) = x & 64 ? memcpy : memmove;
    uint64_t h;
    copy(&h, &x, sizeof h);
    for (int i = 0; i < 2; i++)
        if (local[i].apply) h = local[i].apply(h) + (uint64_t)local[i].name[1] + (local[i].apply == third);
    return h;
}

static uint64_t sum_list(const char *kinds, va_list list) {
    uint64_t h = 0;
    for (; *kinds; kinds++) {
        if (*kinds == 'i') h = mix(h, (uint64_t)va_arg(list, int));
        if (*kinds == 'd') h = mix(h, (uint64_t)va_arg(list, double));
        if (*kinds == 'p') h = mix(h, *va_arg(list, const uint64_t *));
        if (*kinds == 't') h = mix(h, (uint64_t)va_arg(list, triple).z);
        if (*kinds == 'l') h = mix(h, va_arg(list, large).words[3]);
        if (*kinds == 'w') h = mix(h, (uint64_t)(va_arg(list, unsigned __int128) >> 40));
    }
    return h;
}

static uint64_t sum_twice(const char *kinds, ...) {
    va_list list, again;
    va_start(list, kinds);
    va_copy(again, list);
    uint64_t h = sum_list(kinds, list);
    h += 3 * sum_list(kinds, again);
    va_end(again);
    va_end(list);
    return h;
}

AGREES(variadic_functions) {
    uint64_t (*indirect)(const char *, ...) = sum_twice;
    large l = {{1, 2, 3, x, 5}, 6};
    return sum_twice("iwdptl", (char)x, (unsigned __int128)x * x, (float)(x & 1023), &x,
                     (triple){1, 2, (float)(x & 63)}, l) ^
           indirect(&"iiiiiiiii"[x % 9], 1, 2, 3, 4, 5, 6, 7, 8, (int)x);
}

static uint64_t fibonacci(unsigned n) { return n < 2 ? n : fibonacci(n - 1) + 3 * fibonacci(n - 2); }

AGREES(direct_recursion) { return fibonacci(x % 10); }

static double descend(unsigned depth, uint64_t *h);

static uint64_t ascend(unsigned depth, float weight) {
    uint64_t local[3] = {depth, 2, 3};
    if (depth) weight += (float)descend(depth - 1, &local[depth % 3]);
    return mix(local[0] + local[1], local[2]) + (uint64_t)weight;
}

static double descend(unsigned depth, uint64_t *h) {
    bool odd = depth & 1;
    for (unsigned i = 0; depth && i < 1u + odd; i++) *h = mix(*h, ascend(depth - 1, (float)i));
    return odd ? 0.5 : (double)(*h & 255);
}

AGREES(mutual_recursion) { return ascend(x % 8, 1) + (uint64_t)descend(x % 5, &x) + x; }

typedef uint64_t visitor(const void *self, unsigned depth);

static uint64_t leaf(const void *self, unsigned depth) { return depth + 11; }

static uint64_t branch(const void *self, unsigned depth) {
    visitor *const *choices = self;
    return mix(choices[depth > 0](self, depth - 1), choices[depth > 2](self, depth - 2));
}

AGREES(recursion_through_a_pointer) {
    visitor *choices[] = {leaf, branch};
    return choices[x >> 8 & 1](choices, x % 7);
}

static uint64_t with_array(unsigned length, uint64_t x) {
    uint16_t cells[length + 1];
    for (unsigned i = 0; i <= length; i++) cells[i] = (uint16_t)mix(x, i);
    return length ? mix(with_array(length / 2, x), cells[x % length]) : cells[0];
}

AGREES(dynamic_frames) {
    uint64_t h = with_array(x % 50, x);
    /* Without its space given back each time, this would overflow. */
    for (unsigned round = 0; round < 40; round++) {
        uint64_t scratch[100 + h % 9];
        scratch[h % 100] = round;
        scratch[x % 100] = h;
        h = mix(h, scratch[h % 100]);
    }
    uint32_t *extra = __builtin_alloca_with_align(4 + x % 64, 8 * 64);
    *extra = (uint32_t)h;
    return h + *extra + (uintptr_t)extra % 64;
}

/* Inlined, this would be two million calls of mix. */
#define LEVEL(name, below)                                                                    \
    static uint64_t name(uint64_t h) {                                                        \
        return h & 4 ? below(h * 5 + 1) + (h & 8 ? below(h >> 3) : 1) : below(mix(h, 2)) ^ 7; \
    }
LEVEL(level1, scrambled)
LEVEL(level2, level1)
LEVEL(level3, level2)
LEVEL(level4, level3)
LEVEL(level5, level4)
LEVEL(level6, level5)
LEVEL(level7, level6)
LEVEL(level8, level7)
LEVEL(level9, level8)
LEVEL(level10, level9)
LEVEL(level11, level10)
LEVEL(level12, level11)
LEVEL(level13, level12)

AGREES(calls_do_not_blow_up) { return level13(x); }

static NOINLINE uint64_t stir(uint64_t *state, uint64_t x) {
    for (uint64_t i = 0; i <= (x & 3); i++) *state = mix(*state, x >> i);
    return mix(mix(mix(*state, x), mix(x, *state)), mix(mix(x, 3), mix(*state, 5)));
}

/* The run becomes a loop, across whose turns results, other values and stores must keep their order. */
AGREES(a_run_of_calls) {
    uint64_t state = x, first = stir(&state, 1), second = stir(&state, first);
    uint64_t between = state * 3;
    stir(&state, x);
    state ^= first;
    uint64_t fourth = stir(&state, between);
    for (int i = 0; i < 4; i++) second += stir(&state, second ^ between);
    return mix(mix(first, stir(&state, second)), mix(fourth, between + state));
}

#define FOUR(m, n) m(n##0), m(n##1), m(n##2), m(n##3)
#define SIXTEEN(m, n) FOUR(m, n##0), FOUR(m, n##1), FOUR(m, n##2), FOUR(m, n##3)
#define SIXTY_FOUR(m, n) SIXTEEN(m, n##0), SIXTEEN(m, n##1), SIXTEEN(m, n##2), SIXTEEN(m, n##3)
#define HUNDREDS(m) SIXTY_FOUR(m, 1), SIXTY_FOUR(m, 2), SIXTY_FOUR(m, 3), SIXTY_FOUR(m, 4), SIXTY_FOUR(m, 5)
#define PARAMETER(n) uint32_t p##n
#define TERM(n) sum = sum * 3 + p##n
#define ARGUMENT(n) (uint32_t)(x * n)

static NOINLINE uint32_t weigh(uint32_t sum, HUNDREDS(PARAMETER)) { return HUNDREDS(TERM); }

AGREES(more_parameters_than_spirv_allows) { return weigh((uint32_t)x, HUNDREDS(ARGUMENT)); }

#ifdef __x86_64__
__attribute__((target_clones("avx2", "default")))
#endif
static uint64_t
tuned(uint64_t x) {
    return mix(x, 3);
}

AGREES(versions_and_hints_for_the_host) {
    char code[4];
    __builtin___clear_cache(code, code + sizeof code);
    return tuned(x);
}

typedef struct {
    _Alignas(64) uint64_t words[3];
} over_aligned;

typedef struct {
    _Alignas(16) uint64_t first;
    uint64_t second;
} aligned_pair;

static NOINLINE uint64_t mix_arguments(uint64_t pairs, ...) {
    va_list list;
    va_start(list, pairs);
    uint64_t all = 0;
    while (pairs--) {
        all = mix(all, va_arg(list, unsigned));
        all = mix(all, va_arg(list, over_aligned).words[2]);
        all = mix(all, va_arg(list, aligned_pair).second);
    }
    va_end(list);
    return all;
}

AGREES(over_aligned_variadic_arguments) {
    over_aligned a = {{1, 2, x}}, b = {{3, 4, ~x}};
    aligned_pair p = {5, x * x}, q = {6, x + 9};
    return mix_arguments(1 + x % 3, 5u, a, p, (unsigned)x, b, q, 7u, a, p);
}

static NOINLINE uint64_t misalignment(char *volatile object, uint64_t x) {
    object[x % 300] = 1;
    return (uintptr_t)object % 512;
}

AGREES(over_aligned_locals) {
    char before[70];
    _Alignas(512) char object[300];
    char *volatile kept = before;
    kept[x % 70] = 2;
    return misalignment(object, x) + (uint64_t)(kept[x % 70] + object[x % 300]);
}

/* Each level calls the next from eight places, with values that live across the calls. Drivers would inline 4096
 * leaves. */
static NOINLINE uint64_t branching_0(uint64_t x, float weight) { return mix(x, (uint64_t)weight) % 1000003; }
#define CALL(below, k) \
    sum = (x >> (k) & 1 ? x >> 9 & 1 : (k) == 3) ? mix(sum, below(mix(x, k), weight += 2)) + kept[(k) % 2]++ : sum
#define BRANCHING(name, below)                                                \
    static NOINLINE uint64_t name(uint64_t x, float weight) {                 \
        uint64_t sum = x, kept[] = {x >> 3, 7};                               \
        CALL(below, 0), CALL(below, 1), CALL(below, 2), CALL(below, 3);       \
        CALL(below, 4), CALL(below, 5), CALL(below, 6), CALL(branching_0, 7); \
        return sum + (uint64_t)weight + kept[0];                              \
    }
BRANCHING(branching_1, branching_0)
BRANCHING(branching_2, branching_1)
BRANCHING(branching_3, branching_2)
BRANCHING(branching_4, branching_3)

AGREES(calls_that_become_jumps) { return branching_4(x, 1) + branching_2(~x, 2); }

static NAM void exchange(const nam_space *s, uint64_t *cell, NAM_TILE uint64_t t[64]) {
    uint64_t own = branching_4(s->x, 1);
    t[s->cell_x] = s->x % 3 ? branching_4(own, 2) : own;
    nam_sync(s);
    *cell = branching_4(t[63 - s->cell_x], 3) + own;
}

static void such_calls_around_a_barrier(void **state) {
    uint64_t found[64];
    nam_vec(uint64_t) v = nam_vec_new(test_device, uint64_t, 64);
    nam_flow *flow = nam_flow_begin(test_device);
    nam_run(flow, exchange, nam_tiled(nam_gpu_x(64), 64), v.cells, NAM_TILE_MEM);
    assert_ok(nam_flow_end(flow));
    assert_ok(nam_read(v, found));
    for (uint64_t x = 0, other = 63; x < 64; x++, other--) {
        uint64_t given = other % 3 ? branching_4(branching_4(other, 1), 2) : branching_4(other, 1);
        assert_int_equal(found[x], branching_4(given, 3) + branching_4(x, 1));
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(over_aligned_variadic_arguments),
        cmocka_unit_test(over_aligned_locals),
        cmocka_unit_test(pointers_without_prototypes),
        cmocka_unit_test(structs_by_value),
        cmocka_unit_test(locals_passed_to_a_call),
        cmocka_unit_test(function_pointers),
        cmocka_unit_test(variadic_functions),
        cmocka_unit_test(direct_recursion),
        cmocka_unit_test(mutual_recursion),
        cmocka_unit_test(calls_that_become_jumps),
        cmocka_unit_test(such_calls_around_a_barrier),
        cmocka_unit_test(recursion_through_a_pointer),
        cmocka_unit_test(dynamic_frames),
        cmocka_unit_test(calls_do_not_blow_up),
        cmocka_unit_test(a_run_of_calls),
        cmocka_unit_test(more_parameters_than_spirv_allows),
        cmocka_unit_test(versions_and_hints_for_the_host),
    };
    return RUN_DEVICE_TESTS(tests);
}
