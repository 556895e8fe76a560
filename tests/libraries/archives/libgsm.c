/* libgsm, the speech codec of GSM telephones: each cell encodes a sound, and decodes it again. */
#include "harness.h"

#include <gsm.h>
#include <math.h>

#define LOOP_ITERATIONS 500000

enum { CELLS = 100, FRAMES = 4, SAMPLES = 160 };

typedef struct {
    gsm_signal sound[FRAMES][SAMPLES];
} input;

typedef struct {
    gsm_frame frames[FRAMES];
    gsm_signal sound[FRAMES][SAMPLES];
} output;

static NAM void use_library(const nam_space *space, const input *in, output *out) {
    gsm encoder = gsm_create(), decoder = gsm_create();
    for (int i = 0; i < FRAMES && encoder && decoder; i++) {
        gsm_encode(encoder, (gsm_signal *)in->sound[i], out->frames[i]);
        if (gsm_decode(decoder, out->frames[i], out->sound[i])) break;
    }
    gsm_destroy(encoder);
    gsm_destroy(decoder);
}

static void make_input(rng *random, size_t cell, input *in) {
    for (int t = 0; t < FRAMES * SAMPLES; t++)
        in->sound[t / SAMPLES][t % SAMPLES] =
            (gsm_signal)(8000 * sin(t * (0.1 + 0.004 * (double)cell)) + 200 * rng_unit(random));
}

static void check_output(const input *in, const output *out) {
    double signal = 0, noise = 0;
    for (int i = 0; i < SAMPLES; i++) {
        signal += pow(in->sound[FRAMES - 1][i], 2);
        noise += pow(in->sound[FRAMES - 1][i] - out->sound[FRAMES - 1][i], 2);
    }
    assert_true(noise < signal / 4);
}

#include "../compare.h"
