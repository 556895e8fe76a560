#include "counts.h"

#include "runtime/device.h"

counts take_counts(nam_device *device) {
    counts taken = {device->fusion.fused, device->fusion.widened};
    device->fusion.fused = device->fusion.widened = 0;
    return taken;
}
