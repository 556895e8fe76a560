/* Fragments: small matrices that a subgroup holds together, for use inside nams. They run on a GPU's matrix units where
 * it has them for the type, and as plain loops elsewhere.
 *
 *     nam_fragment_a(_Float16) a;
 *     nam_fragment_b(_Float16) b;
 *     nam_fragment_c(float) c;
 *     nam_fragment_fill(s, &c, 0);
 *     nam_fragment_load(s, &a, from_a, lda);
 *     nam_fragment_load(s, &b, from_b, ldb);
 *     nam_fragment_multiply_add(s, &c, &a, &b);
 *     nam_fragment_store(s, &c, to, ldc);
 *
 * Every call is a collective of the subgroup, whose lanes must all give the same arguments. The tile's width must be a
 * multiple of the subgroup's size. A fragment is a local variable, which may be assigned, passed and returned. */
#ifndef NAM_MATRIX_H
#define NAM_MATRIX_H

#include "../nam.h"

#ifndef __cplusplus

/* c is NAM_FRAGMENT_SIDE square, a is that many rows by nam_fragment_depth(T), and b is the reverse. a and b hold
 * _Float16 or nam_bf16, and c floats; or they hold int8_t, and c int32_t. */
enum { NAM_FRAGMENT_SIDE = 16 };
#define nam_fragment_depth(T) (32 / (int)sizeof(T))
#define nam_fragment_a(T) NAM_JOIN_(nam_fragment_a_of_, T)
#define nam_fragment_b(T) NAM_JOIN_(nam_fragment_b_of_, T)
#define nam_fragment_c(T) NAM_JOIN_(nam_fragment_c_of_, T)

/* Sets every element to a value. */
#define nam_fragment_fill(space, fragment, ...) \
    NAM_WITH_(fragment, (void)(space), nam_fragment_fill_(NAM_OPENED_(nam_it_), NAM_BITS_OF_(nam_it_, __VA_ARGS__)))

/* Element [i][j] is at `pointer[i * stride + j]`, or if transposed at `pointer[j * stride + i]`, in a vector or in tile
 * memory. These are fastest if the pointer and the stride are multiples of 16 bytes. */
#define nam_fragment_load(space, fragment, pointer, stride) NAM_MOVE_(load, const, 0, space, fragment, pointer, stride)
#define nam_fragment_store(space, fragment, pointer, stride) NAM_MOVE_(store, , 0, space, fragment, pointer, stride)
#define nam_fragment_load_transposed(space, fragment, pointer, stride) \
    NAM_MOVE_(load, const, 1, space, fragment, pointer, stride)
#define nam_fragment_store_transposed(space, fragment, pointer, stride) \
    NAM_MOVE_(store, , 1, space, fragment, pointer, stride)

/* c += a * b. Floats are added in any order, and matrix units may round their sums towards zero. Integer sums wrap. */
#define nam_fragment_multiply_add(space, c, a, b)                                                                \
    __extension__({                                                                                              \
        NAM_ASSERT_(NAM_KIND_(a) == NAM_TYPE_IN_(NAM_KIND_(a)) + NAM_AS_A_ &&                                    \
                        NAM_KIND_(b) == NAM_TYPE_IN_(NAM_KIND_(a)) + NAM_AS_B_ &&                                \
                        NAM_KIND_(c) == NAM_SUM_OF_(NAM_TYPE_IN_(NAM_KIND_(a))) + NAM_AS_C_,                     \
                    "nam_fragment_multiply_add takes a c, and then an a and a b of one type that goes with it"); \
        nam_fragment_multiply_add_(space, (c)->words_, (a)->words_, (b)->words_, NAM_KIND_(a));                  \
    })

/* nam_fragment_map(s, &fragment, x, row, column, expression): sets each element to the expression, in which the three
 * names stand for its old value and its place. It is evaluated by whichever lane holds the element: once for a c, and
 * at least once for an a or a b. It must hold no collective. */
#define nam_fragment_map(space, fragment, x, row, column, ...)                                  \
    NAM_WITH_(                                                                                  \
        fragment, NAM_EACH_ELEMENT_(nam_at_, space, NAM_KIND_(nam_it_)) {                       \
            __attribute__((unused)) const size_t row = nam_fragment_place_(nam_at_, 0);         \
            __attribute__((unused)) const size_t column = nam_fragment_place_(nam_at_, 1);      \
            __attribute__((unused)) const NAM_ELEMENT_(nam_it_) x =                             \
                (NAM_PUN_(nam_it_)){.bits = nam_fragment_get_(nam_it_->words_, nam_at_)}.value; \
            nam_fragment_set_(nam_it_->words_, nam_at_, NAM_BITS_OF_(nam_it_, __VA_ARGS__));    \
        })

