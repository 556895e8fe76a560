"""The kernels in C. They are NAM_FAST, as the other systems' use fast math."""

from collections.abc import Callable
from typing import Any

import nam

Kernel = Callable[..., Any]


def start() -> None:
    nam.set_device("cpu")


def adopt(array: Any) -> Any:
    return array


def saxpy() -> Kernel:
    run = nam.compile("""
        NAM_FAST void run(const nam_space *s, float a, const float *x, const float *y, float *out) {
            *out = a * *x + *y;
        }""").run
    return lambda a, x, y, out: run(len(out), a, x, y, out)


def black_scholes() -> Kernel:
    run = nam.compile("""
        #include <math.h>
        static float normal(float d) {
            float k = 1 / (1 + 0.2316419f * fabsf(d));
            float poly = k * (0.31938153f + k * (-0.35656378f + k * (1.7814779f + k * (-1.821256f + k * 1.3302744f))));
            float tail = 0.39894228f * expf(-0.5f * d * d) * poly;
            return d > 0 ? 1 - tail : tail;
        }
        NAM_FAST void run(const nam_space *s, const float *spot, const float *strike, const float *years, float rate,
                          float sigma, float *out) {
            float spread = sigma * sqrtf(*years);
            float d = (logf(*spot / *strike) + (rate + 0.5f * sigma * sigma) * *years) / spread;
            *out = *spot * normal(d) - *strike * expf(-rate * *years) * normal(d - spread);
        }""").run
    return lambda *arguments: run(len(arguments[-1]), *arguments)


def mandelbrot() -> Kernel:
    run = nam.compile("""
        NAM_FAST void run(const nam_space *s, int limit, int *out) {
            float cx = 3.0f * s->x / s->size_x - 2, cy = 3.0f * s->y / s->size_y - 1.5f, x = 0, y = 0;
            int count = 0;
            for (; count < limit && x * x + y * y < 4; count++) {
                float next = x * x - y * y + cx;
                y = 2 * x * y + cy;
                x = next;
            }
            *out = count;
        }""").run
    return lambda limit, out: run(out.shape, limit, out)


def nbody() -> Kernel:
    run = nam.compile("""
        #include <math.h>
        NAM_FAST void run(const nam_space *s, int n, const float bodies[n][4], float (*out)[3]) {
            const float *own = bodies[s->x];
            float ax = 0, ay = 0, az = 0;
            for (int j = 0; j < n; j++) {
                float dx = bodies[j][0] - own[0], dy = bodies[j][1] - own[1], dz = bodies[j][2] - own[2];
                float inverse = 1 / sqrtf(dx * dx + dy * dy + dz * dz + 0.01f);
                float pull = bodies[j][3] * inverse * inverse * inverse;
                ax += pull * dx, ay += pull * dy, az += pull * dz;
            }
            (*out)[0] = ax, (*out)[1] = ay, (*out)[2] = az;
        }""").run
    return lambda bodies, out: run(len(bodies), len(bodies), bodies, out)


def heat() -> Kernel:
    run = nam.compile("""
        NAM_FAST void run(const nam_space *s, int h, int w, const float u[h][w], float *out) {
            size_t x = s->x + 1, y = s->y + 1;
            *out = u[y][x] + 0.2f * (u[y - 1][x] + u[y + 1][x] + u[y][x - 1] + u[y][x + 1] - 4 * u[y][x]);
        }""").run
    return lambda u, out: run(out.shape, *u.shape, u, out)


def blur() -> Kernel:
    run = nam.compile("""
        static int clamp(int at, int size) { return at < 0 ? 0 : at < size ? at : size - 1; }
        NAM_FAST void run(const nam_space *s, int h, int w, const float in[h][w], nam_slice(float) taps, float *out) {
            float sum = 0;
            for (int dy = 0; dy < 7; dy++)
                for (int dx = 0; dx < 7; dx++)
                    sum += taps.ptr[7 * dy + dx] * in[clamp((int)s->y + dy - 3, h)][clamp((int)s->x + dx - 3, w)];
            *out = sum;
        }""").run
    return lambda image, weights, out: run(out.shape, *image.shape, image, weights, out)


def spmv() -> Kernel:
    run = nam.compile("""
        NAM_FAST void run(const nam_space *s, nam_slice(int) starts, nam_slice(int) columns, nam_slice(float) values,
                          nam_slice(float) x, float *out) {
            float sum = 0;
            for (int at = starts.ptr[s->x]; at < starts.ptr[s->x + 1]; at++)
                sum += values.ptr[at] * x.ptr[columns.ptr[at]];
            *out = sum;
        }""").run
    return lambda *arguments: run(len(arguments[-1]), *arguments)


def kmeans() -> Kernel:
    run = nam.compile("""
        NAM_FAST void run(const nam_space *s, const float (*point)[3], int k, const float centres[k][3], int *out) {
            float least = 1e30f;
            int best = 0;
            for (int c = 0; c < k; c++) {
                float dx = (*point)[0] - centres[c][0], dy = (*point)[1] - centres[c][1];
                float dz = (*point)[2] - centres[c][2], distance = dx * dx + dy * dy + dz * dz;
                if (distance < least) least = distance, best = c;
            }
            *out = best;
        }""").run
    return lambda points, centres, out: run(len(out), points, len(centres), centres, out)


def histogram() -> Kernel:
    run = nam.compile("""
        NAM_FAST void run(const nam_space *s, const float *x, nam_slice_atomic(int) out) {
            out.ptr[(int)(*x * 256)]++;
        }""").run
    return lambda x, out: run(len(x), x, out)


def random_walk() -> Kernel:
    run = nam.compile("""
        NAM_FAST void run(const nam_space *s, int steps, float *out) {
            uint32_t state = (uint32_t)s->x * 747796405u + 1;
            float place = 0, furthest = 0;
            for (int step = 0; step < steps; step++) {
                state ^= state << 13, state ^= state >> 17, state ^= state << 5;
                place += (float)(state >> 8) * 0x1p-24f - 0.5f;
                furthest = place > furthest ? place : furthest;
            }
            *out = furthest;
        }""").run
    return lambda steps, out: run(len(out), steps, out)
