/* The fuzz target for sequences of calls, on two devices. A finding is a status that the model does not expect, an
 * error that is not reported exactly once, or data that differs from the model's. */
#include "model.h"

#include <math.h>
#include <string.h>

enum { FLOWS = 4, MAX_WORK = 80, MAX_CALLS = 300, MARKS = 4, BUDGET = 4 * MAX_BYTES };

typedef enum { UNUSED, OPEN, KEPT } State;

typedef struct {
    State state;
    int device;
    nam_flow *real;
    nam_replay *replay;
    nam_status error;
    Work work[MAX_WORK]; /* if there is an error, it is the last one's */
    size_t count;
} Flow;

typedef struct {
    nam_mark real;
    const Flow *flow; /* until that is gone */
    bool has_run;
} Mark;

static nam_device *devices[DEVICES];
static bool has_fault[DEVICES];
static Model model;
static Flow flows[FLOWS];
static Mark marks[MARKS];
static size_t spent; /* about the bytes touched, to keep an input short */
static unsigned reports;
static uint8_t host[MAX_BYTES + 64];

static size_t pick(size_t bound) { return choose(&model.input, bound); }
static bool chance(size_t count) { return one_in(&model.input, count); }

static void count_report(const nam_error *error, void *user) {
    REQUIRE(strstr(error->message, "\n  help: ") && error->line, "%s", error->message);
    reports++;
}

/* The status of a call that returns none. */
static nam_status reported(void) { return reports ? nam_last_error()->code : NAM_OK; }

/* Whether the call has worked. */
#define EXPECT(status, ...) expect(__LINE__, status, (Expected){__VA_ARGS__})

static bool expect(int line, nam_status status, Expected expected) {
    REQUIRE(status ? CODE(status) & (expected.must | expected.may) : !expected.must, "line %d gave %d: %s", line,
            status, status ? nam_last_error()->message : "");
    REQUIRE(reports == (status != NAM_OK) || (status == NAM_ERROR_ABORTED && !reports), "line %d", line);
    reports = 0;
    return !status;
}

/* The second is like a discrete GPU with the least limits, and fuses all that it can. */
static void open_device(int device) {
    if (device) setenv("NAM_DISABLE", "unified-memory,coherent-memory,large-limits,fusion-thresholds", true);
    devices[device] = nam_open(&(nam_options){.on_error = count_report, .stack_bytes = 256});
    unsetenv("NAM_DISABLE");
    REQUIRE(devices[device], "%s", nam_last_error()->message);
}

/* Vectors. */

static bool is_used(const Vector *vector, State state, unsigned use, bool for_certain) {
    for (const Flow *flow = flows; flow < flows + FLOWS; flow++)
        for (size_t i = 0; flow->state == state && i + (for_certain && flow->error) < flow->count; i++)
            if (work_use(&flow->work[i], vector) & use) return true;
    return false;
}

static Expected host_expected(View view, size_t bytes, unsigned conflict) {
    Expected expected = {.must = view_errors(view, -1, bytes, NAM_ERROR_RANGE)};
    if (view.vector && is_used(view.vector, OPEN, conflict, true)) expected.must |= CODE(NAM_ERROR_OPEN_FLOW);
    if (view.vector && is_used(view.vector, OPEN, conflict, false)) expected.may |= CODE(NAM_ERROR_OPEN_FLOW);
    return expected;
}

static View whole(Vector *vector) { return (View){vector, NAM_OK, vector->real.ptr, 0, vector->real.len}; }
static Vector **pick_slot(void) { return &model.slots[pick(DEVICES)][pick(SLOTS)]; }
static Vector *pick_vector(void) { return chance(16) ? &model.vectors[pick(model.vector_count)] : *pick_slot(); }
static size_t pick_len(void) { return pick(chance(256) ? MAX_BYTES / 2 : chance(32) ? 80000 : 2000); }

static const uint8_t *make_data(size_t len) {
    uint32_t state = (uint32_t)pick(256);
    for (size_t i = 0; i < smaller(len, sizeof host); i++) host[i] = (state = state * 1664525 + 1013904223) >> 24;
    spent += smaller(len, sizeof host);
    return host;
}

