/* Chooses the nams for a product, and how k is cut into segments. */
#include "product.h"

typedef struct {
    Multiplier *multiply;
    Copier *copy;                /* for the factors that it cannot read as they are */
    size_t wanted, least_length; /* of the segments, if the order is free */
} Plan;

/* A product with so few rows or columns is limited by memory. */
enum { THIN = 4 };

/* What keeps a large GPU, and a large CPU, busy. */
enum { GPU_TILES = 256, GPU_CELLS = 1 << 19, CPU_SUMS = 1 << 14 };

static size_t max(size_t a, size_t b) { return a > b ? a : b; }
static size_t narrower_side(const Shape *shape) { return min(shape->m, shape->n); }
static size_t sums_in(const Product *p) { return (size_t)p->shape.m * p->shape.n * p->batch; }

/* NULL unless the device has matrix units for the factors. */
static const Blockings *units_for(const Shape *shape, const Kind *kind, const nam_device_info *device) {
    const bool has_units[NAM_INT8_ + 1] = {[NAM_HALF_] = device->has_half_matrices,
                                           [NAM_BF16_] = device->has_bf16_matrices,
                                           [NAM_INT8_] = device->has_int8_matrices};
    return shape->a.type == shape->b.type && has_units[shape->a.type] ? &kind->units[shape->a.type] : NULL;
}

/* The same product, as the transpose of c. Only the nams for thin products can store that. */
static void swap_factors(Product *p) {
    Product old = *p;
    p->a = old.b, p->b = old.a;
    p->shape.a = old.shape.b, p->shape.b = old.shape.a;
    p->shape.m = old.shape.n, p->shape.n = old.shape.m;
    p->shape.c.is_across = true;
}

static void put_long_side_last(Product *p) {
    if (p->shape.n < p->shape.m) swap_factors(p);
}

static bool suits_dots(const Product *p, size_t most_vectors) {
    const Shape *shape = &p->shape;
    return !p->is_exact && narrower_side(shape) <= most_vectors && !shape->a.is_across && !shape->b.is_across &&
           shape->k >= 32;
}

static size_t tiles_for(const Product *p, const Blocking *how) {
    return divide_up(p->shape.m, how->rows) * divide_up(p->shape.n, how->columns) * p->batch;
}

static bool fits(const Blocking *how, const nam_device_info *device) {
    return how && how->cells <= device->max_tile_cells && how->tile_bytes <= device->tile_memory_bytes;
}

/* Large blocks are faster, if there are enough and they are not mostly empty. `multiply` is NULL if neither fits. */
static Plan plan_blocks(const Product *p, const Blockings *both, const nam_device_info *device, size_t least_length) {
    const Blocking *small = both->small, *large = both->large, *how = small;
    if (fits(large, device) && tiles_for(p, large) >= GPU_TILES / 2 && 3 * tiles_for(p, large) <= tiles_for(p, small))
        how = large;
    if (!fits(how, device)) return (Plan){0};
    return (Plan){how->multiply, NULL, (how == small ? 2 : 1) * GPU_TILES / tiles_for(p, how), least_length};
}

static Plan plan_plainly(Product *p, const Kind *kind) {
    if (narrower_side(&p->shape) <= THIN) put_long_side_last(p);
    return (Plan){kind->plain, NULL, GPU_CELLS / sums_in(p), 64};
}

static Plan plan_for_gpu(Product *p, const Kind *kind, const nam_device_info *device) {
    const Blockings *units = p->is_exact ? NULL : units_for(&p->shape, kind, device);
    size_t narrower = narrower_side(&p->shape), area = (size_t)p->shape.m * p->shape.n;
    if (suits_dots(p, units ? 1 : THIN)) {
        put_long_side_last(p);
        return (Plan){kind->dots, NULL, GPU_CELLS / 256 / sums_in(p), 4096};
    }
    Plan plan = {0};
    if (units && narrower > 1 && area >= 256 && p->shape.k >= 8) {
        plan = plan_blocks(p, units, device, 512);
        plan.copy = kind->copy;
    }
    if (!plan.multiply && narrower > THIN && area >= 1024 && p->shape.k)
        plan = plan_blocks(p, &kind->blocks, device, 128);
    return plan.multiply ? plan : plan_plainly(p, kind);
}

