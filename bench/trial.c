/* Setting a problem up on a peer, and comparing two peers' outputs. */
#include "trial.h"
#include "support.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

/* Each trial has a poison of its own, so that two cannot agree on what neither wrote. As floats, all are huge. */
static int next_poison(void) {
    static unsigned trials;
    return 0xF0 + (int)(trials++ % 16);
}

static bool fill(const trial *self, void *data, const buffer *contents, int poison) {
    if (contents->use == ROLE_INPUT) return self->peer->upload(self->peer, data, contents->host, contents->bytes);
    void *host = memset(must_allocate(contents->bytes), poison, contents->bytes);
    bool done = self->peer->upload(self->peer, data, host, contents->bytes);
    free(host);
    return done;
}

bool trial_begin(trial *self, peer *who, launcher *launch, const problem *task) {
    *self = (trial){who, launch, task, {.width = task->width, .height = task->height, .depth = task->depth}};
    int poison = next_poison();
    for (int i = 0; i < MAX_BUFFERS; i++) {
        const buffer *contents = &task->buffers[i];
        if (!contents->bytes) continue;
        self->work.bytes[i] = contents->bytes;
        self->work.data[i] = who->allocate(who, contents->bytes);
        if (!self->work.data[i] || !fill(self, self->work.data[i], contents, poison)) return false;
    }
    return trial_run(self);
}

void trial_end(trial *self) {
    for (int i = 0; i < MAX_BUFFERS; i++)
        if (self->work.data[i]) self->peer->release(self->peer, self->work.data[i], self->work.bytes[i]);
    *self = (trial){0};
}

bool trial_run(const trial *self) { return self->peer->run(self->peer, self->launch, &self->work); }

static double value_at(const buffer *shape, const void *values, size_t index) {
    if (shape->type == ELEMENT_BYTE) return ((const uint8_t *)values)[index];
    if (shape->type == ELEMENT_UINT32) return ((const uint32_t *)values)[index];
    if (shape->type == ELEMENT_DOUBLE) return ((const double *)values)[index];
    return ((const float *)values)[index];
}

static bool same_bits(const buffer *shape, const char *got, const char *want) {
    if (memcmp(got, want, shape->bytes) == 0) return true;
    size_t size = shape->bytes / shape->count, wrong = 0, first = 0;
    for (size_t i = 0; i < shape->count; i++)
        if (memcmp(got + i * size, want + i * size, size) != 0 && wrong++ == 0) first = i;
    fprintf(stderr, "bench: %zu of %zu elements differ; [%zu] is %.10g, not %.10g\n", wrong, shape->count, first,
            value_at(shape, got, first), value_at(shape, want, first));
    return false;
}

static bool close_enough(const buffer *shape, const void *got, const void *want, double tolerance) {
    double error = 0, magnitude = 0;
    for (size_t i = 0; i < shape->count; i++) {
        error += fabs(value_at(shape, got, i) - value_at(shape, want, i));
        magnitude += fabs(value_at(shape, want, i));
    }
    if (error <= tolerance * magnitude) return true; /* never with a NaN */
    fprintf(stderr, "bench: the relative error is %.3g, over %.3g\n", error / magnitude, tolerance);
    return false;
}

static bool fetch(const trial *self, int index, void *host) {
    return self->peer->download(self->peer, host, self->work.data[index], self->work.bytes[index]);
}

static bool output_agrees(const trial *self, const trial *reference, int index, double tolerance) {
    const buffer *shape = &self->task->buffers[index];
    void *got = must_allocate(shape->bytes), *want = must_allocate(shape->bytes);
    bool agrees = fetch(self, index, got) && fetch(reference, index, want) &&
                  (tolerance > 0 ? close_enough(shape, got, want, tolerance) : same_bits(shape, got, want));
    free(got);
    free(want);
    return agrees;
}

bool trial_agrees(const trial *self, const trial *reference, const workload *load) {
    double tolerance = self->peer->fuses || reference->peer->fuses ? load->fused_tolerance : load->tolerance;
    for (int i = 0; i < MAX_BUFFERS; i++) {
        if (self->task->buffers[i].use != ROLE_OUTPUT || output_agrees(self, reference, i, tolerance)) continue;
        fprintf(stderr, "bench: %s: %s disagrees with %s on buffer %d\n", load->name, self->peer->name,
                reference->peer->name, i);
        return false;
    }
    return true;
}
