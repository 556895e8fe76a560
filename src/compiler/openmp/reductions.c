/* Lowers reductions and `copyprivate`, for lower_region. Each thread copies its variables into a record, which lies in
 * tile memory if it is small and else in scratch memory. The library combines the records with clang's own combiner,
 * so every operator and type works alike.
 *
 *     item(&s, 8); r = reduce(f)   =>   records[cell] = s; r = reduce_grid(records, f); if (r) s = records[0]; */
#include "openmp/openmp.h"

enum { MOST_RECORD_BYTES = 16384 }; /* in tile memory, for all cells */

typedef enum { ALONE, IN_TEAM, IN_GRID } Reach;

typedef struct {
    Value call;
    Reach reach;
    bool is_leaders; /* only the team's first cell has a value */
    ValueList items; /* the calls */
    Value *offsets, bytes;
    Value records;
} Site;

typedef struct {
    Kernel *form;
    Value tile_records; /* which all sites share, or NULL */
    uint64_t tile_record_bytes;
} Lowering;

static Value item_bytes(Value item) { return operand(item, 1); }
static bool is_length(Value item) { return LLVMIsNull(item_bytes(item)); }

static ValueList items_of(Value call) {
    size_t count = constant_operand(call, REDUCE_ITEMS);
    ValueList items = {NEW_ARRAY(Value, count), count, 0};
    for (Value item = call; count; item = LLVMGetPreviousInstruction(item))
        if (is_call_to(item, INTRINSIC_ITEM)) items.at[--count] = item;
    return items;
}

/* Returns whether the launch can work out the record's size. */
static bool lay_out(Site *site) {
    site->offsets = NEW_ARRAY(Value, site->items.count);
    site->bytes = ir_i64(0);
    for (size_t i = 0; i < site->items.count; i++) {
        Value bytes = item_bytes(site->items.at[i]);
        if (bytes == ir_i64(-1)) return false;
        site->offsets[i] = site->bytes;
        site->bytes = ir_add(site->bytes, ir_shl(ir_lshr(ir_add(bytes, ir_i64(7)), 3), 3));
    }
    return launch_expression(site->bytes);
}

static uint64_t most_cells(const Kernel *form) {
    if (!is_team_form(form)) return NAM_OMP_LOOP_TILE;
    return has_flags(form, NAM_OMP_HAS_THREADS) ? NAM_OMP_MOST_THREADS : 1;
}

/* The bytes of tile memory that a site's records take, or 0 if they lie in scratch memory. */
static uint64_t tile_bytes_of(const Kernel *form, const Site *site) {
    if (!LLVMIsAConstantInt(site->bytes)) return 0;
    uint64_t count = is_call_to(site->call, INTRINSIC_COPY_PRIVATE) ? 1 : most_cells(form);
    uint64_t bytes = LLVMConstIntGetZExtValue(site->bytes) * count;
    return bytes <= MOST_RECORD_BYTES && form->form->tile_bytes + bytes <= TILE_MEMORY_BUDGET ? bytes : 0;
}

/* A tile's scratch memory has the team's variables, then its partial result, and then the records. */
static Value place_records(const Lowering *l, const Site *site) {
    Value before = ir_add(ir_i64((int64_t)l->form->form->scratch_bytes), site->bytes);
    bool is_in_tile = tile_bytes_of(l->form, site);
    if (site->reach == IN_GRID || !is_in_tile) measure(l->form, NAM_OMP_TILE_SCRATCH, before);
    if (is_in_tile) return l->tile_records;
    measure(l->form, NAM_OMP_CELL_SCRATCH, site->bytes);
    return ir_offset(ir_tile_scratch(), before);
}

static void copy_items(const Site *site, Value record, bool to_record) {
    for (size_t i = 0; i < site->items.count; i++) {
        Value item = site->items.at[i], own = operand(item, 0), place = ir_offset(record, site->offsets[i]);
        if (is_length(item)) continue;
        bool is_variable = LLVMIsAAllocaInst(own) || LLVMIsAGlobalVariable(own);
        unsigned align = is_variable ? MIN(LLVMGetAlignment(own), 8) : 1;
        LLVMBuildMemCpy(builder(), to_record ? place : own, align, to_record ? own : place, align, item_bytes(item));
    }
}