/* A fragment's kind is the nam_scalar_ of its elements plus one of these. */
enum { NAM_AS_A_ = 0x00, NAM_AS_B_ = 0x10, NAM_AS_C_ = 0x20 };
#define NAM_TYPE_IN_(kind) ((kind) & 0x0F)
#define NAM_ROLE_IN_(kind) ((kind) & 0xF0)

/* On matrix units, a fragment is a grid of the device's own matrices, called parts. Its first words are their handles:
 * numbers that only the built-in functions understand. Elsewhere it is one or two squares of NAM_FRAGMENT_SIDE, whose
 * elements go to the lanes in turn, row by row. Each word then holds one of the lane's own. */
#define NAM_FRAGMENT_(role, name, T, kind, squares)                         \
    __extension__ typedef struct {                                          \
        uint32_t words_[(squares) * NAM_FRAGMENT_SIDE * NAM_FRAGMENT_SIDE]; \
        T element_[0];                                                      \
        char kind_[0][(kind) + 1];                                          \
    } nam_fragment_##role##_of_##name

#ifdef __FLT16_MAX__
NAM_FRAGMENT_(a, _Float16, nam_half_, NAM_AS_A_ + NAM_HALF_, 1);
NAM_FRAGMENT_(b, _Float16, nam_half_, NAM_AS_B_ + NAM_HALF_, 1);
#endif
NAM_FRAGMENT_(a, nam_bf16, nam_bf16, NAM_AS_A_ + NAM_BF16_, 1);
NAM_FRAGMENT_(b, nam_bf16, nam_bf16, NAM_AS_B_ + NAM_BF16_, 1);
#ifdef NAM_HAS_OWN_BF16_
NAM_FRAGMENT_(a, __bf16, __bf16, NAM_AS_A_ + NAM_BF16_, 1);
NAM_FRAGMENT_(b, __bf16, __bf16, NAM_AS_B_ + NAM_BF16_, 1);
#endif
NAM_FRAGMENT_(a, int8_t, int8_t, NAM_AS_A_ + NAM_INT8_, 2);
NAM_FRAGMENT_(b, int8_t, int8_t, NAM_AS_B_ + NAM_INT8_, 2);
NAM_FRAGMENT_(c, float, float, NAM_AS_C_ + NAM_FLOAT_, 1);
NAM_FRAGMENT_(c, int32_t, int32_t, NAM_AS_C_ + NAM_INT32_, 1);

#define NAM_KIND_(fragment) ((int)sizeof *(fragment)->kind_ - 1)
#define NAM_ELEMENT_(fragment) __typeof__((void)0, *(fragment)->element_)
#define NAM_OPENED_(fragment) (fragment)->words_, NAM_KIND_(fragment)
#define NAM_PUN_(fragment)            \
    union {                           \
        uint32_t bits;                \
        NAM_ELEMENT_(fragment) value; \
    }
#define NAM_BITS_OF_(fragment, ...)                      \
    __extension__({                                      \
        NAM_ELEMENT_(fragment) nam_new_ = (__VA_ARGS__); \
        nam_bits_at_(&nam_new_, sizeof nam_new_);        \
    })
#define NAM_WITH_(fragment, ...)        \
    __extension__({                     \
        NAM_AUTO_ nam_it_ = (fragment); \
        __VA_ARGS__;                    \
        (void)0;                        \
    })
