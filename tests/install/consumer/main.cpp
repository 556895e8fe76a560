/* Launches the nam from C++. */
#include "gain.h"

#include <cstdio>
#include <memory>

int main() {
    int host[] = {20, 21};
    std::unique_ptr<nam_device, decltype(&nam_close)> device(nam_open(nullptr), nam_close);
    auto values = nam_vec_from(device.get(), int, host, 2);
    nam_flow *flow = nam_flow_begin(device.get());
    nam_run(flow, gain, nam_gpu_x(values.len), values.cells);
    if (nam_flow_end(flow) || nam_read(values, host)) return 1;
    std::printf("%d %d\n", host[0], host[1]);
}