static void copy_items_if(const Site *site, Value condition, Value record, bool to_record) {
    Block after = split_unless(ir_not(condition), site->call);
    copy_items(site, record, to_record);
    ir_jump(after);
    insert_before(site->call);
}

/* For each item: its offset in a record, or the length that it is. */
static Value build_layout(const Site *site) {
    Value layout = ir_bytes(site->items.count * sizeof(uint64_t), sizeof(uint64_t));
    for (size_t i = 0; i < site->items.count; i++) {
        Value item = site->items.at[i];
        ir_store(is_length(item) ? ir_to_bits(operand(item, 0)) : site->offsets[i],
                 ir_offset_by(layout, (int64_t)(i * sizeof(uint64_t))), 0);
    }
    return layout;
}

/* clang's combiner takes two lists of pointers. This one takes two records and the layout. */
static Value build_combiner(const Site *site) {
    Type type = LLVMFunctionType(void_type, (Type[]){pointer_type, pointer_type, pointer_type}, 3, false);
    Value function = LLVMAddFunction(module_of(site->call), "omp.combine_records", type), lists[2];
    LLVMSetLinkage(function, LLVMInternalLinkage);
    add_attribute(function, "alwaysinline");
    insert_at_end(append_block(function));
    for (unsigned side = 0; side < 2; side++) {
        lists[side] = ir_variable(LLVMArrayType2(pointer_type, site->items.count));
        for (size_t i = 0; i < site->items.count; i++) {
            int64_t at = (int64_t)(i * sizeof(uint64_t));
            Value word = ir_load(i64, ir_offset_by(LLVMGetParam(function, 2), at), 0);
            Value entry = is_length(site->items.at[i]) ? ir_from_bits(word, pointer_type)
                                                       : ir_offset(LLVMGetParam(function, side), word);
            ir_store(entry, ir_offset_by(lists[side], at), 0);
        }
    }
    ir_call(operand(site->call, REDUCE_COMBINER), VALUES(lists[0], lists[1]));
    LLVMBuildRetVoid(builder());
    insert_before(site->call);
    return function;
}

static Value reduce_records(const Lowering *l, const Site *site, Value count) {
    Value combiner = build_combiner(site), layout = build_layout(site);
    if (site->reach == IN_TEAM)
        return ir_call_to(INTRINSIC_OMP_REDUCE_TEAM, VALUES(site->records, site->bytes, count, combiner, layout));
    Module module = l->form->module;
    Value partials = ir_offset_by(declared_variable(module, SCRATCH_VARIABLE), (int64_t)l->form->form->scratch_bytes);
    Value room = ir_call_to(INTRINSIC_OMP_CELLS, NO_VALUES), stride = ir_scratch_stride();
    Value is_last = add_tile_variable(module, "is_last", sizeof(uint32_t), sizeof(uint32_t));
    return ir_call_to(INTRINSIC_OMP_REDUCE_GRID,
                      VALUES(site->records, site->bytes, count, combiner, layout, room, partials, stride,
                             operand(site->call, REDUCE_COUNTER), is_last));
}

static Value lower_reduction(const Lowering *l, const Site *site) {
    Value cell = ir_call_to(INTRINSIC_OMP_CELL, NO_VALUES);
    Value count = site->is_leaders
                      ? ir_i32(1)
                      : ir_call_to(site->reach == IN_TEAM ? INTRINSIC_OMP_THREADS : INTRINSIC_OMP_CELLS, NO_VALUES);
    Value own = ir_offset(site->records, ir_mul(ir_resize(cell, i64), site->bytes));
    copy_items_if(site, ir_compare(LLVMIntULT, cell, count), own, true);
    Value has_total = reduce_records(l, site, count);
    copy_items_if(site, ir_is_nonzero(has_total), site->records, false);
    if (site->reach == IN_TEAM) ir_call_to(INTRINSIC_OMP_BARRIER, NO_VALUES); /* before the records serve again */
    return has_total;
}

