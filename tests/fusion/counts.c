/* Reads the runtime's private counters, so it is built apart from the tests, with the internal headers. */
#include "counts.h"

#include "runtime/api/api.h"
#include "runtime/cpu/stream.h"

counts take_counts(nam_device *device) {
    counts taken = {device->fusion.fused, device->fusion.packed};
    device->fusion.fused = device->fusion.packed = 0;
    if (device->core.adapter.kind != ADAPTER_CPU) return taken;
    Cpu *cpu = device->core.state;
    taken.fused = cpu->chained;
    cpu->chained = 0;
    return taken;
}
