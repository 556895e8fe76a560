/* Chooses the nams for a product, and how k is cut into segments. */
#include "product.h"

typedef struct {
    Multiplier *multiply;
    size_t wanted, least_length; /* of the segments, if the order is free */
    Copier *pack, *copy;         /* for both factors; or for those that matrix units cannot read as they are */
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
    return !p->shape.is_exact && narrower_side(shape) <= most_vectors && !shape->a.is_across && !shape->b.is_across &&
           shape->k >= 32;
}

static size_t tiles_for(const Product *p, const Blocking *how) {
    return divide_up(p->shape.m, how->rows) * divide_up(p->shape.n, how->columns) * p->batch;
}

static bool fits(const Blocking *how, const nam_device_info *device) {
    return how && how->cells <= device->max_tile_cells && how->tile_bytes <= device->tile_memory_bytes;
}

/* Large blocks are faster, if there are enough and they are not mostly empty. NULL if neither fits the device. */
static const Blocking *choose_blocks(const Product *p, const Blockings *both, const nam_device_info *device) {
    size_t large = fits(both->large, device) ? tiles_for(p, both->large) : 0;
    size_t segments = p->shape.is_exact ? 1 : max(p->shape.k / 1024, 1);
    if (large * segments >= GPU_TILES / 2 && 3 * large <= tiles_for(p, both->small)) return both->large;
    return fits(both->small, device) ? both->small : NULL;
}

/* More tiles than fill the device hide its waits for memory, which pays if their sums are small beside the factors. */
static Plan plan_blocks(const Product *p, const Blocking *how, size_t least_length) {
    size_t tiles = tiles_for(p, how), cheap = p->shape.k / (32 * narrower_side(&p->shape));
    return (Plan){how->multiply, max(GPU_TILES / tiles, min(2 * GPU_TILES / tiles, cheap)),
                  .least_length = least_length};
}

static Plan plan_plainly(Product *p, const Kind *kind, bool is_gpu) {
    const Shape *shape = &p->shape;
    if (narrower_side(shape) <= THIN) put_long_side_last(p);
    bool suits_columns = is_gpu && shape->b.is_across && shape->b.is_aligned && shape->n % 8 == 0 && shape->n >= 256;
    return (Plan){suits_columns ? kind->columns : kind->plain, GPU_CELLS / sums_in(p), .least_length = 64};
}

static Plan plan_for_gpu(Product *p, const Kind *kind, const nam_device_info *device) {
    const Blockings *units = p->shape.is_exact ? NULL : units_for(&p->shape, kind, device);
    size_t narrower = narrower_side(&p->shape), area = (size_t)p->shape.m * p->shape.n;
    if (suits_dots(p, units ? 1 : THIN)) {
        put_long_side_last(p);
        return (Plan){kind->dots, 4 * GPU_TILES / sums_in(p), .least_length = 8192};
    }
    const Blocking *how =
        units && narrower > 1 && area >= 256 && p->shape.k >= 8 ? choose_blocks(p, units, device) : NULL;
    if (how) {
        Plan plan = plan_blocks(p, how, 512);
        plan.copy = kind->copy;
        return plan;
    }
    /* Packing pays only if each packed element is used many times. */
    Blockings blocks = {kind->blocks.small, narrower >= 1024 && p->shape.k >= 256 ? kind->blocks.large : NULL};
    how = narrower > THIN && area >= 1024 && p->shape.k ? choose_blocks(p, &blocks, device) : NULL;
    if (!how) return plan_plainly(p, kind, true);
    Plan plan = plan_blocks(p, how, 128);
    plan.pack = how == blocks.large ? kind->pack : NULL;
    return plan;
}

/* A processor prefetches only so many rows at once, so cpu_columns likes short segments. */
static Plan plan_for_cpu(Product *p, const Kind *kind) {
    bool takes_dots = suits_dots(p, THIN), is_vector = narrower_side(&p->shape) == 1;
    if (!p->shape.k) return (Plan){.multiply = kind->plain, .least_length = 1};
    if (takes_dots || is_vector) put_long_side_last(p);
    if (is_vector && !takes_dots) return (Plan){kind->cpu_columns, GPU_CELLS / sums_in(p), .least_length = 64};
    return (Plan){takes_dots ? kind->cpu_dots : kind->panels, CPU_SUMS / sums_in(p), .least_length = 8192};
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

static nam_span_ room_for_copy(const Product *p, Plan plan, nam_span_ factor, Layout layout, size_t lines,
                               bool may_be_across) {
    size_t k = p->shape.k;
    if (plan.pack) return (nam_span_){0, p->batch * divide_up(lines, PACKED_SIDE) * packed_strip(k), p->c.size};
    bool is_readable = layout.is_aligned && (layout.is_across ? may_be_across : k * factor.size % WIDE == 0);
    return (nam_span_){0, plan.copy && !is_readable ? p->batch * lines * copied_step(k, factor.size) : 0, factor.size};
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
    nam_span_ room[SPANS] = {{0, shape->segments > 1 ? sums_in(&p) * shape->segments : 0, p.c.size},
                             room_for_copy(&p, plan, p.a, shape->a, shape->m, false),
                             room_for_copy(&p, plan, p.b, shape->b, shape->n, true)};
    if (!place_in_scratch(p.call, room, SPANS)) return;
    Copier *copy = plan.pack ?: plan.copy;
    if (copy && room[A].len) shape->a = copy(&p, room[A], p.a, shape->a, shape->m), p.a = room[A];
    if (copy && room[B].len) shape->b = copy(&p, room[B], p.b, shape->b, shape->n), p.b = room[B];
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
    Plan plan = device->is_gpu      ? plan_for_gpu(&p, kind, device)
                : is_serial(p.call) ? plan_for_cpu(&p, kind)
                                    : plan_plainly(&p, kind, false);
    if (p.shape.is_exact)
        cut_exact_segments(&p.shape);
    else
        cut_segments(&p.shape, plan.wanted, plan.least_length);
    carry_out(p, kind, plan);
}