/* It starts with what `old` has, if there is one, and goes on with `rest` or with zeros. */
static Vector *add_vector(nam_vec(uint8_t) real, int device, const Vector *old, const uint8_t *rest) {
    Vector *vector = &model.vectors[model.vector_count++];
    *vector = (Vector){real, calloc(real.len + 1, 1), device, true};
    size_t kept = old ? smaller(old->real.len, real.len) : 0;
    if (kept) memcpy(vector->bytes, old->bytes, kept);
    if (rest) memcpy(vector->bytes + kept, rest, real.len - kept);
    spent += real.len;
    return vector;
}

static void free_vector(Vector *vector) {
    nam_vec(uint8_t) copy = vector->real;
    nam_vec_free(&copy);
    EXPECT(reported(), .must = vector->is_alive ? 0 : CODE(NAM_ERROR_BAD_ARGUMENT));
    REQUIRE(!copy.ptr && !copy.len, "a freed vector is zeroed");
    vector->is_alive = false;
}

/* Frees what was there. Returns NULL if a replay would be left with a dangling address. */
static Vector **clear_slot(Vector **slot) {
    if (*slot && is_used(*slot, KEPT, POINTS_AT, false)) return NULL;
    if (*slot) free_vector(*slot);
    *slot = NULL;
    return slot;
}

static void make_in(int device, Vector **slot) {
    if (!clear_slot(slot)) return;
    size_t len = chance(64) ? SIZE_MAX - pick(256) : pick_len();
    const uint8_t *data = chance(4) ? NULL : make_data(len);
    nam_vec(uint8_t) real =
        data ? nam_vec_from(devices[device], uint8_t, data, len) : nam_vec_new(devices[device], uint8_t, len);
    if (EXPECT(reported(), .must = len > MAX_BYTES ? CODE(NAM_ERROR_OUT_OF_MEMORY) : 0))
        *slot = add_vector(real, device, NULL, data);
    REQUIRE(!real.ptr == !*slot, "only a failure gives NULL");
}

static void call_make(void) {
    int device = (int)pick(DEVICES);
    make_in(device, &model.slots[device][pick(SLOTS)]);
}

static void call_free(void) {
    Vector *stale = &model.vectors[pick(model.vector_count)];
    if (stale->real.ptr && !stale->is_alive) free_vector(stale);
    if (chance(4)) clear_slot(pick_slot());
}

static void call_clone(void) {
    Vector *vector = pick_vector();
    if (!vector || !vector->real.ptr) return;
    nam_vec(uint8_t) real = nam_vec_clone(vector->real);
    if (!expect(__LINE__, reported(), host_expected(whole(vector), 0, WRITES))) return;
    Vector *clone = add_vector(real, vector->device, vector, NULL);
    Vector **slot = clear_slot(&model.slots[vector->device][pick(SLOTS)]);
    if (slot)
        *slot = clone;
    else
        free_vector(clone);
}

static void call_resize(void) {
    Vector **slot = pick_slot(), *vector = *slot;
    if (!vector || is_used(vector, OPEN, POINTS_AT, false) || is_used(vector, KEPT, POINTS_AT, false)) return;
    nam_vec(uint8_t) real = vector->real;
    bool appends = chance(2), is_huge = chance(32);
    size_t len = is_huge ? SIZE_MAX : smaller(pick_len(), MAX_BYTES - real.len);
    Expected expected = host_expected(whole(vector), 0, HOLDS);
    if (is_huge) expected.must |= CODE(NAM_ERROR_OUT_OF_MEMORY);
    if (!expect(__LINE__, appends ? nam_vec_append(&real, make_data(len), len) : nam_vec_resize(&real, len),
                expected)) {
        REQUIRE(real.ptr == vector->real.ptr && real.len == vector->real.len, "a failure changes nothing");
        return;
    }
    REQUIRE(real.len == len + (appends ? vector->real.len : 0), "it has %zu bytes", real.len);
    vector->is_alive = false;
    *slot = add_vector(real, vector->device, vector, appends ? host : NULL);
}

static View pick_view(void) { return choose_view(&model, *pick_slot(), 1, chance(2) ? MAX_BYTES : pick_len()); }

static void call_write(void) {
    View view = pick_view();
    const uint8_t *data = make_data(view.len);
    if (expect(__LINE__, nam_write(AS(nam_slice_mut(uint8_t), view), data), host_expected(view, view.len, HOLDS)))
        memcpy(view_bytes(view), data, view.len);
}