static void lower_copy(const Site *site) {
    Value is_first = ir_is_nonzero(ir_call_to(INTRINSIC_OMP_IS_THREAD, VALUES(ir_i32(0))));
    copy_items_if(site, is_first, site->records, true);
    ir_call_to(INTRINSIC_OMP_BARRIER, NO_VALUES);
    copy_items_if(site, ir_not(is_first), site->records, false);
    ir_call_to(INTRINSIC_OMP_BARRIER, NO_VALUES);
}

/* ---- Which threads take part ---- */

static Reach reach_in_teams(const Kernel *form, const Survey *region, Value call) {
    unsigned level = level_of(region, call);
    if (level == 1) return has_flags(form, NAM_OMP_HAS_THREADS) ? IN_TEAM : ALONE;
    /* Outside all parallel regions, a `for` has one thread, so only the teams' own reduction has others. */
    bool ends_teams = !level && has_flag(call, TEAMS_REDUCTION_FLAG);
    return ends_teams && has_flags(form, NAM_OMP_HAS_TEAMS) ? IN_GRID : ALONE;
}

static Reach reach_in_loop(const Survey *region, Value call) {
    if (!is_call_to(call, INTRINSIC_REDUCE) || is_in_body(region, call)) return ALONE;
    ValueList all = calls_in(region->function, INTRINSIC_REDUCE);
    EACH(other, all)
        if (!is_in_body(region, *other) && level_of(region, *other) < level_of(region, call)) return ALONE;
    return IN_GRID;
}

static Site plan_site(Kernel *form, const Survey *region, Value call) {
    Site site = {call, .items = items_of(call), .is_leaders = is_team_form(form) && !level_of(region, call)};
    if (function_of(call) != region->function) return site;
    site.reach = is_team_form(form) ? reach_in_teams(form, region, call) : reach_in_loop(region, call);
    insert_before(call);
    if (site.reach && !lay_out(&site)) {
        site.reach = ALONE;
        form->form->plan.flags |= NAM_OMP_IS_SERIAL;
    }
    if (site.reach == IN_GRID) form->form->plan.flags |= NAM_OMP_REDUCES;
    return site;
}

/* In a team's serial code, the cells act as one again only after the originals are updated. */
static void enclose_in_spmd(const Kernel *form, const Site *site) {
    if (!site->is_leaders || !has_flags(form, NAM_OMP_HAS_THREADS)) return;
    Value function = function_of(site->call);
    Map scopes = find_scopes(function, INTRINSIC_REDUCE, INTRINSIC_END_REDUCE);
    ValueList ends = calls_in(function, INTRINSIC_END_REDUCE);
    EACH(end, ends)
        if (scope_at(&scopes, *end) == site->call) insert_before(*end), ir_call_to(INTRINSIC_END_SPMD, NO_VALUES);
    insert_before(site->call);
    ir_call_to(INTRINSIC_SPMD, NO_VALUES);
}

void lower_reductions(Kernel *form, const Survey *region) {
    Lowering l = {.form = form};
    LIST(Site) sites = {0};
    ValueList calls = {0};
    EACH_IN_MODULE(call, form->module)
        if (is_call_to(call, INTRINSIC_REDUCE) || is_call_to(call, INTRINSIC_COPY_PRIVATE)) PUSH(calls, call);
    EACH(call, calls) PUSH(sites, plan_site(form, region, *call));
    EACH(site, sites)
        if (site->reach) l.tile_record_bytes = MAX(l.tile_record_bytes, tile_bytes_of(form, site));
    if (l.tile_record_bytes) l.tile_records = add_tile_variable(form->module, "records", l.tile_record_bytes, 8);
    EACH(site, sites) {
        bool reduces = is_call_to(site->call, INTRINSIC_REDUCE);
        if (site->reach) enclose_in_spmd(form, site);
        insert_before(site->call);
        if (site->reach) site->records = place_records(&l, site);
        if (reduces) LLVMReplaceAllUsesWith(site->call, site->reach ? lower_reduction(&l, site) : ir_i32(1));
        if (!reduces && site->reach) lower_copy(site);
    }
}
