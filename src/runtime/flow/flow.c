/* Opening and closing flows. A closed flow keeps its memory, and waits in the pool to be opened again. */
#include "flow.h"

#include "replay.h"

#include <stdlib.h>

#define MAX_SPARE_DATA_BYTES (16 * MIB)

enum { MAX_SPARE_FLOWS = 8, MAX_SPARE_TASKS = 1 << 17 };

static nam_status add_spare_flow(FlowPool *pool) {
    Flow *flow = calloc(1, sizeof *flow);
    nam_status status = flow ? flow_slot_new(flow, &flow->slot) : no_host_memory();
    if (status) {
        free(flow);
        return status;
    }
    flow->device = pool->device;
    flow->pool = pool;
    pool->spare = flow;
    pool->spare_count++;
    return NAM_OK;
}

nam_status flow_open(FlowPool *pool, Site site, nam_flow **handle) {
    if (!pool->spare) TRY(add_spare_flow(pool));
    Flow *flow = pool->spare;
    pool->spare = flow->next;
    pool->spare_count--;
    site_save(&flow->begun, site);
    flow->thread = pthread_self();
    flow->next = pool->open;
    flow->link = &pool->open;
    if (flow->next) flow->next->link = &flow->next;
    pool->open = flow;
    *handle = flow_handle_issue(flow->slot, HANDLE_OF_FLOW);
    return NAM_OK;
}

static void destroy(Flow *flow) {
    flow_slot_free(flow->slot);
    free(flow->graph.tasks.at);
    free(flow->data.at);
    schedule_free(&flow->graph.schedule);
    free(flow->uses.at);
    free(flow->use_of.entries);
    free(flow->kernels.at);
    free(flow->kernel_of.entries);
    free(flow->resolved.at);
    free(flow);
}

static void recycle(Flow *flow) {
    FlowPool *pool = flow->pool;
    if (pool->spare_count == MAX_SPARE_FLOWS || flow->graph.tasks.room > MAX_SPARE_TASKS ||
        flow->data.room > MAX_SPARE_DATA_BYTES) {
        destroy(flow);
        return;
    }
    flow->graph.tasks.count = flow->data.count = flow->uses.count = flow->kernels.count = 0;
    schedule_clear(&flow->graph.schedule);
    flow->picture = (Picture){0};
    map_clear(&flow->use_of);
    map_clear(&flow->kernel_of);
    flow->last_kernel = NULL;
    flow->scratch = (nam_view_){0};
    flow->nam_flags = 0;
    flow->last_step = 0;
    flow->needs_workspace = flow->has_marks = flow->has_wrapped = false;
    flow->error.code = NAM_OK;
    flow->next = pool->spare;
    pool->spare = flow;
    pool->spare_count++;
}

void flow_close(Flow *flow, uint64_t serial) {
    flow_handle_revoke(flow->slot);
    if (flow->replay) serial = replay_dissolve(flow);
    *flow->link = flow->next;
    if (flow->next) flow->next->link = flow->link;
    vectors_end_indirect(flow->pool->vectors, &flow->indirect);
    if (flow->has_marks) marks_close(flow, serial);
    for (size_t i = 0; i < flow->uses.count; i++) {
        const Use *use = &flow->uses.at[i];
        use->vector->open_uses--;
        if (use->mode & ACCESS_WRITE) use->vector->open_writes--;
        if ((use->mode & USE_OWNED) && handle_revoke(&use->vector->handle)) use->vector->handle.references--;
        vector_release(use->vector);
    }
    for (size_t i = 0; i < flow->kernels.count; i++) flow->kernels.at[i]->open_uses--;
    if (flow->pool->kernels->unloaded) kernels_collect(flow->pool->kernels);
    recycle(flow);
}

nam_status flows_check_ended(const FlowPool *pool, bool only_of_this_thread) {
    for (const Flow *flow = pool->open; flow; flow = flow->next) {
        if (only_of_this_thread && !pthread_equal(flow->thread, pthread_self())) continue;
        if (flow->replay || !flow->graph.tasks.count || flow->error.code) continue;
        nam_status status =
            failure(NAM_ERROR_OPEN_FLOW, "the flow that began here was never ended, so its work has not run" HELP
                                         "call nam_flow_end to run it, or nam_flow_cancel to discard it");
        error_locate(error_draft(), site_at(flow->begun.file, flow->begun.line));
        return status;
    }
    return NAM_OK;
}

void flows_revoke_all(FlowPool *pool) {
    for (Flow *flow = pool->open; flow; flow = flow->next) flow_handle_revoke(flow->slot);
}

void flows_free_all(FlowPool *pool) {
    for (Flow *flow = pool->open, *next; flow; flow = next) {
        next = flow->next;
        flow_close(flow, 0);
    }
    for (Flow *flow = pool->spare, *next; flow; flow = next) {
        next = flow->next;
        destroy(flow);
    }
}
