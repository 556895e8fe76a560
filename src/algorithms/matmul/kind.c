/* The entry for one kind of factor. A program that links libnam.a gets only the nams of the kinds that it names. */
#define RUN 1
#include "elements.h"

#if IS_KIND(mixed)
extern const Blocking nam_units__Float16_64_, nam_units__Float16_128_, nam_units_nam_bf16_64_, nam_units_nam_bf16_128_;
#define UNITS                                                                \
    .units[NAM_HALF_] = {&nam_units__Float16_64_, &nam_units__Float16_128_}, \
    .units[NAM_BF16_] = {&nam_units_nam_bf16_64_, &nam_units_nam_bf16_128_}, .copy = nam_copy_factor_uint16_t_
#elif IS_KIND(i8)
extern const Blocking nam_units_int8_t_64_, nam_units_int8_t_128_;
#define UNITS .units[NAM_INT8_] = {&nam_units_int8_t_64_, &nam_units_int8_t_128_}, .copy = nam_copy_factor_uint8_t_
#else
#define UNITS
#endif

extern const Blocking OF_KIND(blocked), nam_packed_f32_, nam_packed_f64_;
#if IS_KIND(i8)
#define BLOCKS .blocks = {&OF_KIND(blocked), NULL}
#else
#define BLOCKS .blocks = {&OF_KIND(blocked), IS_KIND(f64) ? &nam_packed_f64_ : &nam_packed_f32_}, .pack = OF_KIND(pack)
#endif

void OF_KIND(matmul)(NAM_SITE_, nam_flow *flow, bool is_fast, nam_matrix_ c, nam_matrix_ a, nam_matrix_ b,
                     const nam_product *product) {
    static const Kind kind = {OF_KIND(plain),
                              OF_KIND(columns),
                              OF_KIND(dots),
                              OF_KIND(cpu_columns),
                              OF_KIND(cpu_dots),
                              OF_KIND(panels),
                              OF_KIND(add_segments),
                              BLOCKS,
                              UNITS};
    Product p = {.call = {file, line, flow}};
    if (nam_describe_product_(&p, is_fast, c, a, b, product)) nam_record_product_(p, &kind);
}
