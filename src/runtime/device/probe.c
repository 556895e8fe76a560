/* Probes a device's arithmetic. Drivers do not say whether their fma rounds once, so the device computes one. With e
 * the epsilon of the type, (1 + e)(1 - e) - 1 is -e * e if the fma rounds once, and 0 if the product is rounded first.
 * Scaled down, the result is a subnormal, which shows whether the device keeps those too. */
#include "device.h"

#include <float.h>
#include <string.h>

typedef union {
    float single;
    double twice;
} Operand;

typedef struct {
    uint32_t trait;
    unsigned width;
    Operand operands[3], fused;
} Probe;

static const Probe probes[] = {
    {NAM_TRAIT_FUSED_FMA32,
     32,
     {{.single = 1 + FLT_EPSILON}, {.single = 1 - FLT_EPSILON}, {.single = -1}},
     {.single = -FLT_EPSILON * FLT_EPSILON}},
    {NAM_TRAIT_FUSED_FMA64,
     64,
     {{.twice = 1 + DBL_EPSILON}, {.twice = 1 - DBL_EPSILON}, {.twice = -1}},
     {.twice = -DBL_EPSILON * DBL_EPSILON}},
    {NAM_TRAIT_FUSED_DOT,
     32,
     {{.single = (1 + FLT_EPSILON) * 0x1p-51f}, {.single = (1 - FLT_EPSILON) * 0x1p-51f}, {.single = -0x1p-102f}},
     {.single = -0x1p-148f}},
};

static nam_status run(Device *device, const Probe *probe, void *program, Place arguments) {
    memcpy(place_host(arguments), probe->operands, sizeof probe->operands);
    TRY(device_flush(device, arguments, sizeof probe->operands));
    nam_status status = batch_begin(device);
    nam_push_constants push = {.arguments = place_address(arguments), .size = {1, 1, 1}};
    if (!status) device->backend->dispatch(device->state, program, &push, push.size);
    device->queue.for_host = true;
    TRY(batch_end(device, status));
    TRY(queue_wait(device, device->queue.submitted));
    TRY(device_invalidate(device, arguments, sizeof probe->fused));
    if (!memcmp(place_host(arguments), (const char *)&probe->fused, probe->width / 8)) device->traits |= probe->trait;
    device->unknown_traits &= ~probe->trait;
    return NAM_OK;
}

/* The program stays with the device, since it may still be in flight after a timeout. */
static nam_status settle(Device *device, const Probe *probe, void **program) {
    if (!*program) TRY(device->backend->create_probe(device->state, probe->trait, program));
    Range *arguments = NULL;
    nam_status status = device_enter(device);
    if (!status) status = device_allocate(device, MEMORY_ARGUMENTS, sizeof probe->operands, &arguments);
    if (!status) status = run(device, probe, *program, arguments->place);
    queue_free_after(device, arguments, device->queue.submitted);
    device_unlock(device);
    return status;
}

nam_status probe_traits(Device *device, uint32_t traits) {
    nam_status status = NAM_OK;
    pthread_mutex_lock(&device->probe_lock);
    for (size_t i = 0; i < COUNT_OF(probes) && !status; i++)
        if (probes[i].trait & traits & device->unknown_traits) status = settle(device, &probes[i], &device->probes[i]);
    pthread_mutex_unlock(&device->probe_lock);
    return status;
}
