/* The public sort: it checks its arguments, and chooses the width of the keys. */
#include "common.h"

void nam_sort_(NAM_SITE_, nam_flow *flow, nam_number_ number, nam_span_ out_keys, nam_span_ out_values, nam_span_ keys,
               nam_span_ values) {
    Call call = {file, line, flow};
    require_length(call, "the output of a sort", out_keys, keys.len);
    if (values.size) {
        require_length(call, "the view of values of nam_sort_pairs", values, keys.len);
        require_length(call, "the output for values of nam_sort_pairs", out_values, keys.len);
    }
    if (keys.len > UINT32_MAX)
        nam_flow_fail(flow, NAM_ERROR_LIMIT, "a sort takes at most %u keys, not %zu\n  help: sort them in parts",
                      UINT32_MAX, keys.len);
    (keys.size == 4 ? nam_sort_32_ : nam_sort_64_)(call, number, out_keys, out_values, keys, values);
}