#define NAM_MOVE_(how, qualifier, is_transposed, space, fragment, pointer, stride)             \
    NAM_WITH_(fragment, NAM_STRICT_(qualifier NAM_ELEMENT_(nam_it_) *nam_memory_ = (pointer);) \
                            nam_fragment_##how##_(space, NAM_OPENED_(nam_it_), nam_memory_, stride, is_transposed))

/* namcc compiles a nam that has fragments once for each side that matrix units may have, and once with a side of 0.
 * Only the first reach the other built-in functions. They take a kind last, and strides in bytes. */
#ifdef __NAM_DEVICE__
uint32_t __nam_unit_side(void) __attribute__((const, nothrow));
uint32_t __nam_part_load(const void *from, uint32_t stride, uint32_t is_transposed, uint32_t kind);
void __nam_part_store(void *to, uint32_t stride, uint32_t is_transposed, uint32_t part, uint32_t kind);
uint32_t __nam_part_fill(uint32_t bits, uint32_t kind);
uint32_t __nam_part_product(uint32_t a, uint32_t b, uint32_t c, uint32_t kind_of_a);
uint32_t __nam_part_is_aligned(const void *memory); /* whether namcc can prove it, where LLVM may not */
uint32_t __nam_part_length(uint32_t kind);
uint32_t __nam_part_get(uint32_t part, uint32_t index, uint32_t kind);
uint32_t __nam_part_set(uint32_t part, uint32_t index, uint32_t bits, uint32_t kind);

#define NAM_UNIT_SIDE_ __nam_unit_side()
#define NAM_ON_UNITS_(operation, ...) __nam_part_##operation(__VA_ARGS__)
#define NAM_ROLLED_ NAM_PRAGMA_(nounroll)
#else
NAM_INLINE_ uint32_t nam_no_part_(int unused, ...) { return (uint32_t)unused; }

#define NAM_UNIT_SIDE_ 0u
#define NAM_ON_UNITS_(operation, ...) nam_no_part_(0, __VA_ARGS__)
#define NAM_ROLLED_
#endif

/* Each call must see its kind as a constant. */
#define NAM_BY_KIND_ NAM_SEAMLESS_ __attribute__((always_inline))

NAM_BY_KIND_ uint32_t nam_scalar_size_(uint32_t kind) {
    return NAM_ROLE_IN_(kind) == NAM_AS_C_ ? 4 : NAM_TYPE_IN_(kind) == NAM_INT8_ ? 1 : 2;
}

NAM_BY_KIND_ uint32_t nam_bits_at_(const void *from, size_t size) {
    typedef uint16_t __attribute__((may_alias)) two;
    typedef uint32_t __attribute__((may_alias)) four;
    return size == 1 ? *(const uint8_t *)from : size == 2 ? *(const two *)from : *(const four *)from;
}

NAM_BY_KIND_ void nam_put_bits_(void *to, size_t size, uint32_t bits) {
    typedef uint16_t __attribute__((may_alias)) two;
    typedef uint32_t __attribute__((may_alias)) four;
    if (size == 1) *(uint8_t *)to = (uint8_t)bits;
    if (size == 2) *(two *)to = (uint16_t)bits;
    if (size == 4) *(four *)to = bits;
}

/* Axis 0 counts rows, and axis 1 columns. Bytes are twice as deep, in a fragment and in a part of the same side. */
NAM_BY_KIND_ uint32_t nam_extent_(uint32_t kind, int axis, uint32_t side) {
    bool is_deep = kind == (axis ? NAM_AS_A_ : NAM_AS_B_) + (uint32_t)NAM_INT8_;
    return is_deep && side == NAM_FRAGMENT_SIDE ? 2 * side : side;
}

NAM_BY_KIND_ uint32_t nam_part_extent_(uint32_t kind, int axis) {
    return NAM_UNIT_SIDE_ ? nam_extent_(kind, axis, NAM_UNIT_SIDE_) : NAM_FRAGMENT_SIDE;
}

NAM_BY_KIND_ uint32_t nam_parts_along_(uint32_t kind, int axis) {
    return nam_extent_(kind, axis, NAM_FRAGMENT_SIDE) / nam_part_extent_(kind, axis);
}

NAM_BY_KIND_ uint32_t nam_parts_(uint32_t kind) { return nam_parts_along_(kind, 0) * nam_parts_along_(kind, 1); }

/* The first row or column of a part, or of a square. */
NAM_BY_KIND_ uint32_t nam_part_start_(uint32_t kind, uint32_t part, int axis) {
    uint32_t across = nam_parts_along_(kind, 1);
    return (axis ? part % across : part / across) * nam_part_extent_(kind, axis);
}

/* One of a lane's elements. On matrix units, `places` are two parts that hold each element's row and its column. */
typedef struct {
    uint32_t kind, part, index, length, lane, places[2];
} nam_cursor_;

/* Vulkan does not say which lane holds which element. But with a stride of 0, all rows or all columns load the same
 * numbers. */
NAM_BY_KIND_ nam_cursor_ nam_first_element_(const nam_space *s, uint32_t kind, uint32_t part) {
#define NAM_EIGHT_(n) n, n + 1, n + 2, n + 3, n + 4, n + 5, n + 6, n + 7
    static const _Alignas(16) uint8_t ones[] = {NAM_EIGHT_(0), NAM_EIGHT_(8), NAM_EIGHT_(16), NAM_EIGHT_(24)};
    static const _Alignas(16) uint16_t twos[] = {NAM_EIGHT_(0), NAM_EIGHT_(8)};
    static const _Alignas(16) uint32_t fours[] = {NAM_EIGHT_(0), NAM_EIGHT_(8)};
#undef NAM_EIGHT_
    nam_cursor_ at = {kind, part, 0, NAM_FRAGMENT_SIDE * NAM_FRAGMENT_SIDE / NAM_WIDTH_, nam_lane(s), {0, 0}};
    if (!NAM_UNIT_SIDE_) return at;
    uint32_t size = nam_scalar_size_(kind);
    const void *numbers = size == 1 ? (const void *)ones : size == 2 ? (const void *)twos : (const void *)fours;
    at.length = NAM_ON_UNITS_(length, kind);
    at.places[0] = NAM_ON_UNITS_(load, numbers, 0, true, kind);
    at.places[1] = NAM_ON_UNITS_(load, numbers, 0, false, kind);
    return at;
}

#define NAM_EACH_PART_(part, kind) NAM_UNROLLED_ for (uint32_t part = 0; part < nam_parts_(kind); part++)
#define NAM_EACH_ELEMENT_(at, space, kind) \
    NAM_EACH_PART_(nam_part_, kind)        \
    for (nam_cursor_ at = nam_first_element_(space, kind, nam_part_); at.index < at.length; at.index++)

NAM_BY_KIND_ uint32_t nam_fragment_place_(nam_cursor_ at, int axis) {
    uint32_t number = at.index * NAM_WIDTH_ + at.lane;
    uint32_t within = NAM_UNIT_SIDE_ ? NAM_ON_UNITS_(get, axis ? at.places[1] : at.places[0], at.index, at.kind) & 31
                      : axis         ? number % NAM_FRAGMENT_SIDE
                                     : number / NAM_FRAGMENT_SIDE;
    return nam_part_start_(at.kind, at.part, axis) + within;
}

NAM_BY_KIND_ uint32_t nam_fragment_get_(const uint32_t *words, nam_cursor_ at) {
    return NAM_UNIT_SIDE_ ? NAM_ON_UNITS_(get, words[at.part], at.index, at.kind)
                          : words[at.part * at.length + at.index];
}

NAM_BY_KIND_ void nam_fragment_set_(uint32_t *words, nam_cursor_ at, uint32_t bits) {
    if (NAM_UNIT_SIDE_)
        words[at.part] = NAM_ON_UNITS_(set, words[at.part], at.index, bits, at.kind);
    else
        words[at.part * at.length + at.index] = bits;
}

NAM_BY_KIND_ void nam_fragment_fill_(uint32_t *words, uint32_t kind, uint32_t bits) {
    if (NAM_UNIT_SIDE_)
        NAM_EACH_PART_(part, kind) words[part] = NAM_ON_UNITS_(fill, bits, kind);
    else
        NAM_ROLLED_ for (uint32_t i = 0; i < nam_parts_(kind) * NAM_FRAGMENT_SIDE * NAM_FRAGMENT_SIDE / NAM_WIDTH_; i++)
            words[i] = bits;
}

/* In bytes. */
NAM_BY_KIND_ size_t nam_offset_of_(uint32_t kind, size_t row, size_t column, size_t stride, bool is_transposed) {
    return (is_transposed ? column * stride + row : row * stride + column) * nam_scalar_size_(kind);
}

NAM_BY_KIND_ size_t nam_part_offset_(uint32_t kind, uint32_t part, size_t stride, bool is_transposed) {
    return nam_offset_of_(kind, nam_part_start_(kind, part, 0), nam_part_start_(kind, part, 1), stride, is_transposed);
}

NAM_BY_KIND_ size_t nam_element_offset_(nam_cursor_ at, size_t stride, bool is_transposed) {
    return nam_offset_of_(at.kind, nam_fragment_place_(at, 0), nam_fragment_place_(at, 1), stride, is_transposed);
}

/* Vulkan asks for this alignment, and drivers work out a part's offsets in 32 bits. */
NAM_BY_KIND_ bool nam_moves_whole_parts_(uint32_t kind, const void *memory, size_t stride) {
    if (!NAM_UNIT_SIDE_) return false;
    bool is_aligned = NAM_ON_UNITS_(is_aligned, memory) | ((uintptr_t)memory % 16 == 0);
    return NAM_SAME_IN_LANES_(is_aligned & (stride * nam_scalar_size_(kind) % 16 == 0) & (stride < 1 << 24));
}

NAM_BY_KIND_ void nam_fragment_load_(const nam_space *s, uint32_t *words, uint32_t kind, const void *from,
                                     size_t stride, bool is_transposed) {
    uint32_t size = nam_scalar_size_(kind);
    if (nam_moves_whole_parts_(kind, from, stride)) {
        NAM_EACH_PART_(part, kind) {
            const char *start = (const char *)from + nam_part_offset_(kind, part, stride, is_transposed);
            words[part] = NAM_ON_UNITS_(load, start, (uint32_t)stride * size, is_transposed, kind);
        }
        return;
    }
    if (NAM_UNIT_SIDE_) nam_fragment_fill_(words, kind, 0);
    NAM_EACH_ELEMENT_(at, s, kind) {
        const char *element = (const char *)from + nam_element_offset_(at, stride, is_transposed);
        nam_fragment_set_(words, at, nam_bits_at_(element, size));
    }
}

NAM_BY_KIND_ void nam_fragment_store_(const nam_space *s, const uint32_t *words, uint32_t kind, void *to, size_t stride,
                                      bool is_transposed) {
    uint32_t size = nam_scalar_size_(kind);
    if (nam_moves_whole_parts_(kind, to, stride)) {
        NAM_EACH_PART_(part, kind) {
            char *start = (char *)to + nam_part_offset_(kind, part, stride, is_transposed);
            NAM_ON_UNITS_(store, start, (uint32_t)stride * size, is_transposed, words[part], kind);
        }
        return;
    }
    NAM_EACH_ELEMENT_(at, s, kind)
    nam_put_bits_((char *)to + nam_element_offset_(at, stride, is_transposed), size, nam_fragment_get_(words, at));
}

NAM_BY_KIND_ float nam_widened_(uint32_t bits, uint32_t type) {
#ifdef __FLT16_MAX__
    union {
        uint16_t bits;
        nam_half_ value;
    } half = {(uint16_t)bits};
    if (type == NAM_HALF_) return (float)half.value;
#endif
    return (void)type, nam_bf16_to((nam_bf16){(uint16_t)bits});
}

/* c + a * b, for the bits of three elements. */
NAM_BY_KIND_ uint32_t nam_add_product_(uint32_t c, uint32_t a, uint32_t b, uint32_t type) {
    if (type == NAM_INT8_) return c + (uint32_t)((int8_t)a * (int8_t)b);
    nam_f32_bits_ sum = {.word = c};
    sum.value += nam_widened_(a, type) * nam_widened_(b, type);
    return sum.word;
}

/* Element number `first + lane` of a square, where `first` is the same in all lanes and all want the same word. */
NAM_BY_KIND_ uint32_t nam_fetch_(const uint32_t *square, uint32_t first, uint32_t lane) {
    return nam_shuffle32_(square[first / NAM_WIDTH_], first + lane);
}

NAM_BY_KIND_ void nam_multiply_squares_(const nam_space *s, uint32_t *c, const uint32_t *a, const uint32_t *b,
                                        uint32_t type) {
    const uint32_t side = NAM_FRAGMENT_SIDE;
    uint32_t lane = nam_lane(s);
    NAM_ROLLED_ for (uint32_t first = 0; first < side * side; first += NAM_WIDTH_) {
        uint32_t sum = c[first / NAM_WIDTH_];
        NAM_UNROLLED_ for (uint32_t k = 0; k < side; k++) {
            uint32_t left = nam_fetch_(a, first / side * side + k, lane / side * side);
            sum = nam_add_product_(sum, left, nam_fetch_(b, k * side + first % side, lane % side), type);
        }
        c[first / NAM_WIDTH_] = sum;
    }
}

NAM_BY_KIND_ void nam_fragment_multiply_add_(const nam_space *s, uint32_t *c, const uint32_t *a, const uint32_t *b,
                                             uint32_t type) {
    uint32_t deep = nam_parts_along_(type, 1);
    uint32_t square = NAM_FRAGMENT_SIDE * NAM_FRAGMENT_SIDE / NAM_WIDTH_;
    if (!NAM_UNIT_SIDE_) {
        NAM_ROLLED_ for (uint32_t k = 0; k < deep; k++)
            nam_multiply_squares_(s, c, a + k * square, b + k * square, type);
        return;
    }
    uint32_t across = nam_parts_along_(type, 0);
    NAM_UNROLLED_ for (uint32_t k = 0; k < deep; k++) {
        NAM_UNROLLED_ for (uint32_t part = 0; part < across * across; part++) c[part] =
            NAM_ON_UNITS_(product, a[part / across * deep + k], b[k * across + part % across], c[part], type);
    }
}

#endif

#endif
