/* The program of releases.sh. It prints the status of calls.c, and of launching its own nam or a plug-in's. */
#include "parts.h"

#include <dlfcn.h>
#include <stdio.h>

int main(int argc, char **argv) {
    nam_device *device = nam_open(NULL);
    if (!device) return 1;
    void *plugin = argc > 1 ? dlopen(argv[1], RTLD_NOW) : NULL;
    __typeof__(&second) nam = plugin ? (__typeof__(&second))dlsym(plugin, "second") : second;
    nam_vec(int) cells = nam_vec_new(device, int, CELLS);
    int calls = make_calls(device, cells);
    nam_flow *flow = nam_flow_begin(device);
    nam_run(flow, nam, nam_gpu_x(CELLS), cells.cells);
    printf("calls %d, launch %d\n", calls, (int)nam_flow_end(flow));
    if (plugin) dlclose(plugin);
    nam_close(device);
    return 0;
}
