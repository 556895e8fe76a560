/* The entry for callers that know the types only at run time. */
#include <nam.h>

void nam_matmul_(NAM_SITE_, nam_flow *flow, bool is_fast, nam_matrix_ c, nam_matrix_ a, nam_matrix_ b,
                 const nam_product *product) {
    if (NAM_CAN_MULTIPLY_((int)c.type, a.type, b.type))
        NAM_MULTIPLIER_(a.type, b.type)(file, line, flow, is_fast, c, a, b, product);
    else
        nam_flow_fail_(file, line, flow, NAM_ERROR_BAD_ARGUMENT,
                       "a matrix product cannot take these types\n  help: a and b hold floats, halves or bfloat16, and "
                       "c floats; or all hold doubles; or a and b hold int8_t, and c int32_t");
}
