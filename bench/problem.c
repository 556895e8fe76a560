/* Posing problems. The inputs are random but seeded, so that a disagreement can be run again. */
#include "support.h"
#include "workload.h"

#include <stdlib.h>

size_t by_scale(const problem *task, size_t tiny, size_t cpu, size_t gpu) {
    if (task->size == SCALE_TINY) return tiny;
    return task->size == SCALE_CPU ? cpu : gpu;
}

/* The high half of a linear congruential generator with Knuth's constants. */
uint32_t random_bits(problem *task) {
    task->random_state = task->random_state * 6364136223846793005u + 1442695040888963407u;
    return (uint32_t)(task->random_state >> 32);
}

int random_below(problem *task, int limit) { return (int)((uint64_t)random_bits(task) * (uint64_t)limit >> 32); }

double random_real(problem *task, double low, double high) {
    return low + (high - low) * (random_bits(task) * 0x1p-32);
}

void *add_buffer(problem *task, int index, role use, element type, size_t count) {
    size_t bytes = count * (type == ELEMENT_BYTE ? 1 : type == ELEMENT_DOUBLE ? 8 : 4);
    void *host = use == ROLE_INPUT ? must_allocate(bytes) : NULL;
    task->buffers[index] = (buffer){use, type, count, bytes, host};
    return host;
}

float *add_random_floats(problem *task, int index, size_t count, float low, float high) {
    float *values = add_buffer(task, index, ROLE_INPUT, ELEMENT_FLOAT, count);
    for (size_t i = 0; i < count; i++) values[i] = low + (high - low) * ((float)(random_bits(task) >> 8) * 0x1p-24f);
    return values;
}

double *add_random_doubles(problem *task, int index, size_t count, double low, double high) {
    double *values = add_buffer(task, index, ROLE_INPUT, ELEMENT_DOUBLE, count);
    for (size_t i = 0; i < count; i++) values[i] = random_real(task, low, high);
    return values;
}

void add_random_integers(problem *task, int index, element type, size_t count) {
    void *values = add_buffer(task, index, ROLE_INPUT, type, count);
    for (size_t i = 0; i < count; i++) {
        if (type == ELEMENT_BYTE)
            ((uint8_t *)values)[i] = (uint8_t)(random_bits(task) >> 24);
        else
            ((uint32_t *)values)[i] = random_bits(task);
    }
}

problem problem_pose(const workload *load, scale size) {
    problem task = {.size = size, .height = 1, .depth = 1, .random_state = 1};
    load->pose(&task);
    return task;
}

void problem_free(problem *task) {
    for (int i = 0; i < MAX_BUFFERS; i++) free(task->buffers[i].host);
    *task = (problem){0};
}
