/* Fills memory with an element of any size. A back end can only fill with one aligned 32-bit word, so unaligned ends
 * are copied from an argument buffer. A longer pattern is copied from there once, and then doubled in place. */
#include "device.h"

#include <string.h>

#define SEED_BYTES (16 * KIB)

/* Copies `bytes` of the repeated pattern. */
static nam_status copy_pattern(Device *device, Place to, uint64_t bytes, const char *pattern, uint64_t size) {
    if (!bytes) return NAM_OK;
    Place seed;
    TRY(batch_allocate(device, 0, bytes, 16, &seed));
    for (uint64_t at = 0; at < bytes; at += size) memcpy(place_host(seed) + at, pattern, min(size, bytes - at));
    device->backend->copy(device->state, to, seed, bytes);
    return NAM_OK;
}

static bool repeats_every_word(const char *element, uint64_t size) {
    uint64_t period = size % 4 == 0 ? 4 : size % 2 == 0 ? 2 : 1;
    return memcmp(element, element + period, size - period) == 0;
}

static nam_status fill_words(Device *device, Place to, uint64_t bytes, const char *element, uint64_t size) {
    char pattern[8];
    for (uint64_t i = 0; i < sizeof pattern; i++) pattern[i] = element[i % size];
    uint64_t head = min(-to.offset % 4, bytes), body = (bytes - head) / 4 * 4;
    uint32_t word;
    memcpy(&word, pattern + head, sizeof word);
    TRY(copy_pattern(device, to, head, pattern, sizeof word));
    if (body) device->backend->fill(device->state, place_after(to, head), body, word);
    return copy_pattern(device, place_after(to, head + body), bytes - head - body, pattern + head, sizeof word);
}

nam_status batch_fill(Device *device, Place to, uint64_t bytes, const void *element, uint64_t element_size) {
    if (repeats_every_word(element, element_size)) return fill_words(device, to, bytes, element, element_size);
    uint64_t done = min(bytes, divide_up(SEED_BYTES, element_size) * element_size);
    TRY(copy_pattern(device, to, done, element, element_size));
    for (; done < bytes; done *= 2) {
        device->backend->barrier(device->state);
        device->backend->copy(device->state, place_after(to, done), to, min(done, bytes - done));
    }
    return NAM_OK;
}
