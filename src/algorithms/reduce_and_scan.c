/* The public reductions and scans: they check their arguments, and choose the type's nams. */
#include "common.h"

static Operation operation(Call call, nam_op op, nam_number_ number) {
    if (op != NAM_SUM && op != NAM_MIN && op != NAM_MAX)
        nam_flow_fail(call.flow, NAM_ERROR_BAD_ARGUMENT, "%d is no nam_op\n  help: pass NAM_SUM, NAM_MIN or NAM_MAX",
                      (int)op);
    return (Operation){op, number == NAM_SIGNED_ && op != NAM_SUM};
}

/* One chunk needs no scratch memory, which lets small problems run side by side. */
static nam_span_ room_for_totals(Call call, nam_span_ values) {
    size_t count = chunk_count(values.len);
    return count > 1 ? scratch_for(call, count, values.size) : (nam_span_){0, 1, values.size};
}

static void reduce(Call call, nam_number_ number, nam_op op, nam_span_ result, nam_span_ values, nam_span_ weights) {
    static Reducer *const reducers[2][2] = {{nam_reduce_u32_, nam_reduce_u64_}, {nam_reduce_f32_, nam_reduce_f64_}};
    require_length(call, "the result of a reduction", result, 1);
    Operation how = operation(call, op, number);
    reducers[number == NAM_REAL_][values.size == 8](call, how, result, values, weights, room_for_totals(call, values));
}

void nam_reduce_(NAM_SITE_, nam_flow *flow, nam_number_ number, nam_op op, nam_span_ result, nam_span_ values) {
    reduce((Call){file, line, flow}, number, op, result, values, part_of(values, 0, 0));
}

void nam_dot_(NAM_SITE_, nam_flow *flow, nam_number_ number, nam_span_ result, nam_span_ a, nam_span_ b) {
    Call call = {file, line, flow};
    require_length(call, "the second factor of nam_dot", b, a.len);
    reduce(call, number, NAM_SUM, result, a, b);
}

void nam_scan_(NAM_SITE_, nam_flow *flow, nam_number_ number, nam_op op, bool is_exclusive, nam_span_ out,
               nam_span_ values) {
    static Scanner *const scanners[2][2] = {{nam_scan_u32_, nam_scan_u64_}, {nam_scan_f32_, nam_scan_f64_}};
    Call call = {file, line, flow};
    require_length(call, "the output of a scan", out, values.len);
    Operation how = operation(call, op, number);
    SinglePassScanner *scan_once = values.size == 8 ? nam_scan_once_64_ : nam_scan_once_32_;
    if (number != NAM_REAL_ && scan_once(call, how, is_exclusive, out, values)) return;
    scanners[number == NAM_REAL_][values.size == 8](call, how, is_exclusive, out, values,
                                                    room_for_totals(call, values));
}