static void compare(View view) {
    Expected expected = host_expected(view, view.len, WRITES);
    if (view.vector && has_fault[view.vector->device]) expected.may |= CODE(NAM_ERROR_ABORTED);
    if (!expect(__LINE__, nam_read(AS(nam_slice(uint8_t), view), host), expected)) return;
    REQUIRE(!memcmp(host, view_bytes(view), view.len), "in vector %td", view.vector - model.vectors);
}

static void call_read(void) { compare(pick_view()); }

/* Flows. */

static void forget(Flow *flow) {
    for (size_t i = 0; i < flow->count; i++) work_free(&flow->work[i]);
    for (Mark *mark = marks; mark < marks + MARKS; mark++)
        if (mark->flow == flow) mark->flow = NULL;
    flow->state = UNUSED;
}

static void discard(Flow *flow) {
    if (flow->state == OPEN) nam_flow_cancel(flow->real);
    if (flow->state == KEPT) nam_replay_free(flow->replay);
    if (flow->state != UNUSED) forget(flow);
}

static void apply(const Flow *flow) {
    for (size_t i = 0; i < flow->count; i++) {
        if (!work_apply(&flow->work[i])) has_fault[flow->device] = true;
        spent += 4 * nam_cell_count(&flow->work[i].space);
    }
    for (Mark *mark = marks; mark < marks + MARKS; mark++) mark->has_run |= mark->flow == flow;
}

static void begin(Flow *flow) {
    flow->state = OPEN;
    flow->device = (int)pick(DEVICES);
    flow->real = nam_flow_begin(devices[flow->device]);
    flow->error = NAM_OK;
    flow->count = 0;
}

static void record(Flow *flow, Work chosen) {
    if (flow->error) { /* all else is ignored */
        work_record(&chosen, flow->real);
        work_free(&chosen);
        EXPECT(reported(), 0);
        return;
    }
    Work *work = &flow->work[flow->count++];
    *work = chosen;
    work_record(work, flow->real);
    flow->error = reported();
    expect(__LINE__, flow->error, work_expected(work, flow->device));
    spent += nam_cell_count(&work->space);
}

static void add_work(Flow *flow) {
    for (size_t left = 1 + pick(4); left-- && flow->count < MAX_WORK;) {
        Work work = work_choose(&model, flow->device, flow->count ? &flow->work[flow->count - 1] : NULL);
        size_t times = chance(16) && nam_cell_count(&work.space) < 2000 ? 40 : 1;
        while (times-- && flow->count < MAX_WORK) record(flow, work);
    }
    if (chance(8)) marks[pick(MARKS)] = (Mark){nam_flow_mark(flow->real), flow, false};
}

static void finish(Flow *flow) {
    bool keeps = chance(3);
    flow->replay = keeps ? nam_flow_keep(flow->real) : NULL;
    nam_status status = !keeps ? nam_flow_end(flow->real) : flow->replay ? NAM_OK : nam_last_error()->code;
    REQUIRE(status == flow->error && !reports, "it gave %d: %s", status, nam_last_error()->message);
    if (!keeps && !status) apply(flow);
    if (flow->replay)
        flow->state = KEPT;
    else
        forget(flow);
}

/* A replay loses the addresses that it holds with the vectors, as it does the vectors themselves. */
static bool has_lost(const Work *work, unsigned use) {
    for (const Vector *vector = model.vectors; vector < model.vectors + model.vector_count; vector++)
        if (!vector->is_alive && (work_use(work, vector) & use)) return true;
    return false;
}

static void update(Flow *flow) {
    Work *work = &flow->work[pick(flow->count)];
    if (!flow->count || !work_is_dispatch(work)) return;
    Work changed = *work;
    changed.value = (uint32_t)pick(1 << 16);
    bool is_refused = has_lost(work, HOLDS) && nam_cell_count(&work->space);
    if (EXPECT(work_update(&changed, flow->replay), .must = is_refused ? CODE(NAM_ERROR_BAD_ARGUMENT) : 0))
        *work = changed;
}

static void run_again(Flow *flow) {
    uint64_t codes = 0;
    for (size_t i = 0; i < flow->count; i++) {
        if (has_lost(&flow->work[i], POINTS_AT)) return;
        if (has_lost(&flow->work[i], HOLDS)) codes = CODE(NAM_ERROR_BAD_ARGUMENT);
    }
    if (EXPECT(nam_replay_run(flow->replay), .must = codes)) apply(flow);
}

