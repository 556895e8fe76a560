/* PoCL as a peer: OpenCL on the CPU. The files NAME.cl in workloads are its twins. */
#include "opencl.h"
#include "host_memory.h"
#include "peer.h"

#define CL_TARGET_OPENCL_VERSION 200
#include <CL/cl.h>
#include <string.h>

static cl_device_id device;
static cl_context context;
static cl_command_queue queue;
static bool launch_failed;

static bool succeeded(cl_int status, const char *what) {
    if (status != CL_SUCCESS) fprintf(stderr, "bench: PoCL: %s failed with %d\n", what, status);
    return status == CL_SUCCESS;
}

static bool find_device(char *version, size_t size) {
    enum { MOST_PLATFORMS = 16 };
    cl_platform_id platforms[MOST_PLATFORMS];
    cl_uint count = 0;
    clGetPlatformIDs(MOST_PLATFORMS, platforms, &count);
    for (cl_uint i = 0; i < count && i < MOST_PLATFORMS; i++)
        if (!clGetPlatformInfo(platforms[i], CL_PLATFORM_VERSION, size, version, NULL) && strstr(version, "PoCL") &&
            !clGetDeviceIDs(platforms[i], CL_DEVICE_TYPE_CPU, 1, &device, NULL))
            return true;
    fputs("bench: PoCL is not installed\n", stderr);
    return false;
}

static bool open_peer(peer *self) {
    if (!find_device(self->device, sizeof self->device)) return false;
    cl_int status;
    context = clCreateContext(NULL, 1, &device, NULL, NULL, &status);
    if (status == CL_SUCCESS) queue = clCreateCommandQueueWithProperties(context, device, NULL, &status);
    return succeeded(status, "opening the device");
}

static void close_peer(peer *self) {
    (void)self;
    clReleaseCommandQueue(queue);
    clReleaseContext(context);
}

static void *allocate(peer *self, size_t bytes) {
    (void)self;
    cl_int status;
    void *host = map_buffer(bytes);
    cl_mem buffer = host ? clCreateBuffer(context, CL_MEM_USE_HOST_PTR, bytes, host, &status) : NULL;
    if (host && !succeeded(status, "clCreateBuffer")) munmap(host, bytes);
    return buffer;
}

static void release(peer *self, void *data, size_t bytes) {
    (void)self;
    void *host = NULL;
    clGetMemObjectInfo(data, CL_MEM_HOST_PTR, sizeof host, (void *)&host, NULL);
    clReleaseMemObject(data);
    munmap(host, bytes);
}

static bool upload(peer *self, void *data, const void *host, size_t bytes) {
    (void)self;
    return succeeded(clEnqueueWriteBuffer(queue, data, CL_TRUE, 0, bytes, host, 0, NULL, NULL), "a write");
}

static bool download(peer *self, void *host, const void *data, size_t bytes) {
    (void)self;
    return succeeded(clEnqueueReadBuffer(queue, (cl_mem)data, CL_TRUE, 0, bytes, host, 0, NULL, NULL), "a read");
}

static cl_int build_kernel(kernel *which) {
    cl_int status;
    cl_program program = clCreateProgramWithSource(context, 1, &which->source, NULL, &status);
    if (status != CL_SUCCESS) return status;
    const char *options = which->is_fast ? "-cl-fast-relaxed-math" : "-cl-fp32-correctly-rounded-divide-sqrt";
    status = clBuildProgram(program, 1, &device, options, NULL, NULL);
    char log[1 << 14];
    if (status == CL_SUCCESS)
        which->built = clCreateKernel(program, which->name, &status);
    else if (clGetProgramBuildInfo(program, device, CL_PROGRAM_BUILD_LOG, sizeof log, log, NULL) == CL_SUCCESS)
        fputs(log, stderr);
    clReleaseProgram(program);
    return status;
}

void launch_kernel(kernel *which, range domain, const uint64_t *arguments, size_t count) {
    cl_int status = which->built ? CL_SUCCESS : build_kernel(which);
    for (cl_uint i = 0; i < count && status == CL_SUCCESS; i++)
        status = clSetKernelArg(which->built, i, sizeof *arguments, &arguments[i]);
    if (status == CL_SUCCESS)
        status = clEnqueueNDRangeKernel(queue, which->built, domain.cells[1] ? 2 : 1, NULL, domain.cells,
                                        domain.tile[0] ? domain.tile : NULL, 0, NULL, NULL);
    launch_failed |= !succeeded(status, which->name);
}

static bool run(peer *self, launcher *launch, const job *work) {
    (void)self;
    launch_failed = false;
    launch(work);
    return succeeded(clFinish(queue), "clFinish") && !launch_failed;
}

peer bench_peer = {"PoCL", open_peer, close_peer, allocate, release, upload, download, run, .time = NULL};
