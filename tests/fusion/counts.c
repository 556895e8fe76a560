/* Reads the runtime's private counters, so it is built apart from the tests, with the internal headers. */
#include "counts.h"

#include "runtime/cpu/stream.h"
#include "runtime/device/device.h"

counts take_counts(nam_device *device) {
    counts taken = {device->fusion.fused, device->fusion.widened};
    device->fusion.fused = device->fusion.widened = 0;
    if (device->adapter.kind != ADAPTER_CPU) return taken;
    Cpu *cpu = device->state;
    taken.fused = cpu->chained;
    cpu->chained = 0;
    return taken;
}