static void call_flow(void) {
    Flow *flow = &flows[pick(chance(2) ? FLOWS : 1)];
    if (chance(flow->state == KEPT ? 4 : 32)) discard(flow);
    if (flow->state == UNUSED) begin(flow);
    if (flow->state == OPEN) add_work(flow);
    if (flow->state == OPEN && !chance(3)) finish(flow);
    if (flow->state == KEPT && chance(2)) update(flow);
    if (flow->state == KEPT) run_again(flow);
}

static void call_elapsed(void) {
    Mark from = marks[pick(MARKS)], to = marks[pick(MARKS)];
    bool is_valid = from.has_run && to.has_run && from.real.device_ == to.real.device_;
    double seconds = nam_elapsed(from.real, to.real);
    bool worked = EXPECT(reported(), .must = is_valid ? 0 : CODE(NAM_ERROR_BAD_ARGUMENT) | CODE(NAM_ERROR_OPEN_FLOW));
    REQUIRE(worked ? fabs(seconds) < 600 : isnan(seconds), "%g s", seconds);
}

/* Devices. */

static void discard_flows(int device) {
    for (Flow *flow = flows; flow < flows + FLOWS; flow++)
        if (flow->device == device) discard(flow);
}

/* What follows a fault is unspecified, so the vectors are then written afresh. */
static void wait_for(int device) {
    if (EXPECT(nam_wait(devices[device]), .must = has_fault[device] ? CODE(NAM_ERROR_ABORTED) : 0)) return;
    has_fault[device] = false;
    discard_flows(device);
    for (Vector **slot = model.slots[device]; slot < model.slots[device] + SLOTS; slot++)
        if (*slot) EXPECT(nam_write((*slot)->real, (*slot)->bytes), 0);
}

static void call_wait(void) { wait_for((int)pick(DEVICES)); }

/* Only on cpu, for a driver would compile every nam again. Flows, replays and work in flight go with the device. */
static void call_reopen(void) {
    int device = (int)pick(DEVICES);
    if (!chance(8) || has_fault[device] || !strstr(nam_info(devices[device])->driver, " cpu,")) return;
    bool may_lose_work = false; /* work on an empty view leaves nothing in a flow */
    for (Flow *flow = flows; flow < flows + FLOWS; flow++) {
        if (flow->device != device || flow->state == UNUSED) continue;
        may_lose_work |= flow->state == OPEN && !flow->error;
        forget(flow);
    }
    nam_close(devices[device]);
    EXPECT(reported(), .may = may_lose_work ? CODE(NAM_ERROR_OPEN_FLOW) : 0);
    open_device(device);
    memset(marks, 0, sizeof marks);
    for (Vector **slot = model.slots[device]; slot < model.slots[device] + SLOTS; slot++) {
        if (*slot) (*slot)->is_alive = false;
        *slot = NULL;
        make_in(device, slot);
    }
}

static void close_devices(void) {
    for (int device = 0; device < DEVICES; device++) nam_close(devices[device]);
}

static void start(Input input) {
    if (!devices[0]) {
        for (int device = 0; device < DEVICES; device++) open_device(device);
        atexit(close_devices);
    }
    model = (Model){.input = input};
    memset(marks, 0, sizeof marks);
    spent = 0;
    for (int device = 0; device < DEVICES; device++) {
        for (int slot = 0; slot < SLOTS; slot++) make_in(device, &model.slots[device][slot]);
    }
}

static void check_and_clear(void) {
    for (int device = 0; device < DEVICES; device++) {
        discard_flows(device);
        for (Vector **slot = model.slots[device]; slot < model.slots[device] + SLOTS; slot++) {
            if (*slot) compare(whole(*slot));
            clear_slot(slot);
        }
        wait_for(device);
    }
    for (size_t i = 0; i < model.vector_count; i++) free(model.vectors[i].bytes);
}

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size) {
    static void (*const calls[])(void) = {call_flow,   call_flow,    call_flow,  call_flow,  call_flow, call_flow,
                                          call_read,   call_read,    call_write, call_make,  call_free, call_clone,
                                          call_resize, call_elapsed, call_wait,  call_reopen};
    start((Input){bytes, bytes + size});
    for (int left = MAX_CALLS; left && model.input.at < model.input.end; left--)
        if (model.vector_count && model.vector_count + SLOTS <= MAX_VECTORS && spent < BUDGET)
            calls[pick(COUNT_OF(calls))]();
    check_and_clear();
    return 0;
}