static Plan plan_for_cpu(Product *p, const Kind *kind) {
    Plan plan = {kind->panels, NULL, CPU_SUMS / sums_in(p), 8192};
    if (suits_dots(p, THIN)) put_long_side_last(p), plan.multiply = kind->cpu_dots;
    if (!p->shape.k) plan.multiply = kind->plain;
    return plan;
}

/* No segment is shorter than the sum over the segments is long. */
static void cut_segments(Shape *shape, size_t wanted, size_t least_length) {
    while (least_length * least_length < shape->k) least_length *= 2;
    size_t count = max(min(wanted, shape->k / least_length), 1);
    shape->segment = (uint32_t)(divide_up(divide_up(shape->k, count), SEGMENT_UNIT) * SEGMENT_UNIT);
    shape->segments = count > 1 ? (uint32_t)divide_up(shape->k, shape->segment) : 1;
}

/* This is part of the exact order, so changing it changes results. */
static void cut_exact_segments(Shape *shape) {
    cut_segments(shape, (1 << 19) / ((size_t)shape->m * shape->n), narrower_side(shape) <= THIN ? 64 : 256);
}

static nam_span_ room_for_copy(const Product *p, nam_span_ factor, Layout layout, size_t lines, bool may_be_across) {
    bool is_readable = layout.is_aligned && (layout.is_across ? may_be_across : p->shape.k * factor.size % WIDE == 0);
    return (nam_span_){0, is_readable ? 0 : p->batch * lines * copied_step(p->shape.k, factor.size), factor.size};
}

/* Gives the spans their places in the flow's one scratch vector. Returns false if the flow has failed. */
static bool place_in_scratch(Call call, nam_span_ *spans, size_t count) {
    size_t total = 0;
    for (size_t i = 0; i < count; i++) {
        spans[i].handle = total;
        total += divide_up(spans[i].len * spans[i].size, 256) * 256;
    }
    uintptr_t start = total ? scratch_for(call, total, 1).handle : 0;
    for (size_t i = 0; i < count; i++) spans[i].handle += start;
    return start || !total;
}

static void carry_out(Product p, const Kind *kind, Plan plan) {
    enum { PARTIAL, A, B, SPANS };
    Shape *shape = &p.shape;
    nam_span_ room[SPANS] = {{0, shape->segments > 1 ? sums_in(&p) * shape->segments : 0, p.c.size}};
    if (plan.copy) room[A] = room_for_copy(&p, p.a, shape->a, shape->m, false);
    if (plan.copy) room[B] = room_for_copy(&p, p.b, shape->b, shape->n, true);
    if (!place_in_scratch(p.call, room, SPANS)) return;
    if (plan.copy && room[A].len) shape->a = plan.copy(&p, room[A], p.a, shape->a, shape->m), p.a = room[A];
    if (plan.copy && room[B].len) shape->b = plan.copy(&p, room[B], p.b, shape->b, shape->n), p.b = room[B];
    if (shape->segments == 1) return plan.multiply(&p);
    Product partial = p;
    partial.c = room[PARTIAL];
    partial.shape.c = (Layout){(size_t)shape->m * shape->n, shape->n, .is_aligned = shape->n * p.c.size % WIDE == 0};
    partial.shape.accumulates = false;
    plan.multiply(&partial);
    kind->add_segments(&p, partial.c);
}

/* A software driver would take longer to compile the GPU's nams than they could save. */
void nam_record_product_(Product p, const Kind *kind) {
    const nam_device_info *device = nam_info(nam_flow_device(p.call.flow));
    p.is_exact &= p.shape.a.type != NAM_INT8_; /* any order of integers gives the same bits */
    p.shape.keeps_subnormals = p.is_exact && !device->flushes_subnormals;
    Plan plan = device->is_gpu      ? plan_for_gpu(&p, kind, device)
                : is_serial(p.call) ? plan_for_cpu(&p, kind)
                                    : plan_plainly(&p, kind);
    if (p.is_exact)
        cut_exact_segments(&p.shape);
    else
        cut_segments(&p.shape, plan.wanted, plan.least_length);
    carry_out(p, kind, plan);
}
